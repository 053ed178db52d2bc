package doc

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gcpcanon/gcpcanon"
)

// JSON returns the value as compact JSON, or nil for a nil node.
func (n *Node) JSON() []byte {
	if n == nil {
		return nil
	}
	return n.appendJSON(make([]byte, 0, n.size()))
}

// size estimates the length of the JSON, so that it is allocated once.
func (n *Node) size() int {
	const punctuation = 5
	size := len(n.Key) + len(n.Text) + punctuation
	for i := range n.Kids {
		size += n.Kids[i].size()
	}
	return size
}

func (n *Node) appendJSON(out []byte) []byte {
	switch n.Kind {
	case String:
		return appendString(out, n.Text)
	case Object, List:
		brackets := "[]"
		if n.Kind == Object {
			brackets = "{}"
		}
		out = append(out, brackets[0])
		for i := range n.Kids {
			if i > 0 {
				out = append(out, ',')
			}
			if n.Kind == Object {
				out = append(appendString(out, n.Kids[i].Key), ':')
			}
			out = n.Kids[i].appendJSON(out)
		}
		return append(out, brackets[1])
	default:
		return append(out, n.Text...)
	}
}

func appendString(out []byte, s string) []byte {
	out, _ = jsontext.AppendQuote(out, s) // fails only on invalid UTF-8, which no node holds
	return out
}

// Indent lays out compact JSON for people, with a final newline. It leaves
// compact what would otherwise be too large to read back.
func Indent(compact []byte) []byte {
	if indentedSize(compact) > gcpcanon.MaxDocumentSize {
		return compact
	}
	out, _ := jsontext.AppendFormat(nil, compact, jsontext.WithIndent("  "))
	return append(out, '\n')
}

// indentedSize never guesses too low.
func indentedSize(compact []byte) int {
	size, depth, inString := len(compact)+1, 0, false
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
			size += 4 * depth // its first line and its last
		case c == '}' || c == ']':
			depth--
		case c == ',':
			size += 1 + 2*depth
		case c == ':':
			size++
		}
	}
	return size
}

// From returns the tree of one of this module's plain structs.
func From[T any](value T) Node {
	data, marshalErr := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	root, err := newJSONReader(Source{text: string(data)}, len(data)).root()
	if err = cmp.Or(marshalErr, err); err != nil {
		panic(fmt.Sprintf("gcpcanon: %T is no plain struct: %v", value, err))
	}
	return root
}

// Into fills one of this module's plain structs, which hold no numbers, from a
// tree that was bound to the matching schema. Unknown fields are left out.
func Into[T any](n *Node) T {
	var value T
	if n != nil {
		clone := n.Clone()
		clone.quoteNumbers() // an enum's value may be a number that has no name
		if err := json.Unmarshal(clone.JSON(), &value); err != nil {
			panic(fmt.Sprintf("gcpcanon: %T does not match its schema: %v", value, err))
		}
	}
	return value
}

func (n *Node) quoteNumbers() {
	if n.Kind == Number {
		n.Kind = String
	}
	for i := range n.Kids {
		n.Kids[i].quoteNumbers()
	}
}
