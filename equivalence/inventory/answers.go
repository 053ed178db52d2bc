package inventory

import (
	"encoding/json"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/reach"
)

// A Holder is one member's grant of one role, with what decides whether it can be used.
type Holder struct {
	// Member is spelled as in an allow policy, with its address in lower case. On a dataset
	// it may also be an authorized view, routine or dataset.
	Member gcpcanon.Principal `json:"member"`
	Role   gcpcanon.Role      `json:"role"`
	// GrantedOn is the resource on which the grant stands.
	GrantedOn gcpcanon.Resource `json:"grantedOn"`
	// Condition is the CEL under which the grant applies, or "".
	Condition string    `json:"condition,omitempty"`
	Kind      GrantKind `json:"kind,omitempty"`
	// Verdict says whether the grant gives what was asked about. Deny rules take away
	// permissions and never a role, so they count only for a permission.
	Verdict gcpcanon.Verdict `json:"verdict,omitempty"`
	// Lapse is set for a grant that still stands in its policy, and gives nothing.
	Lapse Lapse `json:"lapse,omitempty"`
	// DependsOn lists what decides whether the grant applies, as gcpcanon.Decision does. It
	// is empty for a condition that the resource settles.
	DependsOn []string `json:"dependsOn,omitempty"`
	// Denials lists the deny rules that block the grant, or may. For a role whose permissions
	// are not known, it has the first 20 that may name the member.
	Denials []Denial `json:"denials,omitempty"`
}

// A Lapse says why a grant gives nothing.
type Lapse string

const (
	// Expired is a condition that no request meets from the time of gcpcanon.AsOf on.
	Expired = Lapse(reach.Expired)
	// Deleted is a member that has been deleted.
	Deleted = Lapse(reach.Deleted)
	// Disabled is a service account that is disabled.
	Disabled = Lapse(reach.Disabled)
	// Prevented is a grant to the public that public access prevention overrides.
	Prevented = Lapse(reach.Prevented)
	// RoleDisabled is a role that is disabled, deleted or empty.
	RoleDisabled = Lapse(reach.RoleDisabled)
)

// A Denial is a deny rule that blocks a grant or a step, or may.
type Denial struct {
	// Rule names the deny policy and the rule in it.
	Rule string `json:"rule"`
	// Permissions lists what the rule takes of the role or permission that was asked about.
	// It is empty for a role whose permissions are not known.
	Permissions []gcpcanon.Permission `json:"permissions,omitempty"`
	// Condition is the CEL under which the rule applies, or "". A rule also applies when
	// its condition cannot be evaluated.
	Condition string `json:"condition,omitempty"`
	// Certain says that the rule surely denies those permissions to everyone for whom the
	// member stands. Otherwise it depends on a condition or on who is in a group.
	Certain bool `json:"certain"`
}

// A holderMaker turns holdings into holders. Those that share their deny rules, as a member's grants
// in one project do, share a list of denials too.
type holderMaker map[*reach.Block][]Denial

func (m holderMaker) holderOf(h reach.Holding, grantedOn gcpcanon.Resource) Holder {
	return Holder{
		Member: h.Member, Role: h.Role, GrantedOn: grantedOn, Condition: h.Condition(), Kind: GrantKind(h.Kind),
		Verdict: h.Verdict, Lapse: Lapse(h.Lapse), DependsOn: append([]string(nil), h.DependsOn...), Denials: m.denialsOf(h.Blocks),
	}
}

func (m holderMaker) denialsOf(blocks []reach.Block) []Denial {
	if len(blocks) == 0 {
		return nil
	}
	if len(m[&blocks[0]]) == len(blocks) {
		return m[&blocks[0]]
	}
	denials := make([]Denial, len(blocks))
	for i, block := range blocks {
		denials[i] = Denial{Rule: block.Path(), Permissions: slices.Clone(block.Permissions), Condition: block.Rule.Condition, Certain: len(block.DependsOn) == 0}
	}
	m[&blocks[0]] = denials
	return denials
}

// These are the values of gcpcanon.Step.How.
const (
	// ByMembership leads to a group or another set.
	ByMembership = reach.ByMembership
	// ByToken, ByWorkloadIdentity, BySignature and ByKey give a service account's credentials.
	ByToken            = reach.ByToken
	ByWorkloadIdentity = reach.ByWorkloadIdentity
	BySignature        = reach.BySignature
	ByKey              = reach.ByKey
	// ByPolicy is the right to change the policy of the account or of an ancestor.
	ByPolicy = reach.ByPolicy
	// ByActAs, ByDelegation and ByIDToken always need more.
	ByActAs      = reach.ByActAs
	ByDelegation = reach.ByDelegation
	ByIDToken    = reach.ByIDToken
	// ByUnknownRole is a custom role or a service agent's whose permissions are not known.
	ByUnknownRole = reach.ByUnknownRole
	// ByAnyWay stands in a doubt for chains that are too many to list.
	ByAnyWay = reach.ByAnyWay
)

// A Link is one step of the chains in an answer. Chains share their links, so that an answer
// grows with its principals and not with the length of their chains.
type Link struct {
	// From takes the step.
	From gcpcanon.Principal `json:"from"`
	gcpcanon.Step
	// DependsOn says why the step needs more.
	DependsOn []string `json:"dependsOn,omitempty"`
	// Parent is the position of the link beside this one in its chain, or -1. That is the next
	// step in [Holders], and the step before in [Holdings]. It always comes earlier in the list.
	Parent int `json:"parent"`
}

// A Gap is something that the input does not show, and that could change an answer.
type Gap struct {
	Kind GapKind `json:"kind"`
	// Who is the set or the account that it is about, if there is one.
	Who gcpcanon.Principal `json:"who,omitempty"`
	// Detail is for people. Only the kinds PartOfExport and Spelling have one.
	Detail string `json:"detail,omitempty"`
}

// UnmarshalJSON also reads a sentence, which is how answers were stored before gaps had kinds.
func (g *Gap) UnmarshalJSON(data []byte) error {
	*g = Gap{Kind: PartOfExport}
	if json.Unmarshal(data, &g.Detail) == nil {
		return nil
	}
	type fields Gap
	return json.Unmarshal(data, (*fields)(g))
}

// A GapKind says what is not shown.
type GapKind string

const (
	// PartOfExport is a policy that is missing or cut short, or an ancestor that is not known.
	PartOfExport = GapKind(reach.PartOfExport)
	// UnknownMembers is a group, or a set such as projectViewer:, whose members are not all known.
	UnknownMembers = GapKind(reach.UnknownMembers)
	// ForeignAccount is a service account whose project the export does not show.
	ForeignAccount = GapKind(reach.ForeignAccount)
	// UnnamedAccount is a service account whose address and unique ID the export does not pair.
	UnnamedAccount = GapKind(reach.UnnamedAccount)
	// ObjectACLs is a bucket whose objects may have ACLs of their own.
	ObjectACLs = GapKind(reach.ObjectACLs)
	// InvokerCheck is a Cloud Run service that may not check its callers.
	InvokerCheck = GapKind(reach.InvokerCheck)
	// OtherGrants is someone who lacks the role asked about, and whom an ACL or a setting lets in.
	OtherGrants = GapKind(reach.OtherGrants)
	// Spelling is a role or a permission that the catalogue has never heard of.
	Spelling = GapKind(reach.Spelling)
)

func gapsOf(gaps []reach.Gap) []Gap {
	var converted []Gap
	for _, gap := range gaps {
		converted = append(converted, Gap{GapKind(gap.Kind), gap.Who, gap.Detail})
	}
	return converted
}
