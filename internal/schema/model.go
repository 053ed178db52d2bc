package schema

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// A Model is the type of a whole document.
type Model struct {
	*Type
	Kind *detect.Kind
	// Mark is a field that only this kind has, with an empty value. It is written
	// into a document whose name or unknown fields could otherwise make it pass for
	// something else when it is read back.
	Mark doc.Node
	// Provider is nil if Google's Terraform provider has no other attributes for the
	// document than the API's fields.
	Provider Translator
}

// BindOne binds the only document in a file.
func (m *Model) BindOne(file doc.File) (Value, error) {
	d, err := m.Kind.One(file)
	if err != nil {
		return Value{}, err
	}
	return m.Bind(d)
}

// BindAll binds the document in a file, or each of a list of them.
func (m *Model) BindAll(file doc.File) ([]Value, error) {
	documents, err := m.Kind.All(file)
	if err != nil {
		return nil, err
	}
	values := make([]Value, len(documents))
	for i, d := range documents {
		values[i], err = m.Bind(d)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Bind checks a raw document against the shape, and turns it into its wire form
// in place.
func (m *Model) Bind(d detect.Document) (Value, error) {
	if m.isProviders(d.Root) {
		m.Provider.Read(m.Type, d.Root)
	}
	if !m.recognises(d.Root) {
		return Value{}, d.Locate(doc.Errorf(d.Root, gcpcanon.ErrWrongKind,
			"want %s, which has no field %s", m.Kind.Noun, usertext.Quote(d.Root.Kids[0].Key)))
	}
	b := binder{isYAML: d.IsYAML, mode: m.mode()}
	if _, err := b.value(m.Type, d.Root); err != nil {
		return Value{}, d.Locate(err)
	}
	// Copying the root lets the garbage collector free the envelope that held the
	// document.
	root := d.Root.As("")
	return Value{typ: m.Type, node: &root}, nil
}

// Rebind binds a copy of a document that was bound to another shape of its kind.
func (m *Model) Rebind(v Value) (Value, error) {
	root := v.node.Clone()
	return m.Bind(detect.Document{Root: &root})
}

// recognises reports whether the object is empty or has a key that is, or is
// nearly, one of the model's fields.
func (m *Model) recognises(root *doc.Node) bool {
	return len(root.Kids) == 0 ||
		slices.ContainsFunc(root.Kids, func(kid doc.Node) bool { return m.index(kid.Key) >= 0 }) ||
		slices.ContainsFunc(root.Kids, func(kid doc.Node) bool { return usertext.Nearest(kid.Key, m.FieldNames()) != "" })
}

// ReadsBack reports whether a value, written as it is, would be taken for this
// kind of document.
func (m *Model) ReadsBack(v Value) bool {
	return m.recognises(v.node) && m.Kind.Takes(v.node) && !m.isProviders(v.node)
}

// JSON encodes a wire or canonical value so that it reads back as this kind.
func (m *Model) JSON(v Value) []byte {
	marked := m.marked(v.node)
	return marked.JSON()
}

// ListJSON is [Model.JSON] for a list of documents.
func (m *Model) ListJSON(list Value) []byte {
	marked := m.markedList(list.node.Items())
	return marked.JSON()
}

// CanonicalJSON encodes the canonical form of a value.
func (m *Model) CanonicalJSON(v Value, opts []gcpcanon.Option) []byte {
	return m.JSON(v.Compared(option.Apply(opts)).Value)
}

// Fingerprint hashes the canonical form of a value whose model has a Mark. It leaves the
// Mark out where only an odd name calls for it: which names are odd changes as kinds
// are added, and a fingerprint must not.
func (m *Model) Fingerprint(v Value, opts []gcpcanon.Option) string {
	root := *v.Compared(option.Apply(opts)).node
	if hasUnknownKey(&root) {
		root = m.withMark(&root)
	}
	return Fingerprint(root.JSON())
}

// marked returns root, with the Mark if it needs one.
func (m *Model) marked(root *doc.Node) doc.Node {
	if m.Mark.Key == "" {
		return *root
	}
	m.mustField(m.Mark.Key)
	if hasUnknownKey(root) || namesItself(root) && !m.Kind.Takes(root) {
		return m.withMark(root)
	}
	return *root
}

// namesItself reports whether a document has one of the two fields that a shape knows and that
// can say that it is something else.
func namesItself(root *doc.Node) bool { return root.Get("name") != nil || root.Get("kind") != nil }

// IsUnmistakable reports, in a tenth of the time, that [Model.ReadsBack] is plainly true.
func (v Value) IsUnmistakable() bool { return !hasUnknownKey(v.node) && !namesItself(v.node) }

func hasUnknownKey(object *doc.Node) bool {
	return slices.ContainsFunc(object.Kids, func(kid doc.Node) bool { return kid.Field == 0 })
}

// withMark returns root with the Mark, unless root has that field.
func (m *Model) withMark(root *doc.Node) doc.Node {
	markField := uint8(m.index(m.Mark.Key) + 1)
	if slices.ContainsFunc(root.Kids, func(kid doc.Node) bool { return kid.Field == markField }) {
		return *root
	}
	return doc.ObjectOf(insertByKey(slices.Clone(root.Kids), m.Mark)...)
}

func (m *Model) markedList(roots []doc.Node) doc.Node {
	list := doc.ListOf(make([]doc.Node, len(roots))...)
	for i := range roots {
		list.Kids[i] = m.marked(&roots[i])
	}
	return list
}

// SetOf returns the type of a list of documents that one field tells apart.
func (m *Model) SetOf(sortBy string) *Type {
	list := List(m.Type)
	list.unorder(set, []string{sortBy})
	return list
}
