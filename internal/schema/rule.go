package schema

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
)

// A Rule is one row of a model's table of equivalences. Each of For, In and
// Fields is a list that is separated by spaces.
type Rule struct {
	// For names the shapes that the rule is for, by any of their Names. It is left
	// empty in a table that serves only one shape.
	For string
	// In lists the objects or maps that hold the fields, as dotted paths that
	// step through lists. "" or "." is the document, and "*.a" any path that
	// ends in a.
	In string
	// Fields lists field names or map keys.
	Fields string
	Is     Effect
	Why    string
}

// An Effect is what a rule does to a field.
type Effect struct {
	Name  string // This is how the docs show it.
	apply func(*Type)
}

// These effects need no argument.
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
	// Chosen fields are those that the server fills in. If the desired document
	// lacks one, no live value of it counts as drift.
	Chosen = ChosenIf("any value", func(Value) bool { return true })
)

// Set makes a list a set. Entries are sorted by the named fields first.
func Set(sortBy ...string) Effect {
	return Effect{"set", func(t *Type) { t.unorder(set, sortBy) }}
}

// Keyed makes a list's order count only among entries with the same key.
func Keyed(key string) Effect {
	return Effect{"unordered, by `" + key + "`", func(t *Type) { t.unorder(keyed, []string{key}) }}
}

func (t *Type) unorder(how order, sortBy []string) {
	if t.kind != listKind {
		slip("only a list has an order, not a %s", t.kind)
	}
	for _, name := range sortBy {
		t.elem.mustField(name)
	}
	t.order = how
	t.sortBy = sortBy
}

// Joined merges the entries of a set that differ only in the named set of
// texts, as two bindings of one role differ only in their members. It drops an
// entry in which that set is empty. In a table, it must come after the rule
// that makes the list a set.
func Joined(inner string) Effect {
	return Effect{"joined over `" + inner + "`", func(t *Type) {
		if t.order != set || t.At(inner).order != set {
			slip("only sets can be joined")
		}
		t.join = inner
	}}
}

// Default makes a field with this canonical JSON value the same as none.
func Default(literal string) Effect {
	return Effect{"default `" + literal + "`", func(t *Type) {
		file, err := doc.Read([]byte("[ " + literal + "]"))
		if err != nil {
			slip("the default %s is not JSON: %v", literal, err)
		}
		t.fallback = t.mustBind(file.Roots[0].Kids[0], binder{mode: verbatim, built: true}).node
	}}
}

// Spelled compares a text field, or the entries of a list, by the key that a
// function gives for each. The function must return a key unchanged when it is
// given one. Otherwise the canonical form would change when it is read again.
func Spelled(name string, key func(string, *option.Settings) string) Effect {
	return Effect{name, func(t *Type) {
		t = t.entryType()
		if t.kind != textKind {
			slip("only text has a spelling, not a %s", t.kind)
		}
		t.key = key
		t.keyName = name
	}}
}

// Rewritten compares each object of a list as a function rewrites it, before any
// rule for its fields. It is for two fields that can say the same. The function must
// leave its own results as they are.
func Rewritten(name string, rewrite func(entry Value) Value) Effect {
	return Effect{name, func(t *Type) {
		if t.kind != listKind || t.elem.kind != objectKind {
			slip("only the objects of a list can be rewritten, not a %s", t.kind)
		}
		t.elem.rewrite = rewrite
	}}
}

// ChosenIf is Chosen for those values only that the server would choose.
func ChosenIf(what string, is func(live Value) bool) Effect {
	return Effect{"no drift if unset: " + what, func(t *Type) { t.chosen = is }}
}

// ChosenAs is Chosen for the listed scalar values only.
func ChosenAs(values ...string) Effect {
	return ChosenIf("`"+strings.Join(values, "`, `")+"`", func(live Value) bool {
		return slices.Contains(values, live.Str())
	})
}

// Matched returns the list with a way to pair its entries in a diff.
func (t *Type) Matched(match Matcher) *Type {
	matched := *t
	matched.match = match
	return &matched
}
