package mountpath

import (
	"iter"
	"slices"
	"strings"
)

// Splits yields each way to cut a clean path into a directory and the rest. It
// starts with the whole path and ".", and works outward to the root.
func Splits(clean string) iter.Seq2[string, string] {
	return func(yield func(directory, rest string) bool) {
		if !yield(clean, ".") || clean == "/" || clean == "." {
			return
		}
		cut := strings.LastIndexByte(clean, '/')
		for cut > 0 {
			if !yield(clean[:cut], clean[cut+1:]) {
				return
			}
			cut = strings.LastIndexByte(clean[:cut], '/')
		}
		if cut == 0 {
			yield("/", clean[1:])
		} else {
			yield(".", clean)
		}
	}
}

// An Index finds values by their clean paths. The cost of a call depends on the
// length of the path, and not on how much the index holds. The zero Index is empty.
type Index[T comparable] struct {
	at    map[string][]T
	below map[string]int // This counts the values inside each directory.
	size  int
}

// Add records a value at a path.
func (x *Index[T]) Add(path string, value T) {
	if x.at == nil {
		x.at = map[string][]T{}
		x.below = map[string]int{}
	}
	x.at[path] = append(x.at[path], value)
	x.count(path, 1)
}

// RemoveFunc forgets the values at a path for which drop is true.
func (x *Index[T]) RemoveFunc(path string, drop func(T) bool) {
	before := x.at[path]
	if len(before) == 0 {
		return
	}
	// The copy leaves whole any slice that At has returned.
	x.at[path] = slices.DeleteFunc(slices.Clone(before), drop)
	x.count(path, len(x.at[path])-len(before))
}

func (x *Index[T]) count(path string, change int) {
	x.size += change
	for directory, rest := range Splits(path) {
		if rest != "." {
			x.below[directory] += change
		}
	}
}

// At returns the values at a path, in the order in which they were added.
func (x *Index[T]) At(path string) []T { return x.at[path] }

// HasBelow reports whether any value is inside a directory, at any depth.
func (x *Index[T]) HasBelow(directory string) bool { return x.below[directory] > 0 }

// Len returns the number of values.
func (x *Index[T]) Len() int { return x.size }
