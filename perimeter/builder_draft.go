package perimeter

import (
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A draft is a configuration that a Builder has taken apart, so that an edit can find
// what it addresses without a search.
type draft struct {
	base     Config
	isEdited bool
	// names holds each list of names, by its field and then by the name. A name that
	// the list repeats has several entries.
	names map[string]map[string][]schema.Value
	// rules holds each rule under every key that names it.
	rules map[ruleKey]map[*draftRule]bool
}

type draftRule struct {
	side  *side
	value schema.Value
	keys  []ruleKey
}

func newDraftRule(s *side, value schema.Value) *draftRule {
	return &draftRule{s, value, keysOf(s, value)}
}

func (r *draftRule) valueKey() ruleKey { return r.keys[0] }

func (r *draftRule) titleKey() ruleKey {
	return ruleKey{direction: r.side.direction, title: r.value.Str("title")}
}

func newDraft(config Config) *draft {
	d := &draft{base: config, names: map[string]map[string][]schema.Value{}, rules: map[ruleKey]map[*draftRule]bool{}}
	for _, field := range []string{"resources", "accessLevels", "restrictedServices"} {
		held := map[string][]schema.Value{}
		for _, entry := range config.value().Items(field) {
			held[entry.Str()] = append(held[entry.Str()], entry)
		}
		d.names[field] = held
	}
	for _, s := range sides {
		for _, rule := range config.value().Items(s.list) {
			d.add(newDraftRule(s, rule))
		}
	}
	return d
}

// namesAs returns the caller's names as entries of the list in a field.
func namesAs(field string, names []string) []schema.Value {
	return configModel().At(field).Build(doc.TextList(names)).Items()
}

func (d *draft) add(rule *draftRule) {
	for _, key := range rule.keys {
		if d.rules[key] == nil {
			d.rules[key] = map[*draftRule]bool{}
		}
		d.rules[key][rule] = true
	}
}

func (d *draft) remove(rule *draftRule) {
	for _, key := range rule.keys {
		delete(d.rules[key], rule)
	}
}

func (d *draft) picked(selector Selector) map[*draftRule]bool {
	if selector.key == nil {
		return nil
	}
	return d.rules[selector.key()]
}

// outdated returns the rules that the selector picks and that differ from replacement.
func (d *draft) outdated(selector Selector, replacement *draftRule) []*draftRule {
	var outdated []*draftRule
	for rule := range d.picked(selector) {
		if rule.valueKey() != replacement.valueKey() {
			outdated = append(outdated, rule)
		}
	}
	return outdated
}

// build puts the configuration together again. Every list is a set that is sorted as
// it is stored, so the order of the maps leaves no trace.
func (d *draft) build() Config {
	config := d.base.value()
	for field, held := range d.names {
		var entries []schema.Value
		for _, copies := range held {
			entries = append(entries, copies...)
		}
		config = config.WithItems(field, entries)
	}
	bySide := map[*side][]schema.Value{}
	for key, rules := range d.rules {
		for rule := range rules {
			if key == rule.valueKey() {
				bySide[rule.side] = append(bySide[rule.side], rule.value)
			}
		}
	}
	for _, s := range sides {
		config = config.WithItems(s.list, bySide[s])
	}
	return Config{config.Tree()}
}
