package estate

import (
	"fmt"
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/binder"
)

// A Document is a model of the type M, and where it comes from.
type Document[M fmt.Stringer] struct {
	// Origin is shown beside what the document causes. In a plan it is the address of a
	// Terraform resource, and in an export the name of a deny policy. It may be empty.
	Origin string
	model  *M
	text   string
}

// Built returns the document that holds a model.
func Built[M fmt.Stringer](origin string, model M) Document[M] {
	return Document[M]{Origin: origin, model: &model}
}

// Stored returns the document that holds a model as JSON, which takes a fraction of
// the memory. The JSON must be known to parse.
func Stored[M fmt.Stringer](origin, text string) Document[M] {
	return Document[M]{Origin: origin, text: text}
}

// Model returns the model. It parses a stored one each time.
func (d Document[M]) Model() M {
	if d.model != nil {
		return *d.model
	}
	model, err := binder.For[M]().Parse([]byte(d.text))
	if err != nil {
		panic("gcpcanon: a stored document does not parse: " + err.Error())
	}
	return model
}

// Text returns the model as JSON.
func (d Document[M]) Text() string {
	if d.model != nil {
		return (*d.model).String()
	}
	return d.text
}

// writtenAlike reports whether two lists hold the same documents in the same order
// and spelling, in which case there is nothing to judge.
func writtenAlike[M fmt.Stringer](a, b []Document[M]) bool {
	return slices.EqualFunc(a, b, func(a, b Document[M]) bool {
		return a.model != nil && a.model == b.model || a.Text() == b.Text()
	})
}
