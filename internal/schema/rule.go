package schema

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

// A Rule is one row of a model's table of equivalences.
type Rule struct {
	// In lists the objects or maps that hold the fields, as dotted paths that
	// step through lists. "" or "." is the document, and "*.a" any path that
	// ends in a.
	In string
	// Fields lists field names or map keys. Both lists are separated by spaces.
	Fields string
	Is     Effect
	Why    string
}

// An Effect is what a rule does to a field.
type Effect struct {
	Name  string // for the docs
	apply func(*Type)
}

// Effects that need no argument.
var (
	// Ignored fields never count.
	Ignored = Effect{"ignored", func(t *Type) { t.ignored = true }}
	// Descriptive fields do not count under IgnoreDescriptions.
	Descriptive = Effect{"descriptive", func(t *Type) { t.descriptive = true }}
	// Present fields differ from absent ones even when they are empty or zero.
	Present = Effect{"counts when empty", func(t *Type) { t.present = true }}
	// SentEmpty fields stay in the wire form when they are empty, yet are equal
	// to absent ones.
	SentEmpty = Effect{"kept in the wire form when empty", func(t *Type) { t.sentEmpty = true }}
	// Chosen fields are no drift, whatever their value, if desired lacks them.
	Chosen = ChosenIf("any value", func(*doc.Node) bool { return true })
)

// Set makes a list a set. Entries are sorted by the named fields first.
func Set(sortBy ...string) Effect {
	return Effect{"set", func(t *Type) { t.order, t.sortBy = set, sortBy }}
}

// Keyed makes a list's order count only among entries with the same key.
func Keyed(key string) Effect {
	return Effect{"unordered, by `" + key + "`", func(t *Type) { t.order, t.sortBy = keyed, []string{key} }}
}

// Joined unites the entries of a set that differ only in the named set, and
// drops an entry in which that set is empty.
func Joined(inner string) Effect {
	return Effect{"joined over `" + inner + "`", func(t *Type) { t.join = inner }}
}

// Default makes a field with this canonical JSON value the same as none.
func Default(literal string) Effect {
	return Effect{"default `" + literal + "`", func(t *Type) { t.fallback = mustBind(t, literal) }}
}

// Spelled compares a text field, or the entries of a list, by their keys. A
// key must be its own key.
func Spelled(name string, key func(string, *option.Settings) string) Effect {
	return Effect{name, func(t *Type) {
		if t.kind == listKind {
			t = t.elem
		}
		t.key = key
	}}
}

// ChosenIf is Chosen for those values only that the server would choose.
func ChosenIf(what string, is func(live *doc.Node) bool) Effect {
	return Effect{"no drift if unset: " + what, func(t *Type) { t.chosen = is }}
}

// ChosenAs is Chosen for the listed scalar values only.
func ChosenAs(values ...string) Effect {
	return ChosenIf("`"+strings.Join(values, "`, `")+"`", func(live *doc.Node) bool {
		return slices.Contains(values, live.Text)
	})
}

// Matched returns the list with a way to pair its entries in a diff.
func (t *Type) Matched(match Matcher) *Type {
	matched := *t
	matched.match = match
	return &matched
}

func mustBind(t *Type, literal string) *doc.Node {
	docs, _, err := doc.Read([]byte("[ " + literal + "]"))
	if err != nil {
		panic(err)
	}
	n := &docs[0].Kids[0]
	if _, err := (&binder{mode: verbatim}).value(t, n); err != nil {
		panic(err)
	}
	return n
}

// Ruled returns a copy of t with the rules applied. A rule for a place that t
// lacks is passed over, so several shapes can share a table.
func (t *Type) Ruled(rules []Rule) *Type {
	ruled := t.copy()
	ruled.applyRules("", rules)
	return ruled
}

func (t *Type) applyRules(path string, rules []Rule) {
	if t.kind == listKind {
		t = t.elem
	}
	if t.kind != objectKind && t.kind != mapKind {
		return
	}
	for _, f := range t.fields {
		f.typ.applyRules(strings.TrimPrefix(path+"."+f.name, "."), rules)
	}
	for _, rule := range rules {
		if !rule.covers(path) {
			continue
		}
		for name := range strings.FieldsSeq(rule.Fields) {
			if t.kind == mapKind && t.index(name) < 0 {
				entry := &Type{kind: textKind, traits: traits{present: true}}
				t.fields = append(t.fields, field{name: name, typ: entry})
			}
			if i := t.index(name); i >= 0 {
				rule.Is.apply(t.fields[i].typ)
			}
		}
	}
}

func (r Rule) covers(path string) bool {
	if r.In == "" {
		return path == ""
	}
	for pattern := range strings.FieldsSeq(r.In) {
		suffix, anywhere := strings.CutPrefix(pattern, "*")
		if strings.Trim(pattern, ".") == path || anywhere && strings.HasSuffix("."+path, suffix) {
			return true
		}
	}
	return false
}

// Reaches reports whether the rule applies to the named field anywhere in t.
// Tests use it to catch a rule that is misspelt.
func (r Rule) Reaches(t *Type, name string) (reached bool) {
	t.Ruled([]Rule{{In: r.In, Fields: name, Is: Effect{apply: func(*Type) { reached = true }}}})
	return reached
}
