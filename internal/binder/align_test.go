package binder_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	priorJSON   = `{"tags":["c","a"],"owner_name":"ana"}`
	sameJSON    = `{"ownerName":"ana","tags":["a","c"]}`
	changedJSON = `{"ownerName":"ana","tags":["a","b","c"]}`
	alignedJSON = `{"tags":["c","a","b"],"owner_name":"ana"}`
	wrongType   = "line 1: tags: wrong type: want a list, got "
)

// outcome returns a tree's JSON, which is "" for nil, and then the error.
func outcome(tree *doc.Node, err error) string {
	if err != nil {
		return string(tree.JSON()) + err.Error()
	}
	return string(tree.JSON())
}

// Binding sorts and respells a tree in place, so the prior must be bound from a copy.
func TestAlignSeesThePriorAsItIsWritten(t *testing.T) {
	prior := []byte("tags: [c, a] # mine\nowner_name: ana\n")
	testutil.Equal(t, testutil.Must(notes.ReadPrior(prior)).Model.String(), sameJSON)
	testutil.Equal(t, string(testutil.Must(notes.AlignText(noteOf(changedJSON), prior))), alignedJSON)
	testutil.Equal(t, string(testutil.Must(notes.AlignText(noteOf(`{}`), prior))), `{}`)
	unchanged := testutil.Must(notes.AlignText(noteOf(sameJSON), prior))
	testutil.Equal(t, unchanged, prior)
	clear(unchanged)
	testutil.Equal(t, prior[0], 't')
}

func TestAlignFailsIfAnyStepDoes(t *testing.T) {
	live := noteOf(sameJSON)
	testutil.Fails(t, testutil.ErrorOf(notes.AlignText(live, []byte("{"))), gcpcanon.ErrSyntax)

	refused := errors.New("refused")
	cannotBind, cannotAlign := notes, notes
	cannotBind.Bind = func(doc.File) (note, error) { return note{}, refused }
	cannotAlign.Align = func(note, doc.File) (*doc.Node, error) { return nil, refused }
	for _, b := range []binder.Binder[note]{cannotBind, cannotAlign} {
		testutil.Fails(t, testutil.ErrorOf(b.AlignText(live, []byte(priorJSON))), refused)
		testutil.Equal(t, outcome(b.AlignTrees(fileOf(priorJSON), fileOf(sameJSON))), "refused")
	}
}

func TestAlignTreesNeedsBothTheModelAndTheShapeToTakeADocument(t *testing.T) {
	picky := notes
	picky.Bind = func(file doc.File) (note, error) {
		if file.Roots[0].Get("owner_name") != nil {
			return note{}, errors.New("refused")
		}
		return notes.Bind(file)
	}
	testutil.Equal(t, outcome(picky.AlignTrees(fileOf(priorJSON), fileOf(sameJSON))), "refused")

	lenient := binder.Binder[note]{Models: notes.Models, Bind: func(doc.File) (note, error) { return note{}, nil }}
	testutil.Equal(t, outcome(lenient.AlignTrees(fileOf(priorJSON), fileOf(`{"tags":1}`))), wrongType+"1")
}

// A looseNote is a model whose equality sets aside more than its table does: it ignores case.
type looseNote struct{ text string }

func (n looseNote) Equal(other looseNote) bool { return strings.EqualFold(n.text, other.text) }

func bindLoose(file doc.File) (looseNote, error) {
	n, err := notes.Bind(file)
	if err != nil {
		return looseNote{}, err
	}
	return looseNote{n.String()}, nil
}

func TestAlignTreesServesWholeDocumentsAndParts(t *testing.T) {
	const shouted = `{"ownerName":"ANA","tags":["a","c"]}`
	parts := notes
	parts.Align = nil
	looseParts := binder.Binder[looseNote]{Models: notes.Models, Bind: bindLoose}
	for name, c := range map[string]struct {
		align       func(prior, live doc.File) (*doc.Node, error)
		wantShouted string
	}{
		"a document":           {notes.AlignTrees, `{"tags":["c","a"],"owner_name":"ANA"}`},
		"a part":               {parts.AlignTrees, `{"tags":["c","a"],"owner_name":"ANA"}`},
		"a part with an Equal": {looseParts.AlignTrees, priorJSON},
	} {
		t.Run(name, func(t *testing.T) {
			for live, want := range map[string]string{sameJSON: priorJSON, changedJSON: alignedJSON, shouted: c.wantShouted, `{"tags":1}`: wrongType + "1"} {
				prior := fileOf(priorJSON)
				testutil.Equal(t, outcome(c.align(prior, fileOf(live))), want)
				testutil.Equal(t, prior, fileOf(priorJSON))
			}
			testutil.Equal(t, outcome(c.align(fileOf(`{"tags":2}`), fileOf(sameJSON))), wrongType+"2")
		})
	}
}

func TestAlignByMeaningKeepsOnlyWhatReadsBackAsLive(t *testing.T) {
	// versioned reads a document in snake_case as another version of the API.
	versioned := func(file doc.File) (looseNote, error) {
		isOld := file.Roots[0].Get("owner_name") != nil
		n, err := bindLoose(file)
		if isOld {
			n.text += " in the old version"
		}
		return n, err
	}
	// strict refuses a document in snake_case that has three tags.
	strict := func(file doc.File) (looseNote, error) {
		isRefused := file.Roots[0].Get("owner_name") != nil && len(file.Roots[0].Items("tags")) == 3
		n, err := bindLoose(file)
		if isRefused {
			return n, errors.New("refused")
		}
		return n, err
	}
	anyShape := func(doc.File) (looseNote, error) { return looseNote{}, nil }
	for _, c := range []struct {
		name              string
		bind              func(doc.File) (looseNote, error)
		prior, live, want string
	}{
		{"equal only by meaning", bindLoose, priorJSON, `{"ownerName":"ANA","tags":["a","c"]}`, ""},
		{"changed", bindLoose, priorJSON, changedJSON, alignedJSON},
		{"a prior that is refused", bindLoose, `{"tags":1}`, changedJSON, wrongType + "1"},
		{"a prior of another shape", anyShape, `{"tags":1}`, changedJSON, changedJSON},
		{"different only by meaning", versioned, priorJSON, sameJSON, sameJSON},
		{"a result that reads as another version", versioned, priorJSON, changedJSON, changedJSON},
		{"a result that is refused", strict, priorJSON, changedJSON, changedJSON},
	} {
		t.Run(c.name, func(t *testing.T) {
			value := noteModel.View(noteOf(c.live).tree)
			got := outcome(binder.AlignByMeaning(looseNote{c.live}, fileOf(c.prior), c.bind, noteModel, value, []byte(c.live)))
			testutil.Equal(t, got, c.want)
		})
	}
	value := noteModel.View(noteOf(sameJSON).tree)
	_, err := binder.AlignByMeaning(looseNote{sameJSON}, fileOf(priorJSON), versioned, noteModel, value, []byte("{"))
	testutil.Fails(t, err, gcpcanon.ErrSyntax)
}
