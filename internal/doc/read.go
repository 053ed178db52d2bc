package doc

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gcpcanon/gcpcanon"
)

// A Source is the text that nodes were read from. It turns their positions
// into line numbers. The zero Source serves nodes that were built in Go.
type Source struct {
	text string
	// IsYAML says that the text was read as YAML, so a position is a line.
	// In JSON it is a byte offset, which costs nothing to record.
	IsYAML bool
}

// Read returns every document in data: at least one, and none of them null.
func Read(data []byte) ([]Node, Source, error) {
	if len(data) > gcpcanon.MaxDocumentSize {
		return nil, Source{}, errTooLarge()
	}
	text, _, err := transform.String(xunicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return nil, Source{}, &gcpcanon.ParseError{Cause: gcpcanon.ErrSyntax, Detail: err.Error()}
	}
	src := Source{text: text, IsYAML: !looksLikeJSON(text)}
	if message, failed := strings.CutPrefix(text, "ERROR: "); failed { // as gcloud prints it
		return nil, src, src.APIError(&Node{Pos: 1}, strings.TrimSpace(message))
	}
	read := readJSON
	if src.IsYAML {
		read = readYAML
	}
	docs, err := read(src)
	if err != nil {
		return nil, src, err
	}
	if len(docs) == 0 {
		return nil, src, &gcpcanon.ParseError{Cause: gcpcanon.ErrEmpty,
			Detail: "it holds no value; check that the command which wrote it succeeded"}
	}
	return docs, src, nil
}

// looksLikeJSON picks the one syntax that text is read in. Broken JSON is not
// retried as YAML, which would take a stray comment for part of a key.
func looksLikeJSON(text string) bool {
	const space = " \t\r\n"
	text = strings.TrimLeft(text, space)
	if strings.HasPrefix(text, "/") {
		return true
	}
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return false
	}
	// YAML's flow style opens as JSON does, but goes on with an unquoted key.
	inner := strings.TrimLeft(text, "{["+space)
	if inner == "" {
		return true
	}
	letter := inner[0] | 0x20
	return (letter < 'a' || letter > 'z') && inner[0] != '\'' && inner[0] != '#'
}

// Errorf returns the error for a fault at node n. Its path starts empty; each
// caller on the way up extends it with Within or WithinEntry.
func (s Source) Errorf(n *Node, cause error, format string, args ...any) error {
	return &gcpcanon.ParseError{Cause: cause, Line: s.line(int(n.Pos)), Detail: fmt.Sprintf(format, args...)}
}

// APIError returns the error for a document that is the report of a failed call.
func (s Source) APIError(n *Node, message string) error {
	return s.Errorf(n, gcpcanon.ErrAPIError, "the call failed with %s; fetch the document again", Quote(message))
}

func (s Source) line(pos int) int {
	if s.IsYAML || s.text == "" {
		return pos
	}
	return 1 + strings.Count(s.text[:min(pos, len(s.text))], "\n")
}

// syntaxError words a parser's complaint, with the likely mend where the
// parser's own words would not suggest it.
func (s Source) syntaxError(line int, complaint string) error {
	switch {
	case !utf8.ValidString(s.text) || strings.ContainsRune(s.text, 0):
		complaint += "; the file is not UTF-8 text, so save it as UTF-8"
	case !s.IsYAML && (strings.Contains(complaint, "'/'") || strings.Contains(complaint, "'#'")):
		complaint += "; JSON has no comments"
	case !s.IsYAML && strings.Contains(complaint, "','"):
		complaint += "; JSON allows no comma after the last entry"
	}
	return &gcpcanon.ParseError{Cause: gcpcanon.ErrSyntax, Line: line, Detail: complaint}
}

func errTooLarge() error {
	return &gcpcanon.ParseError{Cause: gcpcanon.ErrTooLarge, Detail: fmt.Sprintf(
		"the limit is %d MiB and %d values, after YAML aliases expand",
		gcpcanon.MaxDocumentSize>>20, gcpcanon.MaxDocumentValues)}
}

func (s Source) errTooDeep(n *Node) error {
	return s.Errorf(n, gcpcanon.ErrTooDeep, "the limit is %d levels", gcpcanon.MaxDocumentDepth)
}

// checkKeys refuses an object that holds one key twice.
func (s Source) checkKeys(members []Node) error {
	repeated := func(n *Node) error {
		return Within(n.Key, s.Errorf(n, gcpcanon.ErrDuplicateKey, "one value would hide the other; keep one"))
	}
	const fewKeys = 16
	if len(members) <= fewKeys {
		for i := range members {
			for j := range i {
				if members[i].Key == members[j].Key {
					return repeated(&members[i])
				}
			}
		}
		return nil
	}
	seen := make(map[string]bool, len(members))
	for i := range members {
		if seen[members[i].Key] {
			return repeated(&members[i])
		}
		seen[members[i].Key] = true
	}
	return nil
}

// Within puts an object's key in front of the path of a parse error.
func Within(key string, err error) error { return prefixPath(Field("", key), err) }

// WithinEntry puts a list position in front of the path of a parse error.
func WithinEntry(i int, err error) error { return prefixPath(fmt.Sprintf("[%d]", i), err) }

func prefixPath(prefix string, err error) error {
	const longest = 200 // past this, the line says more than the path does
	if parseErr, ok := errors.AsType[*gcpcanon.ParseError](err); ok {
		if parseErr.Path != "" && parseErr.Path[0] != '[' {
			prefix += "."
		}
		if parseErr.Path = prefix + parseErr.Path; len(parseErr.Path) > longest {
			parseErr.Path = strings.ToValidUTF8(parseErr.Path[:longest], "") + "…"
		}
	}
	return err
}
