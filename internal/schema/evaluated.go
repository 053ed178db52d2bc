package schema

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// An Evaluated lists the fields and enum values that a prover takes into account.
// The prover must doubt a change in any other, so a field that is added to a
// shape makes answers undecided until the prover has learnt what it means.
//
// Fields that are ignored or descriptive need not be listed. The nil Evaluated
// lists everything that the shape knows.
type Evaluated struct {
	fields map[string]*Evaluated
	values []string // For an enum, these are the values that are understood.
}

// Evaluating returns the list of these fields. Each is a dotted path that steps
// through lists, and must end at a value with no fields of its own, so that no
// path takes in a field that is added later. For the same reason the path of an
// enum goes on to its values, as in "from.identityType=ANY_IDENTITY,ANY_USER".
func (t *Type) Evaluating(paths ...string) *Evaluated {
	root := new(Evaluated)
	for _, path := range paths {
		dotted, values, hasValues := strings.Cut(path, "=")
		names := strings.Split(dotted, ".")
		leaf := t.At(names...).entryType()
		if leaf.kind == objectKind && len(leaf.fields) > 0 || hasValues != (leaf.kind == enumKind) {
			slip("%q must name each field of an object, and the values of an enum", path)
		}
		listed := root.ensure(names)
		if hasValues {
			listed.values = append(listed.values, strings.Split(values, ",")...)
		}
		for _, value := range listed.values {
			if !slices.Contains(leaf.names, value) {
				slip("the enum %s has no value %q", dotted, value)
			}
		}
	}
	return root
}

func (e *Evaluated) ensure(names []string) *Evaluated {
	for _, name := range names {
		if e.fields == nil {
			e.fields = map[string]*Evaluated{}
		}
		if e.fields[name] == nil {
			e.fields[name] = new(Evaluated)
		}
		e = e.fields[name]
	}
	return e
}

// At returns the part of the list that is about one field, or about the entries
// of the list in that field.
func (e *Evaluated) At(names ...string) *Evaluated {
	for _, name := range names {
		e = e.fields[name]
		if e == nil {
			slip("nothing in the field %q is evaluated", name)
		}
	}
	return e
}

// Skips reports whether the value holds a field or an enum value that is not
// listed, at any depth.
func (e *Evaluated) Skips(v Value) bool { return v.node != nil && e.skips(v.typ, v.node) }

// Skipped returns each field and enum value in a place that is not listed.
func (e *Evaluated) Skipped(within Place) []Place {
	var skipped []Place
	e.eachSkipped(within, func(at Place, _ *Type) { skipped = append(skipped, at) })
	return skipped
}

// HasUnknown reports whether the value holds a field or an enum value that its
// shape does not know, at any depth.
func (v Value) HasUnknown() bool { return (*Evaluated)(nil).Skips(v) }

// Unknowns returns each field and enum value that the shape does not know.
func (p Place) Unknowns() []Place { return (*Evaluated)(nil).Skipped(p) }

func (t *Type) hasUnknown(n *doc.Node) bool { return (*Evaluated)(nil).skips(t, n) }

func (e *Evaluated) skips(t *Type, n *doc.Node) bool {
	switch {
	case t.ignored:
		return false
	case t.kind == enumKind && e != nil:
		return !slices.Contains(e.values, n.Text)
	case t.kind == enumKind:
		return !slices.Contains(t.names, n.Text)
	case t.kind < objectKind || t.elem != nil && t.elem.kind == textKind:
		return false
	}
	for i := range n.Kids {
		kid := &n.Kids[i]
		inner, isListed := e.within(t, kid)
		if !isListed || inner.skips(t.of(kid), kid) {
			return true
		}
	}
	return false
}

// within returns the part of the list that is about one child of a value of type
// t, and whether the child is listed at all.
func (e *Evaluated) within(t *Type, kid *doc.Node) (inner *Evaluated, isListed bool) {
	kidType := t.of(kid)
	switch {
	case kidType == nil:
		return nil, false
	case e == nil || t.kind != objectKind:
		return e, true
	case kidType.ignored || kidType.descriptive:
		return nil, true
	}
	inner = e.fields[kid.Key]
	return inner, inner != nil
}

// eachSkipped visits what is not listed, with the type of what holds it.
func (e *Evaluated) eachSkipped(p Place, visit func(at Place, holder *Type)) {
	if !e.Skips(p.Value) {
		return
	}
	if p.typ.kind == enumKind {
		visit(p, p.typ)
		return
	}
	for _, item := range p.Items() {
		inner, isListed := e.within(p.typ, item.node)
		if !isListed {
			visit(p.entry(item), p.typ)
		} else if inner.Skips(item) {
			inner.eachSkipped(p.entry(item), visit)
		}
	}
}
