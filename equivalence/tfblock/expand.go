package tfblock

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A set is a *schema.Set of the SDK.
type set interface{ List() []any }

// treeOf returns a whole block, or a list of them, in the API's own spelling.
func treeOf(shape *schema.Type, value any) (*doc.Node, error) {
	tree, err := expandAttribute(shape, "", value)
	if err != nil {
		return nil, err
	}
	switch {
	case tree.Kind != doc.Null:
		return &tree, nil
	case shape.Describe().Kind == "list":
		return &doc.Node{Kind: doc.List}, nil
	}
	return &doc.Node{Kind: doc.Object}, nil
}

func null() doc.Node { return doc.Node{Kind: doc.Null, Text: "null"} }

// expandAttribute converts the value of an attribute. A block that is absent becomes null.
func expandAttribute(t *schema.Type, path string, value any) (doc.Node, error) {
	entries, isList := entriesOf(value)
	switch kind := t.Describe().Kind; {
	case value == nil:
		return null(), nil
	case kind == "list" && isList:
		return expandList(t, path, entries)
	case kind == "list":
		return doc.Node{}, errType(path, "a list or set", value)
	case kind == "map":
		return expandMap(t, path, value)
	case kind != "object":
		return expandScalar(path, value)
	case !isList:
		return expandBlock(t, path, value)
	case len(entries) == 0:
		return null(), nil
	case len(entries) == 1:
		return expandBlock(t, doc.Entry(path, "0"), entries[0])
	}
	return doc.Node{}, fmt.Errorf("%w: %s: want at most one block, got %d", gcpcanon.ErrWrongType, place(path), len(entries))
}

// expandBlock converts one block. The SDK gives nil for a block in which nothing is set.
func expandBlock(t *schema.Type, path string, value any) (doc.Node, error) {
	attributes, isMap := membersOf(value)
	if !isMap && value != nil {
		return doc.Node{}, errType(path, "a block", value)
	}
	names := t.FieldNames()
	var object doc.Node
	for _, key := range slices.Sorted(maps.Keys(attributes)) {
		i := slices.IndexFunc(names, func(name string) bool { return schema.SnakeCase(name) == key })
		if i < 0 && isUnset(attributes[key]) {
			continue
		}
		if i < 0 {
			return doc.Node{}, fmt.Errorf("%w: the model has no field for the attribute %s; rename it or leave it out", gcpcanon.ErrLossy, doc.Field(path, key))
		}
		member, err := expandAttribute(t.At(names[i]), doc.Field(path, key), attributes[key])
		if err != nil {
			return doc.Node{}, err
		}
		object.Kids = append(object.Kids, member.As(names[i]))
	}
	return object, nil
}

func expandList(t *schema.Type, path string, entries []any) (doc.Node, error) {
	list := doc.ListOf(make([]doc.Node, len(entries))...)
	holdsBlocks := t.Elem().Describe().Kind == "object"
	for i, entry := range entries {
		var err error
		switch at := doc.Entry(path, strconv.Itoa(i)); {
		case holdsBlocks:
			list.Kids[i], err = expandBlock(t.Elem(), at, entry)
		case entry == nil:
			// The SDK gives nil for an empty string in a list.
			list.Kids[i] = doc.Text("")
		default:
			list.Kids[i], err = expandScalar(at, entry)
		}
		if err != nil {
			return doc.Node{}, err
		}
	}
	return list, nil
}

func expandMap(t *schema.Type, path string, value any) (doc.Node, error) {
	members, isMap := membersOf(value)
	if !isMap {
		return doc.Node{}, errType(path, "a map", value)
	}
	var object doc.Node
	for _, key := range slices.Sorted(maps.Keys(members)) {
		member, err := expandAttribute(t.Elem(), doc.Field(path, key), members[key])
		if err != nil {
			return doc.Node{}, err
		}
		object.Kids = append(object.Kids, member.As(doc.Clean(key)))
	}
	return object, nil
}

// expandScalar leaves it to the model to say whether the scalar fits its field.
func expandScalar(path string, value any) (doc.Node, error) {
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		return doc.Text(v.String()), nil
	case v.Kind() == reflect.Bool:
		return doc.Node{Kind: doc.Bool, Text: strconv.FormatBool(v.Bool())}, nil
	case v.CanInt():
		return doc.Int(v.Int()), nil
	case v.CanFloat():
		return doc.Node{Kind: doc.Number, Text: strconv.FormatFloat(v.Float(), 'f', -1, 64)}, nil
	}
	return doc.Node{}, errType(path, "a string, a number or a bool", value)
}

// entriesOf returns the entries of a set or of any slice.
func entriesOf(value any) (entries []any, isList bool) {
	v := reflect.ValueOf(value)
	if s, isSet := value.(set); isSet {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			return nil, true
		}
		return s.List(), true
	}
	if v.Kind() != reflect.Slice {
		return nil, false
	}
	for _, entry := range v.Seq2() {
		entries = append(entries, entry.Interface())
	}
	return entries, true
}

// membersOf returns the members of any map whose keys are strings.
func membersOf(value any) (members map[string]any, isMap bool) {
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.Map || v.Type().Key().Kind() != reflect.String {
		return nil, false
	}
	members = make(map[string]any, v.Len())
	for key, member := range v.Seq2() {
		members[key.String()] = member.Interface()
	}
	return members, true
}

// isUnset reports whether a value is what Get returns for an attribute that is not set.
func isUnset(value any) bool {
	if entries, isList := entriesOf(value); isList {
		return len(entries) == 0
	}
	if members, isMap := membersOf(value); isMap {
		return len(members) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

func errType(path, want string, got any) error {
	return fmt.Errorf("%w: %s: want %s, got %T", gcpcanon.ErrWrongType, place(path), want, got)
}

func place(path string) string {
	if path == "" {
		return "the value"
	}
	return path
}
