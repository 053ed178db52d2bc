package binder_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// A note is the smallest model there can be.
type note struct{ tree schema.Tree }

func (n note) String() string { return string(noteModel.View(n.tree).JSON()) }

var (
	noteModel = &schema.Model{
		Kind: &detect.Kind{Noun: "a note"},
		Type: schema.Object(schema.Fields{"ownerName": schema.Text, "tags": schema.Texts}).
			Ruled([]schema.Rule{{Fields: "tags", Is: schema.Set(), Why: "They have no order."}}),
	}
	notes = binder.Register(binder.Binder[note]{
		Kind:   noteModel.Kind,
		Models: func() []*schema.Model { return []*schema.Model{noteModel} },
		Bind: func(file doc.File) (note, error) {
			value, err := noteModel.BindOne(file)
			return note{value.Tree()}, err
		},
		Align: func(live note, prior doc.File) (*doc.Node, error) {
			return noteModel.Align(noteModel.View(live.tree), prior)
		},
	})
)

func TestABinderIsFoundByItsModelAndItsKind(t *testing.T) {
	testutil.Equal(t, testutil.Must(binder.For[note]().Parse([]byte("tags: [b, a]"))).String(), `{"tags":["a","b"]}`)
	testutil.Equal(t, binder.ModelOf(noteModel.Kind, new(doc.Node)) == noteModel, true)
	testutil.Panics(t, "no binder", func() { binder.For[string]() })
}

func TestUnmarshalChangesTheModelOnlyForADocument(t *testing.T) {
	var n note
	testutil.Equal(t, notes.Unmarshal(&n, []byte(`{"tags":["a"]}`)), nil)
	testutil.Equal(t, notes.Unmarshal(&n, []byte(`null`)), nil)
	testutil.Fails(t, notes.Unmarshal(&n, []byte(`{"tags":1}`)), gcpcanon.ErrWrongType)
	testutil.Equal(t, n.String(), `{"tags":["a"]}`)
}

// Binding sorts and respells a tree in place, so the prior must be bound from a copy.
func TestAlignSeesThePriorAsItIsWritten(t *testing.T) {
	prior := []byte("tags: [c, a] # mine\nowner_name: ana\n")
	align := func(live string) []byte {
		return testutil.Must(notes.AlignText(testutil.Must(notes.Parse([]byte(live))), prior))
	}
	testutil.Equal(t, string(align(`{"ownerName":"ana","tags":["a","b","c"]}`)), `{"tags":["c","a","b"],"owner_name":"ana"}`)
	unchanged := align(`{"ownerName":"ana","tags":["a","c"]}`)
	testutil.Equal(t, unchanged, prior)
	clear(unchanged)
	testutil.Equal(t, prior[0], 't')
}
