package schema

import (
	"fmt"
	"slices"
	"strings"
)

// A Shape is one of several types that share a table of rules.
type Shape struct {
	// Names lists what a rule may call the shape, separated by spaces. Several
	// shapes may have a name in common, such as their API version.
	Names string
	Type  *Type
}

// Ruled returns a copy of t with the rules applied. It panics as [Apply] does.
func (t *Type) Ruled(rules []Rule) *Type { return Apply(rules, Shape{Type: t})[0] }

// Apply returns a copy of each shape's type with the rules for it applied.
//
// It panics if any word of a rule has no effect: a name that no shape has, a
// named shape that the rule does not reach, a path that leads to none of its
// fields, or a field that is at none of its paths. A misspelt rule would
// otherwise do nothing, and say nothing.
func Apply(rules []Rule, shapes ...Shape) []*Type {
	rulings := make([]ruling, len(rules))
	for i, rule := range rules {
		rulings[i] = newRuling(rule, shapes)
	}
	types := make([]*Type, len(shapes))
	for i, shape := range shapes {
		types[i] = shape.Type.copy()
		applyRulings(rulings, shape, types[i])
	}
	for _, r := range rulings {
		for _, word := range r.words {
			if !r.effective[word] {
				slip("in the rule for %q in %q, the %s has no effect", r.Fields, r.In, word)
			}
		}
	}
	return types
}

// A ruling is a rule that is being applied.
type ruling struct {
	Rule
	patterns, fields []string
	words            []string        // Each of these must have an effect.
	effective        map[string]bool // These have had one.
}

func word(sort, text string) string { return fmt.Sprintf("%s %q", sort, text) }

func newRuling(rule Rule, shapes []Shape) ruling {
	if rule.Why == "" || rule.Fields == "" || (rule.For == "") != (len(shapes) == 1) {
		slip("the rule for %q in %q needs fields and a reason, and For if there are several shapes", rule.Fields, rule.In)
	}
	r := ruling{Rule: rule, patterns: strings.Fields(rule.In), fields: strings.Fields(rule.Fields), effective: map[string]bool{}}
	if rule.In == "" {
		r.patterns = []string{"."}
	}
	for _, pattern := range r.patterns {
		r.words = append(r.words, word("path", pattern))
	}
	for _, name := range r.fields {
		r.words = append(r.words, word("field", name))
	}
	for name := range strings.FieldsSeq(rule.For) {
		if !slices.ContainsFunc(shapes, func(shape Shape) bool { return shape.isNamed(name) }) {
			slip("no shape is named %q", name)
		}
	}
	for _, shape := range shapes {
		if r.isFor(shape) {
			r.words = append(r.words, word("shape", shape.Names))
		}
	}
	return r
}

func (s Shape) isNamed(name string) bool { return slices.Contains(strings.Fields(s.Names), name) }

func (r ruling) isFor(shape Shape) bool {
	return r.For == "" || slices.ContainsFunc(strings.Fields(r.For), shape.isNamed)
}

// applyRulings applies the rules to the deepest objects first. At each object
// it applies them in the order of the table.
func applyRulings(rulings []ruling, shape Shape, root *Type) {
	own := slices.DeleteFunc(slices.Clone(rulings), func(r ruling) bool { return !r.isFor(shape) })
	root.each(nil, func(path []string, holder *Type) {
		if holder.kind != objectKind && holder.kind != mapKind {
			return
		}
		dotted := "." + strings.Join(path, ".")
		for _, r := range own {
			for _, pattern := range r.patterns {
				if matchesPath(pattern, dotted) && r.applyTo(holder) {
					r.effective[word("path", pattern)] = true
					r.effective[word("shape", shape.Names)] = true
				}
			}
		}
	})
}

// matchesPath reports whether a pattern of Rule.In covers a path that starts with a dot.
func matchesPath(pattern, dotted string) bool {
	if suffix, anywhere := strings.CutPrefix(pattern, "*"); anywhere {
		return strings.HasSuffix(dotted, suffix)
	}
	return strings.TrimPrefix(pattern, ".") == dotted[1:]
}

// applyTo applies the effect to those of the rule's fields that an object or map
// has, and reports whether there were any.
func (r ruling) applyTo(holder *Type) (applied bool) {
	for _, name := range r.fields {
		if holder.kind == mapKind && holder.index(name) < 0 {
			// The key becomes a field of its own, so that the rule can apply to it.
			// It counts even when empty, because in a map an empty value differs from
			// a missing key.
			entry := holder.elem.copy()
			entry.present = true
			holder.addField(name, entry)
		}
		if i := holder.index(name); i >= 0 {
			r.Is.apply(holder.fields[i].typ)
			r.effective[word("field", name)] = true
			applied = true
		}
	}
	return applied
}
