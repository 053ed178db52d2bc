package equivalence_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

var (
	allKinds   = equivalence.Kinds()
	allOptions = []gcpcanon.Option{
		gcpcanon.IgnoreDescriptions(), gcpcanon.IgnoreUnknownFields(),
		gcpcanon.ProjectNumbers(map[string]string{"example-app": "111", "example-vault": "222"}),
	}
)

func must[T any](value T, err error) T { return testutil.Must(value, err) }

// fataler is what *testing.T and *rapid.T share.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func forKinds(t *testing.T, kinds []equivalence.Kind, law func(*rapid.T, equivalence.Kind, []byte)) {
	t.Helper()
	for _, kind := range kinds {
		t.Run(kind.String(), func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) { law(t, kind, equivtest.Documents(kind).Draw(t, "doc")) })
		})
	}
}

func drawOptions(t *rapid.T) []gcpcanon.Option {
	return slices.DeleteFunc(slices.Clone(allOptions), func(gcpcanon.Option) bool { return !rapid.Bool().Draw(t, "option") })
}

// relative draws a document that may or may not be equal to doc.
func relative(t *rapid.T, kind equivalence.Kind, doc []byte) []byte {
	if rapid.IntRange(0, 5).Draw(t, "unrelated") == 5 {
		return equivtest.Documents(kind).Draw(t, "other")
	}
	for range rapid.IntRange(0, 3).Draw(t, "changes") {
		doc = equivtest.Changed(kind, doc).Draw(t, "changed")
	}
	return equivtest.Scrambled(kind, doc).Draw(t, "scrambled")
}

func TestLaw1EqualityIsAnEquivalence(t *testing.T) {
	forKinds(t, allKinds, func(t *rapid.T, kind equivalence.Kind, a []byte) {
		opts := drawOptions(t)
		b := relative(t, kind, a)
		docs := [][]byte{a, b, relative(t, kind, b)}
		var equal [3][3]bool
		for i, x := range docs {
			for j, y := range docs {
				equal[i][j] = must(kind.Equal(x, y, opts...))
			}
		}
		for i := range docs {
			for j := range docs {
				for k := range docs {
					if !equal[i][i] || equal[i][j] != equal[j][i] || equal[i][j] && equal[j][k] && !equal[i][k] {
						t.Fatalf("verdicts %v for %s", equal, docs)
					}
				}
			}
		}
		if must(kind.Equal(a, b)) && !equal[0][1] {
			t.Fatalf("an option made equal documents differ:\n%s\n%s", a, b)
		}
	})
}

func TestLaw2WhatIsSetAsideChangesNothing(t *testing.T) {
	forKinds(t, allKinds, func(t *rapid.T, kind equivalence.Kind, doc []byte) {
		scrambled := equivtest.Scrambled(kind, doc).Draw(t, "scrambled")
		equivtest.AssertEqual(t, kind, doc, scrambled)
		if a, b := must(kind.Canonical(doc)), must(kind.Canonical(scrambled)); !bytes.Equal(a, b) {
			t.Fatalf("canonical forms differ:\n%s\n%s", a, b)
		}
		shuffled := equivtest.Shuffled(kind, doc).Draw(t, "shuffled")
		if a, b := must(kind.Format(doc)), must(kind.Format(shuffled)); sortsWireForm(kind) && !bytes.Equal(a, b) {
			t.Fatalf("wire forms differ:\n%s\n%s", a, b)
		}
	})
}

func sortsWireForm(kind equivalence.Kind) bool {
	return !binder.Models(detect.Named(kind.String()))[0].Describe().Verbatim
}

// Package equivtest has the other half of this law, which changes every leaf of
// every shape in turn.
func TestLaw3AnythingElseMakesItDifferent(t *testing.T) {
	forKinds(t, allKinds, func(t *rapid.T, kind equivalence.Kind, doc []byte) {
		changed := equivtest.Scrambled(kind, equivtest.Changed(kind, doc).Draw(t, "changed")).Draw(t, "scrambled")
		if must(kind.Equal(doc, changed)) {
			t.Fatalf("called equal:\n%s\n%s", doc, changed)
		}
	})
}

func TestLaw4EqualDiffAndCanonicalAgree(t *testing.T) {
	forKinds(t, allKinds, func(t *rapid.T, kind equivalence.Kind, a []byte) {
		checkAgreement(t, kind, a, relative(t, kind, a), drawOptions(t))
	})
}

func checkAgreement(t fataler, kind equivalence.Kind, a, b []byte, opts []gcpcanon.Option) {
	t.Helper()
	equal, diff := must(kind.Equal(a, b, opts...)), must(kind.Diff(a, b, opts...))
	sameBytes := bytes.Equal(must(kind.Canonical(a, opts...)), must(kind.Canonical(b, opts...)))
	if equal != (len(diff) == 0) || equal != sameBytes {
		t.Fatalf("Equal %v, same canonical bytes %v, diff:\n%s\nof %s\nand %s", equal, sameBytes, diff, a, b)
	}
	var forward, backward []string
	for _, change := range diff {
		forward = append(forward, change.String())
		if strings.ContainsFunc(change.String(), unicode.IsControl) {
			t.Fatalf("a control character in %q", change)
		}
	}
	opposite := map[gcpcanon.Op]gcpcanon.Op{gcpcanon.Added: gcpcanon.Removed, gcpcanon.Removed: gcpcanon.Added, gcpcanon.Changed: gcpcanon.Changed}
	for _, c := range must(kind.Diff(b, a, opts...)) {
		backward = append(backward, gcpcanon.Change{Op: opposite[c.Op], Path: c.Path, Old: c.New, New: c.Old}.String())
	}
	slices.Sort(forward)
	slices.Sort(backward)
	if !slices.Equal(forward, backward) {
		t.Fatalf("swapping the sides does not reverse the diff:\n%s\n--\n%s", strings.Join(forward, "\n"), strings.Join(backward, "\n"))
	}
	if drift := must(kind.Drift(a, b, opts...)); equal && len(drift) > 0 {
		t.Fatalf("equal documents drift:\n%s\nof %s\nand %s", drift, a, b)
	}
	must(json.Marshal(diff))
}

func TestLaw5BothFormsRoundTrip(t *testing.T) {
	forKinds(t, allKinds, func(t *rapid.T, kind equivalence.Kind, doc []byte) {
		checkRoundTrip(t, kind, relative(t, kind, doc), drawOptions(t))
	})
}

func checkRoundTrip(t fataler, kind equivalence.Kind, doc []byte, opts []gcpcanon.Option) {
	t.Helper()
	canonical := func(doc []byte) ([]byte, error) { return kind.Canonical(doc, opts...) }
	for name, form := range map[string]func([]byte) ([]byte, error){"wire": kind.Format, "canonical": canonical} {
		once, err := form(doc)
		if errors.Is(err, gcpcanon.ErrHiddenCondition) && name == "wire" {
			continue
		}
		twice, againErr := form(once)
		if err != nil || againErr != nil || !json.Valid(once) || !bytes.Equal(once, twice) {
			t.Fatalf("the %s form of %s is not idempotent (%v, %v):\n%s\n%s", name, doc, err, againErr, once, twice)
		}
		if diff := must(kind.Diff(doc, once, opts...)); len(diff) > 0 {
			t.Fatalf("the %s form of %s differs from it:\n%s", name, doc, diff)
		}
	}
}

// Each model's own tests hold the rest of law 6: that its edits are idempotent.
func TestLaw6NoCallChangesItsInputs(t *testing.T) {
	forKinds(t, allKinds, func(t *rapid.T, kind equivalence.Kind, a []byte) {
		b := relative(t, kind, a)
		wasA, wasB := string(a), string(b)
		must(kind.Equal(a, b, allOptions...))
		must(kind.Drift(a, b, allOptions...))
		clear(must(kind.Canonical(a)))
		clear(must(kind.Format(a)))
		must(kind.Check(a))
		clear(must(kind.Align(a, b)))
		if string(a) != wasA || string(b) != wasB {
			t.Fatalf("an input changed")
		}
	})
}

// Whether an unknown field grants or restricts is unknown too, so it is a doubt both
// when it comes and when it goes.
func TestAChangeInAnUnknownFieldIsNeverSafe(t *testing.T) {
	for _, kind := range allKinds {
		plain := equivtest.Documents(kind).Example(1)
		extended := bytes.Replace(plain, []byte("{"), []byte(`{"newerField":1,`), 1)
		if kind == equivalence.Dataset { // Only the entries of its list count, and the rest is other settings.
			extended = bytes.Replace(plain, []byte(`"access":[`), []byte(`"access":[{"newerField":1},`), 1)
		}
		for _, pair := range [][2][]byte{{plain, extended}, {extended, plain}} {
			access, err := kind.CompareAccess(pair[0], pair[1])
			if !errors.Is(err, errors.ErrUnsupported) && must(access, err).IsSafe() {
				t.Errorf("from %s\nto %s\nis safe", pair[0], pair[1])
			}
		}
	}
}

// A comparison of policies skips the bindings that both sides write alike, yet one of
// those may be the twin of a binding that only one side has.
func TestABindingThatBothSidesShareStillAbsorbsItsRespelledTwin(t *testing.T) {
	binding := func(title, expression, member string) string {
		return fmt.Sprintf(`{"role":"r","members":[%q],"condition":{"title":%q,"expression":%q}}`, member, title, expression)
	}
	shared := binding("t", "a && b", "user:a@x.com")
	alone := []byte(`{"bindings":[` + shared + `]}`)
	for _, twin := range []string{binding("t", "b&&a", "user:a@x.com"), binding("t", "a && b", "user:A@x.com"), binding("other", "b&&a", "user:a@x.com")} {
		both := []byte(`{"bindings":[` + shared + "," + twin + `]}`)
		checkAgreement(t, equivalence.IAMPolicy, alone, both, nil)
		checkAgreement(t, equivalence.IAMPolicy, alone, both, allOptions)
	}
}

func TestGeneratedDocumentsAreValid(t *testing.T) {
	forKinds(t, allKinds, func(t *rapid.T, kind equivalence.Kind, doc []byte) {
		if findings := must(kind.Check(doc)); len(findings) > 0 && findings[0].Severity == gcpcanon.SeverityError {
			t.Fatalf("%s in %s", findings[0], doc)
		}
		if detected := must(equivalence.Detect(doc)); detected != kind {
			t.Fatalf("detected %s in %s", detected, doc)
		}
	})
}

func TestAlignIsEqualToLiveAndStable(t *testing.T) {
	forKinds(t, allKinds, func(t *rapid.T, kind equivalence.Kind, doc []byte) {
		checkAlign(t, kind, equivtest.Scrambled(kind, doc).Draw(t, "prior"), relative(t, kind, doc))
	})
}

func checkAlign(t fataler, kind equivalence.Kind, prior, live []byte) {
	t.Helper()
	aligned, err := kind.Align(prior, live)
	if errors.Is(err, gcpcanon.ErrHiddenCondition) {
		return
	}
	if diff, diffErr := kind.Diff(aligned, live); err != nil || diffErr != nil || len(diff) > 0 {
		t.Fatalf("aligning %s\nwith %s\ngave %s (%v, %v):\n%s", prior, live, aligned, err, diffErr, diff)
	}
	if must(kind.Equal(prior, live)) != bytes.Equal(aligned, prior) {
		t.Fatalf("prior must come back exactly if nothing changed:\n%s\n%s", prior, aligned)
	}
}
