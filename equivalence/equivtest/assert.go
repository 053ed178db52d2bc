// Package equivtest helps tests that handle Google Cloud documents.
//
// [Equate] makes go-cmp compare Google's own structs by meaning. [AssertEqual]
// and its siblings print the library's diff. [Documents] and the typed
// generators feed rapid, and [Scrambled] and [Changed] turn a document into one
// that must be equal to it, or must not.
package equivtest

import (
	"cmp"
	"encoding/json"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

// T is the part of testing.TB that the assertions use. *rapid.T has it too.
type T interface {
	Helper()
	Errorf(format string, args ...any)
}

// AssertEqual fails the test, with a diff from want to got, unless they mean the
// same. Each may be a document as []byte or string, a model, or one of Google's
// structs. It reports whether the assertion held.
func AssertEqual(t T, kind equivalence.Kind, want, got any, opts ...gcpcanon.Option) bool {
	t.Helper()
	diff, ok := compare(t, kind.Diff, want, got, opts)
	if len(diff) > 0 {
		t.Errorf("%s documents differ (-want +got):\n%s", kind, diff)
	}
	return ok && len(diff) == 0
}

// AssertDifferent fails the test if a and b mean the same. It takes the same
// types as [AssertEqual].
func AssertDifferent(t T, kind equivalence.Kind, a, b any, opts ...gcpcanon.Option) bool {
	t.Helper()
	diff, ok := compare(t, kind.Diff, a, b, opts)
	if ok && len(diff) == 0 {
		t.Errorf("%s documents are equal, want them different", kind)
	}
	return len(diff) > 0
}

// AssertNoDrift fails the test, with the drift, unless live is what the server
// might make of desired. It takes the same types as [AssertEqual].
func AssertNoDrift(t T, kind equivalence.Kind, desired, live any, opts ...gcpcanon.Option) bool {
	t.Helper()
	drift, ok := compare(t, kind.Drift, desired, live, opts)
	if len(drift) > 0 {
		t.Errorf("%s document has drifted (-desired +live):\n%s", kind, drift)
	}
	return ok && len(drift) == 0
}

func compare(t T, diff func(a, b []byte, opts ...gcpcanon.Option) (gcpcanon.Diff, error), a, b any, opts []gcpcanon.Option) (gcpcanon.Diff, bool) {
	t.Helper()
	first, firstErr := documentOf(a)
	second, secondErr := documentOf(b)
	changes, err := diff(first, second, opts...)
	err = cmp.Or(firstErr, secondErr, err)
	if err != nil {
		t.Errorf("cannot compare: %v", err)
		return nil, false
	}
	return changes, true
}

func documentOf(value any) ([]byte, error) {
	switch value := value.(type) {
	case []byte:
		return value, nil
	case json.RawMessage:
		return value, nil
	case string:
		return []byte(value), nil
	case iampolicy.Policy:
		return []byte(value.String()), nil // it has no wire form if its conditions are hidden
	}
	return encodeStruct(value)
}
