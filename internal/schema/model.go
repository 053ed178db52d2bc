package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/spelling"
)

// A Model is the type of a whole document.
type Model struct {
	*Type
	Kind *detect.Kind
	// Verbatim keeps the order of lists and explicit zeros in the wire form.
	Verbatim bool
	// Anchor is an empty field that marks the kind. It is written where unknown
	// fields would otherwise make the document pass for something else.
	Anchor doc.Node
}

// Parse reads the one document in data.
func (m *Model) Parse(data []byte) (doc.Node, error) {
	d, err := m.Kind.One(data)
	if err != nil {
		return doc.Node{}, err
	}
	return m.Bind(d)
}

// ParseAll reads the document, or list of them, in data.
func (m *Model) ParseAll(data []byte) ([]doc.Node, error) {
	documents, err := m.Kind.All(data)
	if err != nil {
		return nil, err
	}
	roots := make([]doc.Node, len(documents))
	for i, d := range documents {
		if roots[i], err = m.Bind(d); err != nil {
			return nil, err
		}
	}
	return roots, nil
}

// Bind checks a document that was just read, and returns its wire tree.
func (m *Model) Bind(d detect.Document) (doc.Node, error) {
	if !m.recognises(d.Root) {
		return doc.Node{}, d.Locate(d.Source.Errorf(d.Root, gcpcanon.ErrWrongKind,
			"want %s, which has no field %s", m.Kind.Noun, doc.Quote(d.Root.Kids[0].Key)))
	}
	b := binder{src: d.Source, mode: m.mode()}
	if _, err := b.value(m.Type, d.Root); err != nil {
		return doc.Node{}, d.Locate(err)
	}
	return d.Root.As(""), nil
}

func (m *Model) mode() mode {
	if m.Verbatim {
		return verbatim
	}
	return tidy
}

// recognises reports whether the object is empty or has a key that is, or is
// nearly, one of the model's fields.
func (m *Model) recognises(root *doc.Node) bool {
	return len(root.Kids) == 0 ||
		slices.ContainsFunc(root.Kids, func(kid doc.Node) bool { return m.index(kid.Key) >= 0 }) ||
		slices.ContainsFunc(root.Kids, func(kid doc.Node) bool { return spelling.Nearest(kid.Key, m.FieldNames()) != "" })
}

// ReadsBack reports whether a bound tree, written as it is, would be taken for
// this kind of document.
func (m *Model) ReadsBack(root *doc.Node) bool { return m.recognises(root) && m.Kind.Takes(root) }

// Build binds a tree that a model put together, and takes ownership of it.
func (m *Model) Build(root doc.Node) doc.Node {
	if _, err := (&binder{mode: m.mode()}).value(m.Type, &root); err != nil {
		panic(fmt.Sprintf("gcpcanon: built %s that does not fit its schema: %v", m.Kind.Noun, err))
	}
	return root.As("")
}

// Edit returns root as change leaves a copy of it.
func (m *Model) Edit(root *doc.Node, change func(*doc.Node)) doc.Node {
	edited := root.Clone()
	change(&edited)
	return m.Build(edited)
}

// Fill returns desired with the values that the server chose in live.
func (m *Model) Fill(desired, live *doc.Node) doc.Node {
	return m.Edit(desired, func(filled *doc.Node) { m.fill(filled, live) })
}

// JSON encodes a wire or canonical tree so that it reads back as this kind.
func (m *Model) JSON(root *doc.Node) []byte {
	anchored := m.Anchored(root)
	return anchored.JSON()
}

// Anchored returns root, with the anchor if it needs one.
func (m *Model) Anchored(root *doc.Node) doc.Node {
	isUnknown := func(kid doc.Node) bool { return kid.Field == 0 }
	isAnchor := func(kid doc.Node) bool { return int(kid.Field) == m.index(m.Anchor.Key)+1 }
	if m.Anchor.Key == "" || !slices.ContainsFunc(root.Kids, isUnknown) || slices.ContainsFunc(root.Kids, isAnchor) {
		return *root
	}
	at, _ := slices.BinarySearchFunc(doc.Pointers(root.Kids), &m.Anchor, compareKeys)
	return doc.ObjectOf(slices.Insert(slices.Clone(root.Kids), at, m.Anchor)...)
}

// Align returns a document equal to live in which what did not change keeps
// prior's order and spelling. If nothing changed, that is prior itself. prior
// must have parsed. t is the model's type, or a set of it for a list.
func (m *Model) Align(t *Type, prior []byte, live *doc.Node) ([]byte, error) {
	documents, err := m.Kind.All(prior)
	if err != nil {
		return nil, err
	}
	written := doc.ListOf()
	for _, d := range documents {
		if _, err := (&binder{src: d.Source, mode: asWritten}).value(m.Type, d.Root); err != nil {
			return nil, d.Locate(err)
		}
		written.Kids = append(written.Kids, *d.Root)
	}
	if t == m.Type {
		written = written.Kids[0]
	}
	if doc.Same(t.meaning(&written), t.Canonical(live, new(option.Settings))) {
		return slices.Clone(prior), nil
	}
	aligned := t.align(&written, live)
	if aligned.Kind == doc.Object {
		return m.JSON(&aligned), nil
	}
	if len(documents) == 1 && !documents[0].InList && len(aligned.Kids) == 1 {
		return m.JSON(&aligned.Kids[0]), nil
	}
	return m.ListJSON(aligned.Kids), nil
}

// SetOf returns the type of a list of documents.
func (m *Model) SetOf(sortBy string) *Type {
	return &Type{kind: listKind, elem: m.Type, traits: traits{order: set, sortBy: []string{sortBy}}}
}

// Sorted returns a set of bound entries in wire order. It takes ownership of
// the slice.
func (t *Type) Sorted(entries []doc.Node) doc.Node {
	sortNodes(entries, t.wireOrder())
	return doc.ListOf(entries...)
}

// Unmarshal is every model's UnmarshalJSON. It leaves the value alone on an
// error, and for null as encoding/json expects.
func Unmarshal[T any](value *T, data []byte, parse func([]byte) (T, error)) error {
	if string(data) == "null" {
		return nil
	}
	parsed, err := parse(data)
	if err == nil {
		*value = parsed
	}
	return err
}

// With returns a shallow copy of a bound object in which a known field has
// another value, which must be bound already. An empty value removes the field.
func (t *Type) With(object *doc.Node, name string, value doc.Node) doc.Node {
	changed := object.Without(name)
	i := t.index(name)
	if !t.fields[i].typ.isZero(&value) {
		value.Key, value.Field = name, uint8(i+1)
		at, _ := slices.BinarySearchFunc(changed.Kids, name, func(kid doc.Node, name string) int { return strings.Compare(kid.Key, name) })
		changed.Kids = slices.Insert(changed.Kids, at, value)
	}
	return changed
}
