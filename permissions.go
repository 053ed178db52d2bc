package gcpcanon

import (
	"cmp"
	"encoding/json"
	"iter"
	"math/big"
	"slices"
)

// A Permission is spelled as in a role, as in "storage.objects.get". One that only deny
// policies can name, such as the group "iam.googleapis.com/roles.*", keeps their spelling.
type Permission string

// Permissions is a set of permissions. It is immutable, so a thousand findings can share
// the thousands of permissions of one role. The zero Permissions is empty.
type Permissions struct{ set *permissionSet }

// A permissionSet is a list, or a part of one. What a member gains of a role is such a
// part, and costs a bit for each permission of the role.
type permissionSet struct {
	list []Permission // It is sorted.
	size int
	// whole is the set of all of the list, and is nil in that set itself. leftOut has a bit
	// for each position of the list that this set lacks.
	whole   *permissionSet
	leftOut big.Int
}

// NewPermissions returns the set of these permissions.
func NewPermissions(permissions ...Permission) Permissions {
	if len(permissions) == 0 {
		return Permissions{}
	}
	list := slices.Clone(permissions)
	slices.Sort(list)
	list = slices.Compact(list)
	return Permissions{&permissionSet{list: list, size: len(list)}}
}

// Len returns the number of permissions.
func (p Permissions) Len() int {
	if p.set == nil {
		return 0
	}
	return p.set.size
}

// All yields the permissions in alphabetical order.
func (p Permissions) All() iter.Seq[Permission] {
	return func(yield func(Permission) bool) {
		if p.set == nil {
			return
		}
		for i, permission := range p.set.list {
			if p.set.holds(i) && !yield(permission) {
				return
			}
		}
	}
}

func (s *permissionSet) holds(position int) bool { return s.leftOut.Bit(position) == 0 }

// first returns up to n permissions.
func (p Permissions) first(n int) []Permission {
	first := make([]Permission, 0, min(n, p.Len()))
	for permission := range p.All() {
		if len(first) == n {
			break
		}
		first = append(first, permission)
	}
	return first
}

// Has reports whether the set holds a permission.
func (p Permissions) Has(permission Permission) bool {
	if p.set == nil {
		return false
	}
	position, found := slices.BinarySearch(p.set.list, permission)
	return found && p.set.holds(position)
}

// Without returns the permissions that other lacks.
func (p Permissions) Without(other Permissions) Permissions {
	if p.set == nil || other.set == nil {
		return p
	}
	rest := permissionSet{list: p.set.list, size: p.set.size, whole: cmp.Or(p.set.whole, p.set)}
	rest.leftOut.Set(&p.set.leftOut)
	leaveOut := func(position int) {
		rest.leftOut.SetBit(&rest.leftOut, position, 1)
		rest.size--
	}
	// The smaller set is looked up in the larger, so a small role costs little against a large one.
	if other.Len() < p.Len() {
		for permission := range other.All() {
			if position, found := slices.BinarySearch(rest.list, permission); found && p.set.holds(position) {
				leaveOut(position)
			}
		}
	} else {
		for position, permission := range rest.list {
			if p.set.holds(position) && other.Has(permission) {
				leaveOut(position)
			}
		}
	}
	switch rest.size {
	case 0:
		return Permissions{}
	case p.Len():
		return p
	}
	return Permissions{&rest}
}

// Equal reports whether both sets hold the same permissions.
func (p Permissions) Equal(other Permissions) bool {
	return p == other || p.Len() == other.Len() && p.Without(other).Len() == 0
}

// MarshalJSON returns the permissions as a list.
func (p Permissions) MarshalJSON() ([]byte, error) { return json.Marshal(p.first(p.Len())) }

// UnmarshalJSON reads a list of permissions.
func (p *Permissions) UnmarshalJSON(data []byte) error {
	var list []Permission
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	*p = NewPermissions(list...)
	return nil
}
