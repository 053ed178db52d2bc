// Package doc is the one document reader: it turns JSON or YAML into a tree,
// and a tree back into JSON. It knows nothing of any kind of document.
package doc

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Kind is the JSON type of a node.
type Kind uint8

// The zero Kind is Object, so a model's zero value is the empty document.
const (
	Object Kind = iota
	List
	String
	Number
	Bool
	Null
)

func (k Kind) String() string {
	return [...]string{"an object", "a list", "text", "a number", "true or false", "null"}[k]
}

// A Node is a raw JSON value: any key may be asked for, and nothing is checked.
// Package schema binds it to a shape, and models read it only through that. The
// methods that read accept a nil node as an absent value.
type Node struct {
	Key  string // the name under which the parent object holds this value
	Text string // a string's content, or the literal of another scalar
	Kids []Node // an object's members or a list's entries
	Line int32  // where the value was read, or 0 for one that was built
	Kind Kind
	// Bare marks an unquoted YAML scalar, whose type the field decides.
	Bare bool
	// Field is set by package schema. It is 1 more than the index of the field in
	// its object's type, or 0 for a key that the schema does not know.
	Field uint8
}

// Clean returns text as a tree holds it, and as any JSON encoder would send it:
// each byte that is not UTF-8 becomes U+FFFD. Text from a caller must pass through
// it before it is compared with what a tree holds.
func Clean[S ~string](text S) S {
	if utf8.ValidString(string(text)) {
		return text
	}
	return S([]rune(string(text)))
}

// Text returns a string node.
func Text(s string) Node { return Node{Kind: String, Text: Clean(s)} }

// Int returns a number node.
func Int(value int64) Node { return Node{Kind: Number, Text: strconv.FormatInt(value, 10)} }

// False is the JSON value false.
func False() Node { return Node{Kind: Bool, Text: "false"} }

// True is the JSON value true.
func True() Node { return Node{Kind: Bool, Text: "true"} }

// ListOf returns a list that takes ownership of entries.
func ListOf(entries ...Node) Node { return Node{Kind: List, Kids: entries} }

// TextList returns a list of strings.
func TextList[S ~string](texts []S) Node {
	entries := make([]Node, len(texts))
	for i, s := range texts {
		entries[i] = Text(string(s))
	}
	return ListOf(entries...)
}

// TextMap returns an object of strings, sorted by key. Two keys that are not UTF-8
// may become one, and the first is then kept.
func TextMap(texts map[string]string) Node {
	var object Node
	seen := make(map[string]bool, len(texts))
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		if !seen[Clean(key)] {
			seen[Clean(key)] = true
			object.Kids = append(object.Kids, Text(texts[key]).As(Clean(key)))
		}
	}
	return object
}

// ObjectOf returns an object that takes ownership of members; see Node.As.
func ObjectOf(members ...Node) Node { return Node{Kids: members} }

// As returns the node as the member key of an object.
func (n Node) As(key string) Node {
	n.Key = key
	return n
}

// Get follows keys through nested objects. It returns nil if one is missing.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		i := n.index(key)
		if i < 0 {
			return nil
		}
		n = &n.Kids[i]
	}
	return n
}

func (n *Node) index(key string) int {
	if n != nil && n.Kind == Object {
		for i := range n.Kids {
			if n.Kids[i].Key == key {
				return i
			}
		}
	}
	return -1
}

// Str returns the text of the scalar at keys, or "".
func (n *Node) Str(keys ...string) string {
	n = n.Get(keys...)
	if n == nil || n.Kind == Null {
		return ""
	}
	return n.Text
}

// Items returns the entries or members of the value at keys, without copying.
func (n *Node) Items(keys ...string) []Node {
	n = n.Get(keys...)
	if n == nil {
		return nil
	}
	return n.Kids
}

// Strings returns the texts in the list at keys.
func (n *Node) Strings(keys ...string) []string {
	entries := n.Items(keys...)
	texts := slices.Grow([]string(nil), len(entries))
	for i := range entries {
		texts = append(texts, entries[i].Text)
	}
	return texts
}

// Without returns a shallow copy of the object, less the named members.
func (n *Node) Without(keys ...string) Node {
	rest := *n
	rest.Kids = slices.DeleteFunc(slices.Clone(n.Kids), func(kid Node) bool {
		return slices.Contains(keys, kid.Key)
	})
	return rest
}

// Clone returns a deep copy that is safe to change.
func (n *Node) Clone() Node {
	clone := *n
	clone.Kids = slices.Clone(n.Kids)
	for i := range clone.Kids {
		if clone.Kids[i].Kids != nil {
			clone.Kids[i] = clone.Kids[i].Clone()
		}
	}
	return clone
}

// Ensure is Get, but adds an empty object for each missing key.
func (n *Node) Ensure(keys ...string) *Node {
	for _, key := range keys {
		i := n.index(key)
		if i < 0 {
			i = len(n.Kids)
			n.Kids = append(n.Kids, Node{Key: key})
		}
		n = &n.Kids[i]
	}
	return n
}

// Set adds or replaces a member of an object.
func (n *Node) Set(key string, value Node) { *n.Ensure(key) = value.As(key) }

// Append adds entries to the list under key, which it creates if need be.
func (n *Node) Append(key string, entries ...Node) {
	list := n.Ensure(key)
	list.Kind = List
	for _, entry := range entries {
		list.Kids = append(list.Kids, entry.As(""))
	}
}

// Delete removes a member of an object, if it is there.
func (n *Node) Delete(key string) {
	if i := n.index(key); i >= 0 {
		n.Kids = slices.Delete(n.Kids, i, i+1)
	}
}

// DeleteFunc removes the entries or members for which drop is true.
func (n *Node) DeleteFunc(drop func(*Node) bool) {
	if n == nil {
		return
	}
	kept := 0
	for i := range n.Kids {
		if !drop(&n.Kids[i]) {
			n.Kids[kept] = n.Kids[i]
			kept++
		}
	}
	n.Kids = slices.Delete(n.Kids, kept, len(n.Kids))
}

// Compare orders values totally, with nil first. The members of objects must
// be sorted by key. A node's own key plays no part.
func Compare(a, b *Node) int {
	switch {
	case a == b:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	case a.Kind != b.Kind:
		return cmp.Compare(a.Kind, b.Kind)
	case a.Kind > List:
		return strings.Compare(a.Text, b.Text)
	}
	for i := range min(len(a.Kids), len(b.Kids)) {
		x, y := &a.Kids[i], &b.Kids[i]
		if a.Kind == Object && x.Key != y.Key {
			return strings.Compare(x.Key, y.Key)
		}
		if order := Compare(x, y); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a.Kids), len(b.Kids))
}

// Same reports whether Compare finds no difference.
func Same(a, b *Node) bool { return Compare(a, b) == 0 }

// Pointers returns the address of each node.
func Pointers(nodes []Node) []*Node {
	pointers := make([]*Node, len(nodes))
	for i := range nodes {
		pointers[i] = &nodes[i]
	}
	return pointers
}
