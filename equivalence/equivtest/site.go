package equivtest

import (
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A site is an object or map in a document, with what the rules say about it. Every
// transform works on sites, so none needs to know the fields of any kind.
type site struct {
	path  string // It is dotted, steps through lists, and is empty for a whole document.
	shape *schema.Type
	value object
	// mayHaveTwin says that the site is inside one of several entries of a set. A
	// change that brings in no new text could then turn that entry into a copy of
	// another, and leave the meaning of the set as it was.
	mayHaveTwin bool
}

func marksOf(kind equivalence.Kind) *detect.Kind {
	marks := detect.Named(kind.String())
	if marks == nil {
		panic("equivtest: " + kind.String() + " is no kind of document")
	}
	return marks
}

// shapeOf returns the shape of one document of a kind.
func shapeOf(kind equivalence.Kind, root object) *schema.Type {
	if models := binder.Models(marksOf(kind)); len(models) == 1 {
		return models[0].Type
	}
	raw := doc.From(root)
	model := binder.ModelOf(marksOf(kind), &raw)
	if model == nil {
		panic("equivtest: the document is not " + marksOf(kind).Noun)
	}
	return model.Type
}

// sitesOf returns the sites that count in a document or a list of documents, each
// before those inside it. It leaves out what is ignored or unknown.
func sitesOf(kind equivalence.Kind, root any) []site {
	documents, isList := root.([]any)
	if !isList {
		documents = []any{root}
	}
	var sites []site
	for _, document := range documents {
		if value, isObject := document.(object); isObject {
			sites = site{shape: shapeOf(kind, value), value: value, mayHaveTwin: len(documents) > 1}.collect(sites)
		}
	}
	return sites
}

func (s site) collect(sites []site) []site {
	sites = append(sites, s)
	for _, name := range s.shape.FieldNames() {
		if s.value[name] == nil {
			continue
		}
		shape := s.shape.At(name)
		rules := shape.Describe()
		entries, isList := s.value[name].([]any)
		if isList {
			shape = shape.Elem()
		} else {
			entries = []any{s.value[name]}
		}
		if rules.Ignored || shape == nil || shape.Describe().Kind == "any" {
			continue
		}
		for _, entry := range entries {
			value, isObject := entry.(object)
			// A binding, or any entry that is joined over an inner set, has no effect
			// while that set is empty. A change inside it would therefore not count.
			if isObject && (rules.Joined == "" || len(listAt(value, rules.Joined)) > 0) {
				sites = site{s.pathTo(name), shape, value, s.mayHaveTwin || rules.Set && len(entries) > 1}.collect(sites)
			}
		}
	}
	return sites
}

func (s site) pathTo(name string) string { return strings.TrimPrefix(s.path+"."+name, ".") }

// field returns the name of the field that holds the site or its list.
func (s site) field() string { return s.path[strings.LastIndex(s.path, ".")+1:] }

func (s site) isMap() bool { return s.shape.Describe().Kind == "map" }

// fields returns the names that a transform may touch: those of the shape, and
// in a map the keys that it has. The fields that identify the kind of document
// are not among them, since a change there makes a document of another kind.
func (s site) fields() []string {
	names := s.shape.FieldNames()
	if s.isMap() {
		names = append(names, slices.Collect(maps.Keys(s.value))...)
		slices.Sort(names)
		return slices.Compact(names)
	}
	return slices.DeleteFunc(names, func(name string) bool { return s.path == "" && isMark(name) })
}

func isMark(name string) bool { return name == "kind" || name == "apiVersion" || name == "@type" }

func textAt(value any, key string) string {
	holder, _ := value.(object)
	text, _ := holder[key].(string)
	return text
}

func listAt(value any, key string) []any {
	holder, _ := value.(object)
	list, _ := holder[key].([]any)
	return list
}
