package doc_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

type device struct {
	Name   string   `json:"name"`
	Levels []string `json:"levels,omitempty"`
	Locked bool     `json:"locked,omitzero"`
}

func TestATreeFromAStructHasNoLines(t *testing.T) {
	got := doc.From(device{Name: "a\nb", Levels: []string{"c"}})
	testutil.Equal(t, got, doc.ObjectOf(doc.Text("a\nb").As("name"), doc.TextList([]string{"c"}).As("levels")))
	testutil.Equal(t, doc.From(1), doc.Int(1))
}

func TestAStructTakesNumbersAsTextAndLeavesTheTreeAlone(t *testing.T) {
	const text = `{"name":"a","levels":["HIGH",7],"locked":true,"unknown":true}`
	root := readOne(text)
	testutil.Equal(t, doc.Into[device](root), device{Name: "a", Levels: []string{"HIGH", "7"}, Locked: true})
	testutil.Equal(t, string(root.JSON()), text)
	testutil.Equal(t, doc.Into[device](nil), device{})
}

func TestAStructThatDoesNotFitIsAProgrammersError(t *testing.T) {
	testutil.Panics(t, "gcpcanon: chan int is no plain struct: ", func() { doc.From(make(chan int)) })
	testutil.Panics(t, "gcpcanon: doc_test.device does not match its schema: ", func() { doc.Into[device](readOne(`{"name":[]}`)) })
	var deep []any
	for range 200 {
		deep = []any{deep}
	}
	testutil.Panics(t, "gcpcanon: the JSON of []interface {} does not read back: ", func() { doc.From(deep) })
}
