// Package reach says who can really use a grant: the members of the group that has it, and
// whoever can act as a service account that has it, through chains of any length.
//
// A [Network] is built once for each question. It never lists who can act as whom pair by
// pair, since every account may be able to act as every other. A search goes through the
// grants that give a way into accounts, and opens each once for all who are denied alike.
package reach

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// Facts is what an export shows besides its policies. The zero Facts shows nothing.
type Facts struct {
	// Settings holds what RESOURCE content says of a bucket, a Cloud Run service or a service
	// account, by the name that the estate has for it.
	Settings map[string]Settings
	// Bindings lists the tags that are bound to resources, and Values describes each tag by
	// a name such as tagValues/1.
	Bindings []TagBinding
	Values   map[string]TagValue
}

// Settings is what decides access to one resource besides its policies.
type Settings struct {
	// Grants lists the ACL entries, or stands for an invoker check that is off.
	Grants []Grant
	// HasObjectACLs says that a bucket's objects can have ACLs of their own.
	HasObjectACLs bool
	// IsTruncated says that the export cut the settings short.
	IsTruncated bool
	// IsDisabled says that a service account is disabled.
	IsDisabled bool
}

// A TagBinding binds a tag value, such as tagValues/1, to the resource with a full name.
type TagBinding struct {
	Resource, Value string
	// Namespaced is the value's other name, such as 123/env/prod. It may be empty.
	Namespaced string
}

// A TagValue has a key, such as tagKeys/2, and a name such as 123/env/prod.
type TagValue struct{ Key, Namespaced string }

// A Kind says how a grant is made.
type Kind string

// These are the kinds. Package inventory documents them.
const (
	Binding          Kind = ""
	BucketACL        Kind = "bucket-acl"
	DefaultObjectACL Kind = "default-object-acl"
	InvokerCheckOff  Kind = "invoker-check-off"
)

// A Grant is a grant of any kind, with the resource on which it stands.
type Grant struct {
	Member gcpcanon.Principal
	Role   gcpcanon.Role
	Kind   Kind
	On     *estate.Resource
	// needs is nil if the grant always applies, as nearly all of an organization's millions do.
	needs *requirement
}

func (g *Grant) requirement() requirement {
	if g.needs == nil {
		return requirement{}
	}
	return *g.needs
}

// Condition returns the CEL under which the grant applies, or "".
func (g *Grant) Condition() string { return g.requirement().condition }

// Doubt returns the code of what else the grant needs and that cannot be evaluated, or "".
func (g *Grant) Doubt() gcpcanon.DoubtCode { return g.requirement().unknown.Code }

// GrantsOn returns the grants of every kind that stand on some resources, in their order
// and then by member and role. It has no repeats, although the grants of a
// dataset can stand both in its policy and in its access list.
func (f Facts) GrantsOn(v estate.View, w *world.World, resources ...*estate.Resource) []Grant {
	const usualGrants = 3
	all := make([]Grant, 0, usualGrants*len(resources))
	var unpacker schema.Unpacker
	for _, r := range resources {
		first := len(all)
		for g := range v.Grants(r, &unpacker) {
			own := Grant{Member: estate.MemberOn(w, g.Member, r.Name), Role: g.Role, On: r}
			if needs := (requirement{g.Condition, g.Unknown}); needs != (requirement{}) {
				own.needs = new(needs)
			}
			all = append(all, own)
		}
		for _, g := range f.Settings[r.Name].Grants {
			g.Member, g.On = w.Principal(string(g.Member)), r
			all = append(all, g)
		}
		slices.SortFunc(all[first:], compareOnOneResource)
	}
	return slices.CompactFunc(all, func(a, b Grant) bool { return a.On == b.On && compareOnOneResource(a, b) == 0 })
}

func compareOnOneResource(a, b Grant) int {
	// Nearly all pairs differ in their members, and cmp.Or would compare every field.
	if a.Member != b.Member {
		return cmp.Compare(a.Member, b.Member)
	}
	return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Condition(), b.Condition()), cmp.Compare(a.Doubt(), b.Doubt()),
		cmp.Compare(a.requirement().unknown.Identity, b.requirement().unknown.Identity))
}

// Batches cuts some resources, sorted by name, into batches that are worth reading together.
func Batches(resources []*estate.Resource) iter.Seq[[]*estate.Resource] {
	const size = 1024
	return slices.Chunk(slices.SortedFunc(slices.Values(resources), byName), size)
}
