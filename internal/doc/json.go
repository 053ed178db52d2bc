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
	open      []Node // the children of every object and list not yet closed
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
		open:      make([]Node, 0, min(expected/2+1, 256)),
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
		docs = append(docs, Node{})
		if err := r.value(&docs[len(docs)-1], 1); err != nil {
			return nil, err
		}
	}
}

func (r *jsonReader) value(n *Node, depth int) error {
	if r.allowance--; r.allowance < 0 {
		return errTooLarge()
	}
	token, err := r.decoder.ReadToken()
	if err != nil {
		return r.syntaxError(err)
	}
	n.Pos = int32(r.decoder.InputOffset())
	switch token.Kind() {
	case '"':
		n.Kind, n.Text = String, r.text(token)
	case '{':
		return r.children(n, '}', depth)
	case '[':
		n.Kind = List
		return r.children(n, ']', depth)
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
func (r *jsonReader) text(token jsontext.Token) string {
	end := int(r.decoder.InputOffset()) - 1
	start := strings.LastIndexByte(r.src.text[:end], '"')
	if raw := r.src.text[start+1 : end]; r.src.text[start-1] != '\\' && strings.IndexByte(raw, '\\') < 0 {
		return raw
	}
	return token.String()
}

func (r *jsonReader) children(n *Node, closing jsontext.Kind, depth int) error {
	if depth > gcpcanon.MaxDocumentDepth {
		return r.src.errTooDeep(n)
	}
	first := len(r.open)
	for r.decoder.PeekKind() != closing {
		var kid Node
		if n.Kind == Object {
			token, err := r.decoder.ReadToken()
			if err != nil {
				return r.syntaxError(err)
			}
			kid.Key = r.text(token)
		}
		if err := r.value(&kid, depth+1); err != nil {
			if n.Kind == Object {
				return Within(kid.Key, err)
			}
			return WithinEntry(len(r.open)-first, err)
		}
		r.open = append(r.open, kid)
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return r.syntaxError(err)
	}
	n.Kids = r.store(r.open[first:])
	r.open = r.open[:first]
	if n.Kind == Object {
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
