package doc

import (
	"strconv"
	"strings"
)

// Field extends a path by an object's key. A key that is not a plain name is
// quoted, so it cannot pass for two steps.
func Field(path, key string) string {
	switch {
	case !IsName(key):
		return Entry(path, Quote(key))
	case path == "":
		return key
	default:
		return path + "." + key
	}
}

// Entry extends a path by the label of a list entry, if it has one.
func Entry(path, label string) string {
	if label == "" {
		return path
	}
	return path + "[" + label + "]"
}

// Quote quotes users' text for a path or a message. Very long text is cut,
// since a path repeats for every change below it.
func Quote(text string) string {
	const longest = 300
	if len(text) > longest {
		return strconv.Quote(strings.ToValidUTF8(text[:longest], "")) + "…"
	}
	if strings.Contains(text, `"`) && !strings.ContainsFunc(text, func(r rune) bool { return r == '`' || !strconv.IsPrint(r) }) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

// IsName reports whether key is spelled as an API field is.
func IsName(key string) bool {
	const longest = 100
	for i := range len(key) {
		c := key[i]
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !isLetter && c != '_' && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return key != "" && len(key) <= longest
}
