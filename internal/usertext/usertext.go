// Package usertext handles text that users typed. It shows such text so that it stays
// text, and recognises names that were typed a little wrong.
package usertext

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// Line escapes whatever could end a line, reorder it or drive a terminal.
// The escapes are JSON's, so a JSON string stays the same string.
func Line(line string) string {
	// A report can have thousands of long lines, and nearly all are plain ASCII.
	if isPrintableASCII(line) {
		return line
	}
	var out strings.Builder
	for _, r := range line {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Quote quotes users' text for a path or a message. Very long text is cut,
// since a path repeats for every change below it.
func Quote(text string) string {
	const longest = 300
	if len(text) > longest {
		return strconv.Quote(strings.ToValidUTF8(text[:longest], "")) + "…"
	}
	// Every entry of a document is given a path, and nearly all need no escape.
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return `"` + text + `"`
	}
	if strings.Contains(text, `"`) && !strings.ContainsFunc(text, func(r rune) bool { return r == '`' || !strconv.IsPrint(r) }) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

// Plain returns users' text for a sentence, quoted unless it is one plain word.
func Plain(text string) string {
	// A report can name thousands of members, and nearly all are short and in ASCII.
	const short = 200
	needsThought := func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }
	if text != "" && len(text) <= short && !strings.ContainsFunc(text, needsThought) {
		return text
	}
	if quoted := Quote(text); text == "" || quoted != `"`+text+`"` || slices.Contains([]byte(text), ' ') {
		return quoted
	}
	return text
}

// List returns "a, b and c".
func List(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// Pattern returns a function that compiles the pattern when it is first called, so that
// importing the library costs little at start-up.
func Pattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
