package equivalence_test

import (
	"errors"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
)

// FuzzDocuments holds the laws on whatever the reader accepts, and its promises
// on whatever it refuses.
func FuzzDocuments(f *testing.F) {
	for i, file := range glob(f, "testdata", "cases", "*", "*.json") {
		s := readSample(file)
		if s.B == nil {
			s.B = s.A
		}
		if i%3 == 0 && s.B[0] == '{' {
			s.B = asYAML(s.B)
		}
		f.Add(uint8(must(equivalence.ParseKind(s.Kind))-1), []byte(s.A), []byte(s.B), i%4 == 0)
	}
	f.Fuzz(func(t *testing.T, kindIndex uint8, a, b []byte, withOptions bool) {
		kind := allKinds[int(kindIndex)%len(allKinds)]
		var opts []gcpcanon.Option
		if withOptions {
			opts = allOptions
		}
		for _, doc := range [][]byte{a, b} {
			if findings, err := kind.Check(doc); err != nil {
				if _, typed := errors.AsType[*gcpcanon.ParseError](err); !typed || findings != nil {
					t.Fatalf("an untyped or partial refusal: %v", err)
				}
				return
			}
			checkRoundTrip(t, kind, doc, opts)
		}
		checkAgreement(t, kind, a, b, opts)
		checkAlign(t, kind, a, b)
		if access, err := kind.CompareAccess(a, b, opts...); err == nil && must(kind.Equal(a, b, opts...)) && access.Relation() != gcpcanon.Same {
			t.Fatalf("equal documents are %s", access)
		}
	})
}
