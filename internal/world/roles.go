package world

import (
	"slices"
	"strconv"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

// Roles says what roles contain on one side of a change. It makes each set of permissions
// once, however many findings have it. It is safe for concurrent use, and the nil Roles
// knows no role.
type Roles struct {
	world     *World
	catalogue *option.Catalogue
	contents  Cache[gcpcanon.Role, Contents]
	parts     Cache[partsKey, []Part]
}

// Roles returns the roles of a catalogue, or nil for a nil catalogue.
func (w *World) Roles(catalogue *option.Catalogue) *Roles {
	if catalogue == nil {
		return nil
	}
	return &Roles{world: w, catalogue: catalogue}
}

// Contents is what is known of a role. The zero Contents knows nothing.
type Contents struct {
	// Known says that Permissions is all that the role grants.
	Known       bool
	Permissions gcpcanon.Permissions
	// Listed says that the catalogue has the role, even if it is not known.
	Listed bool
}

// entry finds a role under either name of its project.
func (r *Roles) entry(role gcpcanon.Role) (entry option.RoleEntry, isListed bool) {
	if r == nil {
		return option.RoleEntry{}, false
	}
	name := string(role)
	return r.catalogue.Lookup(name, r.world.Settings.Projects.NameKey(name), string(r.world.Role(name)))
}

// Of returns the contents of a role.
func (r *Roles) Of(role gcpcanon.Role) Contents {
	if r == nil {
		return Contents{}
	}
	return r.contents.Get(role, func() Contents {
		entry, isListed := r.entry(role)
		return Contents{Known: entry.Known, Permissions: SetOf(entry.Permissions), Listed: isListed}
	})
}

// SetOf returns the set of some permissions.
func SetOf(texts []string) gcpcanon.Permissions {
	permissions := make([]gcpcanon.Permission, len(texts))
	for i, text := range texts {
		permissions[i] = gcpcanon.Permission(text)
	}
	return gcpcanon.NewPermissions(permissions...)
}

// Gives says whether a role contains a permission.
func (r *Roles) Gives(role gcpcanon.Role, permission gcpcanon.Permission) gcpcanon.Verdict {
	entry, _ := r.entry(role)
	if !entry.Known {
		return gcpcanon.Depends
	}
	_, isGiven := slices.BinarySearch(entry.Permissions, string(permission))
	return verdictOf(isGiven)
}

// Names returns, sorted, the roles that are listed, known or not.
func (r *Roles) Names() []gcpcanon.Role {
	if r == nil {
		return nil
	}
	var names []gcpcanon.Role
	for _, name := range r.catalogue.Roles() {
		names = append(names, r.world.Role(name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Changed reports whether the two sides differ about a role.
func Changed(old, new *Roles, role gcpcanon.Role) bool {
	before, _ := old.entry(role)
	after, _ := new.entry(role)
	return !before.Equal(after)
}

// MayGrow reports whether a role may hold a permission on the new side that it lacked on the old.
func MayGrow(old, new *Roles, role gcpcanon.Role) bool {
	if !Changed(old, new, role) {
		return false
	}
	before, after := old.Of(role), new.Of(role)
	return !before.Known || !after.Known || after.Permissions.Without(before.Permissions).Len() > 0
}

// A Part is some permissions of a role, all of which the same groups of other roles contain.
type Part struct {
	Permissions gcpcanon.Permissions
	// In lists the positions of those groups.
	In []int
}

type partsKey struct {
	others *Roles
	names  string
}

// Divide sorts the permissions of a role by which groups of the other side's roles contain
// them. It leaves out those that a role of the first group contains. The parts are shared:
// do not change them.
func (r *Roles) Divide(role gcpcanon.Role, others *Roles, groups [][]gcpcanon.Role) []Part {
	names := strconv.AppendQuote(nil, string(role))
	for _, group := range groups {
		names = append(names, ';')
		for _, other := range group {
			names = strconv.AppendQuote(names, string(other))
		}
	}
	return r.parts.Get(partsKey{others, string(names)}, func() []Part {
		parts := []Part{{Permissions: others.without(r.Of(role).Permissions, groups[0])}}
		for position := 1; position < len(groups); position++ {
			var divided []Part
			for _, part := range parts {
				outside := others.without(part.Permissions, groups[position])
				inside := Part{part.Permissions.Without(outside), append(slices.Clip(part.In), position)}
				divided = append(divided, Part{outside, part.In}, inside)
			}
			parts = slices.DeleteFunc(divided, Part.isEmpty)
		}
		return slices.DeleteFunc(parts, Part.isEmpty)
	})
}

func (p Part) isEmpty() bool { return p.Permissions.Len() == 0 }

func (r *Roles) without(permissions gcpcanon.Permissions, roles []gcpcanon.Role) gcpcanon.Permissions {
	for _, role := range roles {
		permissions = permissions.Without(r.Of(role).Permissions)
	}
	return permissions
}
