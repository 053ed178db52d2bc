package equivalence_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// Long documents are parsed side by side, and short ones in turn.
func TestEqualAnswersAlikeForLongDocuments(t *testing.T) {
	const ana, ben, broken = `{"bindings":[{"role":"r","members":["user:ana@example.com"]}]}`, `{"bindings":[{"role":"r","members":["user:ben@example.com"]}]}`, `{"bindings":1}`
	for _, c := range []struct {
		a, b   string
		equal  bool
		blamed int
	}{{ana, ana, true, 0}, {ana, ben, false, 0}, {broken, ana, false, 1}, {ana, broken, false, 2}, {broken, broken, false, 1}} {
		for _, padding := range []string{"", strings.Repeat(" ", 100<<10)} {
			equal, err := equivalence.IAMPolicy.Equal([]byte(c.a+padding), []byte(c.b+padding))
			blamed := 0
			if parseErr, ok := errors.AsType[*gcpcanon.ParseError](err); ok {
				blamed = parseErr.Document
			}
			testutil.Equal(t, equal, c.equal)
			testutil.Equal(t, blamed, c.blamed)
		}
	}
}
