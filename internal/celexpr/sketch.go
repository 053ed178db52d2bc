package celexpr

import (
	"hash/maphash"
	"strings"
)

// A Matcher finds the expressions that have the same key as one given
// expression. It parses only those that hold the same literals, so an edit can
// search a policy of many conditions cheaply.
type Matcher struct {
	text, key string
	seed      maphash.Seed
	sketch    uint64
	hasSketch bool
}

// NewMatcher returns the matcher for an expression.
func NewMatcher(text string) *Matcher {
	m := &Matcher{text: text, seed: maphash.MakeSeed()}
	m.sketch, m.hasSketch = sketch(text, m.seed)
	return m
}

// Matches reports whether Key gives the same for text and for the matcher's own.
func (m *Matcher) Matches(text string) bool {
	if text == m.text {
		return true
	}
	if other, ok := sketch(text, m.seed); ok && m.hasSketch && other != m.sketch {
		return false
	}
	if m.key == "" {
		m.key = Key(m.text)
	}
	return Key(text) == m.key
}

// sketch adds up the hashes of the strings and integers in an expression.
// Canonical spelling only moves and requotes those literals, so two expressions
// whose sums differ cannot have the same key. It reports false for text in
// which a literal could be spelled in another way: with an escape, triple
// quotes or a number that is not plain, or inside a comment.
func sketch(text string, seed maphash.Seed) (sum uint64, ok bool) {
	if strings.ContainsAny(text, "\\\r") || strings.Contains(text, `"""`) || strings.Contains(text, "'''") {
		return 0, false
	}
	for text != "" {
		length := 1
		switch c := text[0]; {
		case c == '"' || c == '\'':
			content, _, closed := strings.Cut(text[1:], text[:1])
			if !closed {
				return 0, false
			}
			sum += maphash.String(seed, content)
			length = len(content) + len(`""`)
		case strings.HasPrefix(text, "//"):
			return 0, false
		case isWordByte(c):
			for length < len(text) && isWordByte(text[length]) {
				length++
			}
			word := text[:length]
			if isPlainInteger(word) {
				sum += maphash.String(seed, word)
			} else if rest := strings.TrimLeft(word, "."); rest != "" && isDigit(rest[0]) {
				return 0, false
			}
		}
		text = text[length:]
	}
	return sum, true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '.'
}

func isPlainInteger(word string) bool {
	return strings.Trim(word, "0123456789") == "" && (word[0] != '0' || word == "0")
}
