package gcpcanon

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/naming"
)

// takers finds the permissions that let one take more: first those by which one acts as an account
// or changes a container's policy, and then those that change another policy. A role can have
// thousands of permissions and a report thousands of its parts, so each whole role is searched once.
type takers map[*permissionSet][]int

// positionsIn returns where they stand in the list that a set is a part of.
func (t takers) positionsIn(set *permissionSet) []int {
	whole := cmp.Or(set.whole, set)
	positions, isKnown := t[whole]
	if isKnown {
		return positions
	}
	for _, permission := range naming.ActingPermissions() {
		position, isListed := slices.BinarySearch(whole.list, Permission(permission))
		if isListed {
			positions = append(positions, position)
		}
	}
	acting := slices.Clip(positions)
	for position, permission := range whole.list {
		if strings.HasSuffix(string(permission), ".setIamPolicy") && !slices.Contains(acting, position) {
			positions = append(positions, position)
		}
	}
	t[whole] = positions
	return positions
}

// areIn reports whether a set that is not empty has any.
func (t takers) areIn(p Permissions) bool {
	return slices.ContainsFunc(t.positionsIn(p.set), p.set.holds)
}

// mostTelling returns up to n permissions. If the set has more, those that let one take more come first.
func (t takers) mostTelling(p Permissions, n int) []Permission {
	if p.Len() <= n {
		return p.first(n)
	}
	telling := make([]Permission, 0, n)
	for _, position := range t.positionsIn(p.set) {
		if len(telling) < n && p.set.holds(position) {
			telling = append(telling, p.set.list[position])
		}
	}
	taking := slices.Clip(telling)
	for permission := range p.All() {
		if len(telling) == n {
			break
		}
		if !slices.Contains(taking, permission) {
			telling = append(telling, permission)
		}
	}
	return telling
}

// fewChains returns the findings of one change that are worth a line, and a
// line for the rest if there are any. An owner reaches nearly everything, so only so many of
// the findings with a chain are shown, those with the widest roles first.
func fewChains[F any](findings []*F, deltaOf func(*F) *Delta) (shown []*F, rest []foldedLine) {
	const mostShown = 40
	var wide, other []*F
	for _, finding := range findings {
		switch d := deltaOf(finding); {
		case d.Chain == nil:
			shown = append(shown, finding)
		case d.Role == "" || d.Role == "roles/owner" || d.Role == "roles/editor":
			wide = append(wide, finding)
		default:
			other = append(other, finding)
		}
	}
	chained := slices.Concat(wide, other)
	if len(chained) > mostShown {
		rest = []foldedLine{plainLine(fmt.Sprintf("and %d more through groups and service accounts, which the JSON lists", len(chained)-mostShown))}
	}
	return append(shown, chained[:min(len(chained), mostShown)]...), rest
}
