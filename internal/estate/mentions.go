package estate

import (
	"iter"
	"strings"
)

// texts yields the JSON of each document of the resource. Searching it is how a pass
// over millions of resources finds the few that are worth parsing. The JSON is this
// library's own, so letters, digits and plain punctuation are never escaped in it.
func (r *Resource) texts() iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(r.Policy) || r.Attached == nil {
			return
		}
		var others []string
		for _, d := range r.Attached.Policies {
			others = append(others, d.Text())
		}
		for _, d := range r.Attached.Datasets {
			others = append(others, d.Text())
		}
		for _, d := range r.Attached.Denies {
			others = append(others, d.Text())
		}
		for _, text := range others {
			if !yield(text) {
				return
			}
		}
	}
}

// mentions reports whether any document of the resource holds the text.
func (r *Resource) mentions(part string) bool {
	for text := range r.texts() {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// following returns what stands between each marker in a text and the next quotation mark.
func following(text, marker string) iter.Seq[string] {
	return func(yield func(string) bool) {
		_, rest, found := strings.Cut(text, marker)
		for found {
			value, _, _ := strings.Cut(rest, `"`)
			if !yield(value) {
				return
			}
			_, rest, found = strings.Cut(rest, marker)
		}
	}
}
