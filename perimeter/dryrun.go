package perimeter

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

// CompareDryRun says what enforcing the dry run would change. A gain is a
// request that is stopped today and would pass, and a loss is one that passes
// today and would be stopped. With no explicit dry run the answer is Same.
func (p Perimeter) CompareDryRun(opts ...gcpcanon.Option) gcpcanon.Access {
	return List{p}.CompareDryRun(opts...)
}

// CompareDryRun is [Perimeter.CompareDryRun] for every perimeter in the list.
func (l List) CompareDryRun(opts ...gcpcanon.Option) gcpcanon.Access {
	enforced := make(List, len(l))
	for i, p := range l {
		enforced[i] = p.EnforceDryRun()
	}
	// Under AsIfDryRunEnforced the dry run would be compared with itself, and
	// every answer would be Same.
	judgeEnforced := func(s *option.Settings) { s.DryRun = false }
	return l.CompareAccess(enforced, append(slices.Clone(opts), judgeEnforced)...)
}
