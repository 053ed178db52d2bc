package doc

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gcpcanon/gcpcanon"
)

// JSON returns the value as compact JSON, or nil for a nil node.
func (n *Node) JSON() []byte {
	if n == nil {
		return nil
	}
	return n.AppendJSON(make([]byte, 0, n.size()))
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

// AppendJSON appends the value as compact JSON.
func (n *Node) AppendJSON(out []byte) []byte {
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
			out = n.Kids[i].AppendJSON(out)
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
	compact = escapeForYAML(compact)
	if indentedSize(compact) > gcpcanon.MaxDocumentSize {
		return compact
	}
	out, _ := jsontext.AppendFormat(nil, compact, jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true))
	return append(out, '\n')
}

// escapeForYAML escapes the characters that JSON may hold as they are and YAML
// may not. gcloud reads every file as YAML.
func escapeForYAML(data []byte) []byte {
	escaped := make([]byte, 0, len(data))
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r >= 0x7f && troublesYAML(escaped, r, data[size:]) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = append(escaped, data[:size]...)
		}
		data = data[size:]
	}
	return escaped
}

// troublesYAML reports whether a YAML reader would refuse a character of a quoted
// text, or change that text because of it.
func troublesYAML(before []byte, r rune, after []byte) bool {
	const lineSeparator, paragraphSeparator = 0x2028, 0x2029
	if r != lineSeparator && r != paragraphSeparator {
		return r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff
	}
	// YAML keeps these two, but as line breaks. It drops the spaces around them,
	// and takes --- or ... after them for the end of the document.
	return bytes.HasSuffix(before, []byte(" ")) || bytes.ContainsAny(after[:min(1, len(after))], " -.")
}

// indentedSize estimates the length of the JSON once it is indented. The
// estimate is never too low.
func indentedSize(compact []byte) int {
	size := len(compact) + 1
	depth := 0
	inString := false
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
