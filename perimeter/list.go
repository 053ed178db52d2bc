package perimeter

import (
	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A List is several perimeters, told apart by name, in any order. A List of
// one behaves exactly as that perimeter does.
type List []Perimeter

// ParseList reads one perimeter or several: a JSON or YAML list, the YAML
// documents that gcloud prints, a list response, or assets one to a line. Two
// with one name are an error. Its error is a [*gcpcanon.ParseError].
func ParseList(data []byte) (List, error) {
	roots, err := model.ParseAll(data)
	if err != nil {
		return nil, err
	}
	list, seen := make(List, len(roots)), map[string]bool{}
	for i, root := range roots {
		list[i] = Perimeter{root}
		if seen[list[i].Name()] {
			return nil, doc.WithinEntry(i, &gcpcanon.ParseError{Cause: gcpcanon.ErrDuplicateKey, Path: "name",
				Detail: "a second perimeter is named " + doc.Quote(list[i].Name()) + "; keep one"})
		}
		seen[list[i].Name()] = true
	}
	return list, nil
}

func (l List) node() *doc.Node {
	roots := make([]doc.Node, len(l))
	for i, p := range l {
		roots[i] = p.root
	}
	sorted := listType.Sorted(roots)
	return &sorted
}

func listJSON(list *doc.Node) []byte {
	if len(list.Kids) == 1 {
		return model.JSON(&list.Kids[0])
	}
	return model.ListJSON(list.Kids)
}

// Equal reports whether both hold equal perimeters.
func (l List) Equal(other List) bool { return l.EqualWith(other) }

// EqualWith is [List.Equal] under options.
func (l List) EqualWith(other List, opts ...gcpcanon.Option) bool {
	if len(l) == 1 && len(other) == 1 {
		return l[0].EqualWith(other[0], opts...)
	}
	return listType.Equal(l.node(), other.node(), opts)
}

// Diff returns the changes from l to new.
func (l List) Diff(new List, opts ...gcpcanon.Option) gcpcanon.Diff {
	if len(l) == 1 && len(new) == 1 {
		return l[0].Diff(new[0], opts...)
	}
	return listType.Changes("", l.node(), new.node(), opts)
}

// Drift returns the changes from the desired perimeters l to live.
func (l List) Drift(live List, opts ...gcpcanon.Option) gcpcanon.Diff {
	if len(l) == 1 && len(live) == 1 {
		return l[0].Drift(live[0], opts...)
	}
	return l.Diff(live, opts...)
}

// Canonical returns the comparison key.
func (l List) Canonical(opts ...gcpcanon.Option) []byte {
	return listJSON(listType.Canonical(l.node(), option.Apply(opts)))
}

// Format returns the wire form, sorted by name and indented.
func (l List) Format() ([]byte, error) { return doc.Indent(listJSON(l.node())), nil }

// UnmarshalJSON is [ParseList]. JSON null changes nothing.
func (l *List) UnmarshalJSON(data []byte) error { return schema.Unmarshal(l, data, ParseList) }

// Check returns the problems of every perimeter, errors first.
func (l List) Check() []gcpcanon.Finding {
	var report schema.Report
	for _, p := range l {
		p.check(&report, l.pathOf(p))
	}
	return report.Findings()
}

func (l List) pathOf(p Perimeter) string {
	if len(l) == 1 {
		return ""
	}
	return doc.Entry("", doc.Quote(p.Name()))
}

// Align is [Perimeter.Align] for a list.
func (l List) Align(prior []byte) ([]byte, error) {
	priors, err := ParseList(prior)
	if err != nil {
		return nil, err
	}
	if len(priors) == 1 && len(l) == 1 {
		return l[0].Align(prior)
	}
	return model.Align(listType, prior, l.node())
}
