package doc_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// A quote or a backslash in a string must not hide what follows from the estimate of the size.
func TestIndentLeavesCompactWhatWouldBeTooLargeToReadBack(t *testing.T) {
	const depth = 50
	entries := strings.Repeat(",1", gcpcanon.MaxDocumentSize/(2*depth))
	for _, first := range []string{`"a"`, `"\""`, `"\\"`, `"]]]"`} {
		compact := strings.Repeat("[", depth) + first + entries + strings.Repeat("]", depth)
		t.Run(first, func(t *testing.T) {
			testutil.Equal(t, len(doc.Indent([]byte(compact))), len(compact))
		})
	}
}
