package doc

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gcpcanon/gcpcanon"
)

// jsonReader builds a tree in one pass. Strings are slices of the source and
// nodes come from large blocks, so a document costs a handful of allocations.
type jsonReader struct {
	src       Source
	decoder   *jsontext.Decoder
	start     int    // where the token before the last one ended
	unquoted  []byte // scratch space
	open      []Node // every object and list not yet closed, each before its children
	block     []Node // room for the children of those that close next
	expected  int    // at most this many nodes still need room
	allowance int    // how many more values may be read
}

func newJSONReader(src Source, maxValues int) *jsonReader {
	expected := strings.Count(src.text, ",") + strings.Count(src.text, "{") + strings.Count(src.text, "[")
	return &jsonReader{
		src: src,
		// checkKeys finds repeats, for YAML too, and faster.
		decoder:   jsontext.NewDecoder(strings.NewReader(src.text), jsontext.AllowDuplicateNames(true)),
		open:      make([]Node, 0, min(expected/4+8, 255)),
		expected:  expected,
		allowance: maxValues,
	}
}

func readJSON(src Source) ([]Node, error) {
	r := newJSONReader(src, gcpcanon.MaxDocumentValues)
	var docs []Node
	for {
		rest := strings.TrimLeft(src.text[r.decoder.InputOffset():], " \t\r\n")
		if rest == "" {
			return docs, nil
		}
		if len(docs) > 0 && rest[0] != '{' {
			after := Node{Pos: int32(len(src.text) - len(rest))}
			return nil, src.Errorf(&after, gcpcanon.ErrTrailingData, "remove everything from %.20q on", rest)
		}
		root, err := r.root()
		if err != nil {
			return nil, err
		}
		docs = append(docs, root)
	}
}

func (r *jsonReader) root() (Node, error) {
	r.open = append(r.open[:0], Node{})
	token, err := r.next()
	if err == nil {
		err = r.value(token, 1)
	}
	return r.open[0], err
}

func (r *jsonReader) next() (jsontext.Token, error) {
	r.start = int(r.decoder.InputOffset())
	token, err := r.decoder.ReadToken()
	if err != nil {
		return token, r.syntaxError(err)
	}
	return token, nil
}

// value reads the value that starts with token into the last open node.
func (r *jsonReader) value(token jsontext.Token, depth int) error {
	if r.allowance--; r.allowance < 0 {
		return errTooLarge()
	}
	n := &r.open[len(r.open)-1]
	n.Pos = int32(r.decoder.InputOffset())
	switch token.Kind() {
	case '"':
		n.Kind, n.Text = String, r.text()
	case '{':
		return r.children(Object, depth)
	case '[':
		return r.children(List, depth)
	case '0':
		n.Kind, n.Text = Number, token.String()
	case 'n':
		n.Kind, n.Text = Null, "null"
	default:
		n.Kind, n.Text = Bool, token.String()
	}
	return nil
}

// text returns the string just read: a slice of the source unless it has
// escapes.
func (r *jsonReader) text() string {
	quoted := r.src.text[r.start:r.decoder.InputOffset()]
	for quoted[0] != '"' { // past the space and punctuation before it
		quoted = quoted[1:]
	}
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	r.unquoted, _ = jsontext.AppendUnquote(r.unquoted[:0], quoted) // the decoder has checked it
	return string(r.unquoted)
}

func (r *jsonReader) children(kind Kind, depth int) error {
	first := len(r.open)
	if depth > gcpcanon.MaxDocumentDepth {
		return r.src.errTooDeep(&r.open[first-1])
	}
	for {
		token, err := r.next()
		if err != nil {
			return err
		}
		if closing := token.Kind(); closing == '}' || closing == ']' {
			break
		}
		at := len(r.open)
		if r.open = append(r.open, Node{}); kind == Object {
			r.open[at].Key = r.text()
			token, err = r.next()
		}
		if err == nil {
			err = r.value(token, depth+1)
		}
		if err != nil && kind == Object {
			return Within(r.open[at].Key, err)
		} else if err != nil {
			return WithinEntry(at-first, err)
		}
	}
	n := &r.open[first-1]
	n.Kind, n.Kids, r.open = kind, r.store(r.open[first:]), r.open[:first]
	if kind == Object {
		return r.src.checkKeys(n.Kids)
	}
	return nil
}

// store copies nodes into a block. The result has no spare capacity, so an
// append to it cannot reach its neighbours.
func (r *jsonReader) store(nodes []Node) []Node {
	const blockSize = 512
	if len(nodes) > len(r.block) {
		r.block = make([]Node, max(len(nodes), min(r.expected, blockSize)))
	}
	stored := r.block[:len(nodes):len(nodes)]
	copy(stored, nodes)
	r.block = r.block[len(nodes):]
	r.expected -= len(nodes)
	return stored
}

func (r *jsonReader) syntaxError(err error) error {
	offset := r.decoder.InputOffset()
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntactic.ByteOffset, syntactic.Err
	}
	complaint := err.Error()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		complaint = "the JSON ends before it is complete"
	}
	return r.src.syntaxError(r.src.line(int(offset)), complaint)
}
