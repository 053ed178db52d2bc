package doc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func describeDocument(d doc.Document) string {
	return fmt.Sprintf("line %d, YAML %t: %s", d.Root.Line, d.IsYAML, d.Root.JSON())
}

// byStream and byPieces return each document of a text, and then its error.
func byStream(text string) (read []string) {
	for d, err := range doc.Stream(strings.NewReader(text)) {
		if err != nil {
			return append(read, err.Error())
		}
		read = append(read, describeDocument(d))
	}
	return read
}

func byPieces(text string) (read []string, pieces int) {
	for piece, err := range doc.Pieces(strings.NewReader(text)) {
		pieces++
		if err == nil {
			err = piece.Each(func(d doc.Document) error {
				read = append(read, describeDocument(d))
				return nil
			})
		}
		if err != nil {
			return append(read, err.Error()), pieces
		}
	}
	return read, pieces
}

func TestPiecesGiveWhatTheStreamGives(t *testing.T) {
	padding := strings.Repeat("x", 1000)
	repeat := func(format, separator string) string {
		parts := make([]string, 400)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, i, strings.Repeat("1,", i%40), padding)
		}
		return strings.Join(parts, separator)
	}
	lines := repeat(`{"a":%d,"b":[%s{}],"c":"}\n{%s"}`, "\n")
	for name, text := range map[string]string{
		"lines":               lines,
		"Windows lines":       "\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n\r\n"),
		"braces in column 1":  repeat("{\n\"a\":%d,\"b\":[%s\n{},\n{}\n],\"c\":\"%s\"\n}", "\n"),
		"list":                "[" + repeat(`{"a":%d,"b":[%s2],"c":"%s"}`, ",\n") + "]",
		"YAML":                "---\n" + repeat("a: %d\nb: [%s2]\nc: %s\n", "---\n"),
		"last line cut short": lines + "\n" + `{"a":{}`,
		"text after the end":  lines + "\nDone.",
		"list cut short":      "[" + repeat(`{"a":%d,"b":[%s2],"c":"%s"}`, ",\n"),
	} {
		got, pieces := byPieces(text)
		testutil.Equal(t, got, byStream(text))
		if len(got) < 400 || pieces < 3 {
			t.Errorf("%s gave %d documents in %d pieces", name, len(got), pieces)
		}
	}
}

func TestALineCutShortIsBlamed(t *testing.T) {
	for _, cut := range []string{`{"a":{}`, `{"a":[{},`, `{"a":"b`, `{"a":`} {
		read, _ := byPieces("{}\n" + cut + "\n{}\n{}\n")
		if last := read[len(read)-1]; !strings.HasPrefix(last, "line 2: ") {
			t.Errorf("for %s the error is %q", cut, last)
		}
	}
}
