package iampolicy_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// A slip in any of these would let two different documents read as one.
func TestRareYAMLKeepsItsMeaning(t *testing.T) {
	for text, want := range map[string]string{
		"{etag: &name future, *name : 1}":              `{"etag":"future","future":1}`,
		"{etag: e, future: [.inf, -.inf]}":             `{"etag":"e","future":[".inf","-.inf"]}`,
		"{etag: e, future: [.123456789012, +1.0e300]}": `{"etag":"e","future":[0.123456789012,1e+300]}`,
		"{etag: e, future: [0x10, 1_0, +1]}":           `{"etag":"e","future":[16,10,1]}`,
	} {
		testutil.Equal(t, parse(text), parse(want))
		testutil.Equal(t, wire(parse(text)), wire(parse(want)))
	}
	testutil.Fails(t, testutil.ErrorOf(iampolicy.Parse([]byte("{etag: e, <<: bindings}"))), gcpcanon.ErrWrongType)
	testutil.Fails(t, testutil.ErrorOf(iampolicy.Parse([]byte("{etag: e, !Ref bindings: []}"))), gcpcanon.ErrSyntax)
}
