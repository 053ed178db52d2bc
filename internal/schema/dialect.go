package schema

import "github.com/gcpcanon/gcpcanon/internal/doc"

// A dialect is how a document departs from the API's own JSON. Terraform's, for
// example, has snake_case and wraps each block in a list. Align writes new
// values in the dialect of the prior document, so that the tool which wrote
// that document can read the whole result. The zero dialect is the API's.
type dialect struct {
	isSnakeCase bool // Keys are spelled as in an asset export, or as by Terraform.
	hasBlocks   bool // An object in a field is wrapped in a list, as by Terraform.
}

// dialectOf returns the dialect of a value that is bound as written. A document
// that mixes two ways is taken to follow the API.
func (t *Type) dialectOf(written *doc.Node, isBareList bool) dialect {
	// The objects around a bare list were made by the reader, and tell nothing.
	for isBareList && t.kind == objectKind {
		written = &written.Kids[0]
		t = t.of(written)
	}
	var seen usage
	seen.note(t, written)
	hasBlocks := seen.wrapped && !seen.unwrapped
	return dialect{isSnakeCase: (seen.snakeCase || hasBlocks) && !seen.camelCase, hasBlocks: hasBlocks}
}

// A usage records which ways of writing occur in a document.
type usage struct{ snakeCase, camelCase, wrapped, unwrapped bool }

func (u *usage) note(t *Type, n *doc.Node) {
	if t.kind != objectKind && t.kind != listKind {
		return
	}
	for _, kid := range doc.Pointers(n.Kids) {
		switch {
		case t.kind == listKind:
			u.note(t.elem, kid)
		case n.Kind == doc.List:
			u.note(t, kid)
		case kid.Field != 0:
			u.noteField(t.fields[kid.Field-1], kid)
		}
	}
}

func (u *usage) noteField(f field, kid *doc.Node) {
	if f.name != f.snake {
		u.snakeCase = u.snakeCase || kid.Key == f.snake
		u.camelCase = u.camelCase || kid.Key == f.name
	}
	if f.typ.kind == objectKind {
		u.wrapped = u.wrapped || kid.Kind == doc.List
		u.unwrapped = u.unwrapped || kid.Kind == doc.Object
	}
	u.note(f.typ, kid)
}

// value returns a bound value as the dialect writes it in a field.
func (d dialect) value(t *Type, n *doc.Node) doc.Node {
	written := d.inside(t, n)
	if d.hasBlocks && t.kind == objectKind {
		return doc.ListOf(written.As(""))
	}
	return written
}

// entry returns a bound entry of a list as the dialect writes it.
func (d dialect) entry(list *Type, n *doc.Node) doc.Node { return d.inside(list.elem, n) }

// field returns a bound field of an object as the dialect writes it. An unknown
// field and the key of a map stay as they are.
func (d dialect) field(object *Type, kid *doc.Node) doc.Node {
	if kid.Field == 0 || object.kind == mapKind {
		return *kid
	}
	f := object.fields[kid.Field-1]
	written := d.value(f.typ, kid)
	written.Key, written.Field = f.name, kid.Field
	if d.isSnakeCase {
		written.Key = f.snake
	}
	return written
}

// inside returns a bound value with its fields or entries written in the dialect.
func (d dialect) inside(t *Type, n *doc.Node) doc.Node {
	if d == (dialect{}) || t.kind != objectKind && t.kind != listKind {
		return *n
	}
	written := *n
	written.Kids = make([]doc.Node, len(n.Kids))
	for i := range n.Kids {
		if t.kind == listKind {
			written.Kids[i] = d.entry(t, &n.Kids[i])
		} else {
			written.Kids[i] = d.field(t, &n.Kids[i])
		}
	}
	return written
}

// unset returns a field without its value. Terraform writes every attribute of a
// block, with an empty list for absent blocks and null for anything else.
func (t *Type) unset(kid *doc.Node) doc.Node {
	if t.kind == objectKind || t.kind == listKind && !t.present {
		return doc.Node{Key: kid.Key, Field: kid.Field, Kind: doc.List}
	}
	return doc.Node{Key: kid.Key, Field: kid.Field, Kind: doc.Null, Text: "null"}
}
