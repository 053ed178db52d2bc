package proof

import (
	"encoding/binary"
	"math/bits"
)

// A Set holds integers below a size that is fixed when it is made.
type Set []uint64

// NewSet returns an empty set for integers below size.
func NewSet(size int) Set { return make(Set, (size+63)/64) }

// FullSet returns the set of all integers below size.
func FullSet(size int) Set {
	s := NewSet(size)
	for i := range s {
		s[i] = ^uint64(0) >> max(0, 64*(i+1)-size)
	}
	return s
}

// Add puts i into the set.
func (s Set) Add(i int) { s[i/64] |= 1 << (i % 64) }

// And returns what is in both sets.
func (s Set) And(other Set) Set {
	both := make(Set, len(s))
	for i := range s {
		both[i] = s[i] & other[i]
	}
	return both
}

// AndNot returns what is in s and not in other.
func (s Set) AndNot(other Set) Set {
	rest := make(Set, len(s))
	for i := range s {
		rest[i] = s[i] &^ other[i]
	}
	return rest
}

// Overlap reports whether some of s is inside other, and whether some is not.
func (s Set) Overlap(other Set) (inside, outside bool) {
	for i := range s {
		inside, outside = inside || s[i]&other[i] != 0, outside || s[i]&^other[i] != 0
	}
	return inside, outside
}

// First returns the least integer in the set, or -1.
func (s Set) First() int {
	for i, word := range s {
		if word != 0 {
			return 64*i + bits.TrailingZeros64(word)
		}
	}
	return -1
}

// Key returns a string that is the same for equal sets of one size.
func (s Set) Key() string {
	key := make([]byte, 0, 8*len(s))
	for _, word := range s {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	return string(key)
}
