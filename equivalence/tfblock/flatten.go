package tfblock

import (
	"fmt"
	"strconv"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A flattener converts a tree in the API's own spelling to the Go values that the SDK
// uses. The tree must fit its shape.
type flattener struct{ dropsUnknown bool }

func (f flattener) attribute(t *schema.Type, path string, n *doc.Node) (any, error) {
	kind := t.Describe().Kind
	if n.Kind == doc.Null {
		return emptyValue(kind), nil
	}
	switch kind {
	case "object":
		block, err := f.block(t, path, n)
		return []any{block}, err
	case "list":
		return f.list(t, path, n)
	case "map":
		return f.members(t, path, n)
	}
	return flattenScalar(kind, path, n)
}

func (f flattener) block(t *schema.Type, path string, n *doc.Node) (map[string]any, error) {
	block := make(map[string]any, len(n.Kids))
	for _, kid := range doc.Pointers(n.Kids) {
		field := t.Lookup(kid.Key)
		if field == nil && (f.dropsUnknown || t.Describe().IgnoresOthers) {
			continue
		}
		if field == nil {
			return nil, fmt.Errorf("%w: a block has no place for the unknown field %s", gcpcanon.ErrLossy, doc.Field(path, kid.Key))
		}
		key := schema.SnakeCase(kid.Key)
		value, err := f.attribute(field, doc.Field(path, key), kid)
		if err != nil {
			return nil, err
		}
		block[key] = value
	}
	return block, refuseUnshownList(t, n)
}

// refuseUnshownList fails if an object lacks a list whose absence does not mean that it
// is empty, as a dataset's access list. A block could only show it as empty.
func refuseUnshownList(t *schema.Type, n *doc.Node) error {
	for _, name := range t.FieldNames() {
		field := t.At(name).Describe()
		if field.Kind == "list" && field.Present && n.Get(name) == nil {
			return fmt.Errorf("%w: the document does not show %s, and a block would show it as empty", gcpcanon.ErrLossy, name)
		}
	}
	return nil
}

func (f flattener) list(t *schema.Type, path string, n *doc.Node) ([]any, error) {
	entries := make([]any, len(n.Kids))
	kind := t.Elem().Describe().Kind
	for i, entry := range doc.Pointers(n.Kids) {
		var err error
		at := doc.Entry(path, strconv.Itoa(i))
		if kind == "object" {
			entries[i], err = f.block(t.Elem(), at, entry)
		} else {
			entries[i], err = flattenScalar(kind, at, entry)
		}
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (f flattener) members(t *schema.Type, path string, n *doc.Node) (map[string]any, error) {
	members := make(map[string]any, len(n.Kids))
	for _, kid := range doc.Pointers(n.Kids) {
		value, err := f.attribute(t.Elem(), doc.Field(path, kid.Key), kid)
		if err != nil {
			return nil, err
		}
		members[kid.Key] = value
	}
	return members, nil
}

func flattenScalar(kind, path string, n *doc.Node) (any, error) {
	switch {
	case n.Kind == doc.String && n.Text == "":
		return emptyValue(kind), nil
	case kind == "bool":
		return n.Text == "true", nil
	case kind == "int32":
		return strconv.Atoi(n.Text)
	case n.Kind == doc.String:
		return n.Text, nil
	}
	// This is a value of an enum that came as a number, and whose name is not known.
	return nil, fmt.Errorf("%w: %s has the value %s, which has no name", gcpcanon.ErrLossy, path, n.Text)
}

// emptyValue returns what Get gives for an unset attribute of a kind.
func emptyValue(kind string) any {
	switch kind {
	case "object", "list":
		return []any{}
	case "map":
		return map[string]any{}
	case "bool":
		return false
	case "int32":
		return 0
	}
	return ""
}

// clearMissing gives the block an empty value for each field that only prior has.
func clearMissing(t *schema.Type, block map[string]any, prior *doc.Node) {
	for _, kid := range doc.Pointers(prior.Kids) {
		key := schema.SnakeCase(kid.Key)
		if _, isSet := block[key]; !isSet {
			block[key] = emptyValue(t.At(kid.Key).Describe().Kind)
		}
	}
}
