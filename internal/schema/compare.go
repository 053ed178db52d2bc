package schema

import (
	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

// Equal reports whether two wire trees have the same canonical form.
func (t *Type) Equal(a, b *doc.Node, opts []gcpcanon.Option) bool {
	return doc.Same(t.contrast(a, b, option.Apply(opts)))
}

// Changes returns the diff of the canonical forms of two wire trees.
func (t *Type) Changes(path string, old, new *doc.Node, opts []gcpcanon.Option) gcpcanon.Diff {
	old, new = t.contrast(old, new, option.Apply(opts))
	return t.Diff(path, old, new)
}

// contrast returns both canonical forms, less any field of an object that both
// write alike, which needs no more work.
func (t *Type) contrast(a, b *doc.Node, s *option.Settings) (restA, restB *doc.Node) {
	if t.kind != objectKind {
		return t.Canonical(a, s), t.Canonical(b, s)
	}
	restA, restB = new(doc.Node), new(doc.Node)
	EachKey(a, b, func(_, kidA, kidB *doc.Node) {
		if doc.Same(kidA, kidB) {
			return
		}
		if kidA != nil {
			restA.Kids = append(restA.Kids, *kidA)
		}
		if kidB != nil {
			restB.Kids = append(restB.Kids, *kidB)
		}
	})
	return t.Canonical(restA, s), t.Canonical(restB, s)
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
