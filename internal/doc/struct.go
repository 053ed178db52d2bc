package doc

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// From returns the tree of one of this module's plain structs.
func From[T any](value T) Node {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(fmt.Sprintf("gcpcanon: %T is no plain struct: %v", value, err))
	}
	// The limits on documents do not apply to what a program builds.
	r := newJSONReader(sourceOf(data), len(data))
	r.line = 0
	var root Node
	err = r.next()
	if err == nil {
		root, err = r.root(asFile)
	}
	if err != nil {
		panic(fmt.Sprintf("gcpcanon: the JSON of %T does not read back: %v", value, err))
	}
	return root
}

// Into fills one of this module's plain structs, which hold no numbers, from a
// tree that was bound to the matching schema. Unknown fields are left out.
func Into[T any](n *Node) T {
	var value T
	if n != nil {
		clone := n.Clone()
		clone.quoteNumbers() // an enum's value may be a number that has no name
		if err := json.Unmarshal(clone.JSON(), &value); err != nil {
			panic(fmt.Sprintf("gcpcanon: %T does not match its schema: %v", value, err))
		}
	}
	return value
}

func (n *Node) quoteNumbers() {
	if n.Kind == Number {
		n.Kind = String
	}
	for i := range n.Kids {
		n.Kids[i].quoteNumbers()
	}
}
