// Package schema is the engine that every model shares. A model describes its
// documents as a tree of types and a table of rules; from those this package
// binds, canonicalises, diffs, aligns and checks them.
package schema

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

type kind uint8

const (
	anyKind kind = iota
	textKind
	int32Kind
	int64Kind
	floatKind
	boolKind
	enumKind
	durationKind
	objectKind
	mapKind
	listKind
)

// A Type is the shape of a value at one place in a document, with the rules
// that apply there.
type Type struct {
	kind     kind
	fields   []field  // of an object, or the keys of a map that have rules; sorted
	elem     *Type    // of a list or map
	names    []string // of an enum; the first means unset
	numbered bool     // an enum's names stand in the order of their numbers
	traits
}

type field struct {
	name, snake string
	typ         *Type
}

// traits are what the rules have said about a type.
type traits struct {
	ignored     bool
	descriptive bool
	present     bool
	sentEmpty   bool
	fallback    *doc.Node
	key         func(string, *option.Settings) string
	chosen      func(live *doc.Node) bool
	order       order
	sortBy      []string
	join        string
	match       Matcher
}

// order says what the order of a list's entries means.
type order uint8

const (
	sequence order = iota // it counts
	set                   // neither it nor repeats count
	keyed                 // it counts only among entries with one key
)

// The scalar types, and Any for a value whose inside is kept as it is.
var (
	Any      = &Type{kind: anyKind}
	Text     = &Type{kind: textKind}
	Int      = &Type{kind: int32Kind}
	Int64    = &Type{kind: int64Kind}
	Float    = &Type{kind: floatKind}
	Bool     = &Type{kind: boolKind}
	Duration = &Type{kind: durationKind}
	Texts    = List(Text)
	TextMap  = &Type{kind: mapKind, elem: Text}
)

// Enum returns an enum whose names are given in the order of their numbers.
func Enum(names ...string) *Type { return &Type{kind: enumKind, names: names, numbered: true} }

// NamedEnum returns an enum whose numbers are not known, bar the first.
func NamedEnum(names ...string) *Type { return &Type{kind: enumKind, names: names} }

// List returns a list, whose order counts until a rule says otherwise.
func List(elem *Type) *Type { return &Type{kind: listKind, elem: elem} }

// Fields gives fields their types. A key may hold several names, separated by
// spaces.
type Fields map[string]*Type

// Object returns an object with the fields of every group.
func Object(groups ...Fields) *Type {
	byName := map[string]*Type{}
	for _, group := range groups {
		for names, typ := range group {
			for name := range strings.FieldsSeq(names) {
				byName[name] = typ
			}
		}
	}
	t := &Type{kind: objectKind}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		t.fields = append(t.fields, field{name, snakeCase(name), byName[name]})
	}
	return t
}

func snakeCase(name string) string {
	var snake strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}

// At returns the type at a path of field names, or nil. It steps through lists.
func (t *Type) At(names ...string) *Type {
	for _, name := range names {
		if t.kind == listKind {
			t = t.elem
		}
		i := t.index(name)
		if i < 0 {
			return nil
		}
		t = t.fields[i].typ
	}
	return t
}

// Elem returns the type of a list's entries.
func (t *Type) Elem() *Type { return t.elem }

// FieldNames returns the names of an object's fields.
func (t *Type) FieldNames() []string {
	names := make([]string, len(t.fields))
	for i, f := range t.fields {
		names[i] = f.name
	}
	return names
}

// EnumNames returns the names of an enum's values.
func (t *Type) EnumNames() []string { return slices.Clone(t.names) }

func (t *Type) index(name string) int {
	for i := range t.fields {
		if t.fields[i].name == name {
			return i
		}
	}
	return -1
}

// of returns the type of a bound child, or nil for an unknown field.
func (t *Type) of(kid *doc.Node) *Type {
	if t.kind != listKind && kid.Field != 0 {
		return t.fields[kid.Field-1].typ
	}
	return t.elem
}

// copy returns a tree in which no type stands at two places.
func (t *Type) copy() *Type {
	c := *t
	if t.elem != nil {
		c.elem = t.elem.copy()
	}
	c.fields = slices.Clone(t.fields)
	for i := range c.fields {
		c.fields[i].typ = c.fields[i].typ.copy()
	}
	return &c
}

// isZero reports whether n says no more than its absence would.
func (t *Type) isZero(n *doc.Node) bool {
	if t.present {
		return false
	}
	switch t.kind {
	case objectKind, mapKind, listKind:
		return len(n.Kids) == 0
	case int32Kind, int64Kind, floatKind:
		return n.Text == "0"
	case boolKind:
		return n.Text == "false"
	case enumKind:
		return n.Text == t.names[0]
	case textKind:
		return n.Text == ""
	default:
		return false
	}
}
