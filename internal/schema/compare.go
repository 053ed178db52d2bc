package schema

import (
	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

// Equal reports whether two wire trees have the same canonical form.
func (t *Type) Equal(a, b *doc.Node, opts []gcpcanon.Option) bool {
	s := option.Apply(opts)
	return doc.Same(t.Canonical(a, s), t.Canonical(b, s))
}

// Changes returns the diff of the canonical forms of two wire trees.
func (t *Type) Changes(old, new *doc.Node, opts []gcpcanon.Option) gcpcanon.Diff {
	s := option.Apply(opts)
	return t.Diff("", t.Canonical(old, s), t.Canonical(new, s))
}

// CanonicalJSON encodes the canonical form of a wire tree.
func (m *Model) CanonicalJSON(root *doc.Node, opts []gcpcanon.Option) []byte {
	return m.JSON(m.Canonical(root, option.Apply(opts)))
}

// ListJSON encodes wire or canonical trees as a list.
func (m *Model) ListJSON(roots []doc.Node) []byte {
	list := doc.ListOf(make([]doc.Node, len(roots))...)
	for i := range roots {
		list.Kids[i] = m.Anchored(&roots[i])
	}
	return list.JSON()
}
