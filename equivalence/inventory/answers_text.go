package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// This file makes the sentences of the answers to Who, What and Why.

// A page is an answer as text, with control characters escaped.
type page struct{ strings.Builder }

// deepestIndent keeps the text of a long chain from growing with the square of its length.
const deepestIndent = 10

func (p *page) line(depth int, parts ...string) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	for range min(depth, deepestIndent) {
		p.WriteString("  ")
	}
	p.WriteString(usertext.Line(strings.Join(parts, "")))
}

func (p *page) title(parts ...string) {
	p.line(0)
	p.line(0, parts...)
}

func (p *page) dependsOn(depth int, phrases []string) {
	for _, phrase := range phrases {
		p.line(depth, "? it depends on ", phrase)
	}
}

// details writes what stands in the way of a grant.
func (p *page) details(depth int, h *Holder) {
	p.dependsOn(depth, h.DependsOn)
	p.denials(depth, h.Denials)
}

// denials writes all that are certain, and the first few of the others. Any rule may be about a
// role whose permissions are not known.
func (p *page) denials(depth int, denials []Denial) {
	possible := 0
	for _, denial := range denials {
		if !denial.Certain {
			possible++
		}
		if denial.Certain || possible <= mostNamed {
			p.line(depth, denial.inWords())
		}
	}
	if possible > mostNamed {
		p.line(depth, "? may be denied by further rules; see the JSON")
	}
}

// end writes the doubts and the notes, and returns the text.
func (p *page) end(gaps []Gap, notes []string) string {
	if len(gaps) > 0 {
		p.title("Doubts")
	}
	subjects := map[Gap][]string{}
	var order []Gap
	for _, gap := range gaps {
		key := Gap{Kind: gap.Kind, Detail: gap.Detail}
		if subjects[key] == nil {
			order = append(order, key)
		}
		subjects[key] = append(subjects[key], string(gap.Who))
	}
	for _, gap := range order {
		p.line(1, "? ", gap.inWords(firstOf(subjects[gap])))
	}
	if len(notes) > 0 {
		p.title("Not judged")
	}
	for _, note := range notes {
		p.line(1, note)
	}
	return p.String()
}

// mostNamed is the number of names that stand for a longer list.
const mostNamed = 5

func firstOf[T ~string](names []T) string {
	var words []string
	for _, name := range names[:min(len(names), mostNamed)] {
		words = append(words, string(name))
	}
	if len(names) > mostNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(names)-mostNamed)
	}
	return strings.Join(words, ", ")
}

func (g Gap) inWords(who string) string {
	switch g.Kind {
	case UnknownMembers:
		return "not all the members of " + who + " are known"
	case ForeignAccount:
		return "the export does not show the project of " + who + ", and so who can act as it"
	case UnnamedAccount:
		return "the export does not pair the address and the unique ID of " + who + "; add RESOURCE content of the type iam.googleapis.com/ServiceAccount"
	case ObjectACLs:
		return "an object's own ACL may let others in, since the export does not show that the bucket has uniform access"
	case InvokerCheck:
		return "the invoker check may be off; add RESOURCE content of the type run.googleapis.com/Service"
	case OtherGrants:
		return "an ACL or a setting lets in " + who + " without this role"
	default:
		return cmp.Or(g.Detail, string(g.Kind))
	}
}

func (d Denial) inWords() string {
	what := cmp.Or(firstOf(d.Permissions), "some of the role's permissions")
	words := "? may be denied " + what + " by " + d.Rule
	if d.Certain {
		words = "- is denied " + what + " by " + d.Rule
	}
	if d.Condition != "" {
		words += " if " + d.Condition
	}
	return words
}

var (
	kindWords = map[GrantKind]string{
		BucketACL: " (by the bucket's ACL)", DefaultObjectACL: " (by the default ACL of objects)", InvokerCheckOff: " (the invoker check is off)",
	}
	lapseWords = map[Lapse]string{
		Expired: " (expired)", Deleted: " (deleted)", Disabled: " (the account is disabled)", RoleDisabled: " (the role is disabled, deleted or empty)",
		Prevented: " (public access is prevented)",
	}
	howWords = map[string]string{
		ByToken: "can get a token for", ByWorkloadIdentity: "can use workload identity as", BySignature: "can sign as", ByKey: "can create a key for",
		ByPolicy: "can change the policy over", ByActAs: "can attach", ByDelegation: "can delegate through", ByIDToken: "can get an ID token for",
		ByUnknownRole: "may be able to act as", ByMembership: "is in",
	}
)

// remarks follows the member or the role of a grant.
func (h *Holder) remarks() string {
	if h.Condition != "" {
		return " if " + h.Condition + kindWords[h.Kind] + lapseWords[h.Lapse]
	}
	return kindWords[h.Kind] + lapseWords[h.Lapse]
}

// stepInWords follows the name of whoever takes the step.
func stepInWords(s gcpcanon.Step, to string) string {
	switch {
	case s.How == ByMembership && s.NeedsMore:
		return "may be in " + to
	case s.How == ByMembership:
		return howWords[s.How] + " " + to
	}
	on := naming.Short(string(s.On))
	if naming.AccountIn(string(s.On)) != "" {
		on = "the account"
	}
	return cmp.Or(howWords[s.How], s.How) + " " + to + ", by " + string(s.Role) + " on " + on
}

func withObject(resource gcpcanon.Resource, object string) string {
	if object == "" {
		return string(resource)
	}
	return string(resource) + "/objects/" + object
}

// String returns the grants under the resources on which they stand, each with the tree of
// those who can use it, then the doubts and the notes. Control characters are escaped. Later
// releases may word it differently.
func (h Holders) String() string {
	var p page
	p.line(0, "Holders of ", h.Of, " on ", withObject(h.Resource, h.Object))
	switch {
	case len(h.Grants) > 0:
	case len(h.Doubts) > 0:
		p.title("No grant was found, but see the doubts.")
	case estate.IsRole(h.Of):
		p.title("No grant has this role.")
	default:
		p.title("Nobody, as far as the export goes.")
	}
	if len(h.Grants) == 0 && estate.IsRole(h.Of) {
		p.line(0, "A role is matched by its exact name. To find those who can do the same through other roles, ask about a permission.")
	}
	roots, children := map[int][]int{}, map[int][]int{}
	for i := range h.Indirect {
		if holder := &h.Indirect[i]; holder.Parent < 0 || holder.Parent >= i {
			roots[holder.Grant] = append(roots[holder.Grant], i)
		} else {
			children[holder.Parent] = append(children[holder.Parent], i)
		}
	}
	for i := range h.Grants {
		grant := &h.Grants[i]
		if i == 0 || grant.GrantedOn != h.Grants[i-1].GrantedOn {
			p.title("Granted on ", string(grant.GrantedOn))
		}
		through := ""
		if string(grant.Role) != h.Of {
			through = " through " + string(grant.Role)
		}
		p.line(1, string(grant.Member), through, grant.remarks())
		p.details(2, grant)
		h.writeTrees(&p, 2, roots[i], children)
	}
	return p.end(h.Doubts, h.Notes)
}

func (h Holders) writeTrees(p *page, depth int, positions []int, children map[int][]int) {
	for _, position := range positions {
		link := &h.Indirect[position].Link
		to := "it"
		if depth >= deepestIndent {
			to = string(link.To)
		}
		words := stepInWords(link.Step, to)
		// Here a step to a set is in doubt only because of a deny rule.
		if link.How == ByMembership {
			words = stepInWords(gcpcanon.Step{How: ByMembership}, to)
		}
		p.line(depth, string(link.From), " ", words)
		p.dependsOn(depth+1, link.DependsOn)
		h.writeTrees(p, depth+1, children[position], children)
	}
}

// mostAccountsShown is the number of accounts whose grants the text of Holdings lists one by one.
const mostAccountsShown = 20

// String returns the member's own grants, and then those of each set and account with the
// step to it. Past twenty accounts it only counts the grants of each role. Control characters
// are escaped. Later releases may word it differently.
func (h Holdings) String() string {
	var p page
	p.line(0, "Held by ", string(h.Member))
	if len(h.Grants) == 0 {
		p.title("No grant was found.")
	}
	byLink := map[int][]*Holder{}
	for i := range h.Grants {
		byLink[h.Grants[i].Link] = append(byLink[h.Grants[i].Link], &h.Grants[i].Holder)
	}
	if len(byLink[-1]) > 0 {
		p.title("Directly")
		p.grants(byLink[-1])
	}
	isFolded, accounts := make([]bool, len(h.Links)), 0
	var folded []*Holder
	isNeeded := h.linksThatLead(byLink)
	for i, link := range h.Links {
		if !isNeeded[i] {
			continue
		}
		if link.How != ByMembership {
			accounts++
		}
		isFolded[i] = link.How != ByMembership && accounts > mostAccountsShown || link.Parent >= 0 && link.Parent < i && isFolded[link.Parent]
		if isFolded[i] {
			folded = append(folded, byLink[i]...)
			continue
		}
		p.title("As ", string(link.To))
		p.line(1, "since ", string(link.From), " ", stepInWords(link.Step, "it"))
		if link.How != ByMembership {
			p.dependsOn(1, link.DependsOn)
		}
		p.grants(byLink[i])
	}
	if accounts > mostAccountsShown {
		p.title(fmt.Sprintf("As %d more service accounts, which the JSON lists", accounts-mostAccountsShown))
		p.countsOfRoles(folded)
	}
	return p.end(h.Doubts, h.Notes)
}

// linksThatLead says of each link whether it leads to an account or a grant.
func (h Holdings) linksThatLead(byLink map[int][]*Holder) []bool {
	leads := make([]bool, len(h.Links))
	for i, link := range slices.Backward(h.Links) {
		leads[i] = leads[i] || len(byLink[i]) > 0 || link.How != ByMembership
		if leads[i] && link.Parent >= 0 && link.Parent < i {
			leads[link.Parent] = true
		}
	}
	return leads
}

func (p *page) grants(grants []*Holder) {
	for _, grant := range grants {
		p.line(1, string(grant.Role), " on ", naming.Short(string(grant.GrantedOn)), grant.remarks())
		p.details(2, grant)
	}
}

func (p *page) countsOfRoles(grants []*Holder) {
	places := map[gcpcanon.Role]map[string]bool{}
	for _, grant := range grants {
		if grant.Lapse != "" {
			continue
		}
		if places[grant.Role] == nil {
			places[grant.Role] = map[string]bool{}
		}
		places[grant.Role][naming.Short(string(grant.GrantedOn))] = true
	}
	for _, role := range slices.Sorted(maps.Keys(places)) {
		p.line(1, string(role), " on ", firstOf(leastFirst(slices.Collect(maps.Keys(places[role])))))
	}
}

// leastFirst returns some names with as many sorted to the front as firstOf shows. A role can be
// granted in a million places.
func leastFirst(names []string) []string {
	for i := range min(len(names), mostNamed) {
		least := i + slices.Index(names[i:], slices.Min(names[i:]))
		names[i], names[least] = names[least], names[i]
	}
	return names
}

// String returns the verdict, each way step by step, and what the verdict depends on. Control
// characters are escaped. Later releases may word it differently.
func (e Explanation) String() string {
	var p page
	head := map[gcpcanon.Verdict][2]string{gcpcanon.Yes: {"Yes: ", " holds "}, gcpcanon.No: {"No: ", " does not hold "}}[e.Verdict]
	p.line(0, cmp.Or(head[0], "It depends: "), string(e.Member), cmp.Or(head[1], " may hold "), e.Of, " on ", withObject(e.Resource, e.Object))
	if len(e.Ways) == 0 {
		p.title("No grant was found that the member can use.")
	}
	for _, way := range e.Ways {
		p.line(0)
		from := e.Member
		for _, step := range way.Chain {
			p.line(1, string(from), " ", stepInWords(step, string(step.To)))
			from = step.To
		}
		p.line(1, string(from), " has ", string(way.Grant.Role), " on ", naming.Short(string(way.Grant.GrantedOn)), way.Grant.remarks())
		p.denials(2, way.Grant.Denials)
	}
	if len(e.DependsOn) > 0 {
		p.title("It depends on")
	}
	const mostPhrases = 20
	for _, phrase := range e.DependsOn[:min(len(e.DependsOn), mostPhrases)] {
		p.line(1, "? ", phrase)
	}
	if len(e.DependsOn) > mostPhrases {
		p.line(1, fmt.Sprintf("? %d more, which the JSON lists", len(e.DependsOn)-mostPhrases))
	}
	return p.end(e.Doubts, e.Notes)
}
