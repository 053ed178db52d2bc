package tfplan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// Searching a report for secrets would miss those that a model has respelled, such as an
// address taken from a sensitive range or a date from a sensitive condition. So the plan
// is judged a second time, blind: with a stand-in for every value that holds a secret.
// The true judgement decides what is found. Its words are shown only as the blind one
// says them too, and that one cannot know a secret.

const (
	sensitiveName = "(sensitive)"
	withheld      = "the details rest on a sensitive value"
)

// withholdFrom rewrites a judgement so that it tells no secret.
func (s *secrets) withholdFrom(ctx context.Context, j *judgement) error {
	if len(j.entries)+len(j.warnings) == 0 {
		return nil
	}
	m := masker{secrets: s, standIns: map[string]string{}}
	changes := m.changes(j.changes)
	if !m.hasMasked {
		return nil
	}
	blind, err := judge(ctx, changes, j.opts)
	if err != nil {
		return err
	}
	p := publicOf(blind, replacerOf(m.standIns))
	for _, t := range j.targets {
		p.origins[t.origin()] = true
	}
	for i, entry := range j.entries {
		j.entries[i] = p.entry(entry)
	}
	for i, warning := range j.warnings {
		j.warnings[i] = p.warning(warning)
	}
	return nil
}

// A masker puts stand-ins in the place of sensitive values.
type masker struct {
	*secrets
	// standIns holds the stand-in for each masked text, in lower case.
	standIns  map[string]string
	hasMasked bool
}

func (m *masker) changes(changes []*change) []*change {
	masked := slices.Clone(changes)
	for i, c := range changes {
		// Of any other type a report shows only the address and names of attributes.
		if typeOf(c.typ).form == unjudgedForm && c.typ != projectType {
			continue
		}
		before, after := m.value(c.before, c.beforeMarks), m.value(c.after, c.afterMarks)
		if before != c.before || after != c.after {
			blind := *c
			blind.before, blind.after = before, after
			masked[i], m.hasMasked = &blind, true
		}
	}
	return masked
}

// value returns the value itself if it holds no secret, and otherwise a masked copy.
func (m *masker) value(n, marks *doc.Node) *doc.Node {
	if n == nil || n.Kind == doc.Null || len(m.whole) == 0 && !holds(marks, isTrue) {
		return n
	}
	if n.Kind != doc.Object && n.Kind != doc.List {
		return m.scalar(n, holds(marks, isTrue))
	}
	masked := n
	for i := range n.Kids {
		kid := m.value(&n.Kids[i], markOf(marks, n, i))
		if kid == &n.Kids[i] {
			continue
		}
		if masked == n {
			masked = &doc.Node{Key: n.Key, Kind: n.Kind, Kids: slices.Clone(n.Kids)}
		}
		masked.Kids[i] = kid.As(n.Kids[i].Key)
	}
	return masked
}

func (m *masker) scalar(n *doc.Node, isMarked bool) *doc.Node {
	if n.Key == "policy_data" {
		if policy, isJSON := readJSONText(n.Text); isJSON {
			marks := doc.False()
			if isMarked {
				marks = doc.True()
			}
			if masked := m.value(&policy, &marks); masked != &policy {
				return &doc.Node{Kind: doc.String, Text: string(masked.JSON())}
			}
			return n
		}
	}
	switch {
	case n.Kind != doc.String && isMarked:
		return &doc.Node{Kind: doc.Null, Text: "null"}
	case n.Kind != doc.String || n.Text == "" || !isMarked && !m.areIn(n.Text):
		return n
	case slices.Contains(bookkeeping, n.Key):
		return n // Nothing shows these.
	}
	text := strings.ToLower(n.Text)
	if m.standIns[text] == "" {
		m.standIns[text] = fmt.Sprintf("<sensitive-%d>", len(m.standIns)+1)
	}
	return &doc.Node{Kind: doc.String, Text: m.standIns[text]}
}

// public holds what the blind judgement says, each by its key.
type public struct {
	masks     *strings.Replacer
	targets   map[string]string
	origins   map[string]bool
	witnesses map[string]gcpcanon.Witness
	doubts    map[string]gcpcanon.Doubt
	findings  map[string]gcpcanon.Finding
}

func publicOf(blind *judgement, masks *strings.Replacer) *public {
	p := &public{
		masks: masks, targets: map[string]string{}, origins: map[string]bool{},
		witnesses: map[string]gcpcanon.Witness{}, doubts: map[string]gcpcanon.Doubt{}, findings: map[string]gcpcanon.Finding{},
	}
	for _, c := range blind.changes {
		p.targets[keyOfText(c.typ)], p.origins[c.address] = c.typ, true
	}
	for _, t := range blind.targets {
		p.targets[keyOfText(t.name)] = t.name
	}
	for _, entry := range blind.entries {
		p.targets[keyOfText(entry.Target)], p.origins[entry.Origin] = entry.Target, true
		for _, witness := range slices.Concat(entry.Access.Gained(), entry.Access.Lost()) {
			p.witnesses[entry.Origin+keyOfText(witness.Summary)] = witness
		}
		for _, doubt := range entry.Access.Undecided() {
			p.doubts[keyOfText(doubt.Path+" "+doubt.Cause)] = doubt
		}
	}
	for _, w := range blind.warnings {
		p.findings[keyOfText(w.Finding.Path+" "+w.Finding.Message)] = w.Finding
	}
	return p
}

// keyOfText sets aside the case and the quotation marks, which a stand-in changes.
func keyOfText(text string) string { return strings.ReplaceAll(strings.ToLower(text), `"`, "") }

// lookUp returns what the blind judgement says for a true text.
func lookUp[V any](p *public, said map[string]V, prefix, text string) (V, bool) {
	if value, isSaid := said[prefix+keyOfText(text)]; isSaid {
		return value, true
	}
	value, isSaid := said[prefix+keyOfText(p.masks.Replace(strings.ToLower(text)))]
	return value, isSaid
}

// place returns the target and the origin as they may be shown.
func (p *public) place(target, origin string) (string, string) {
	target, isSaid := lookUp(p, p.targets, "", target)
	if !isSaid {
		target = sensitiveName
	}
	if !p.origins[origin] {
		origin = sensitiveName
	}
	return target, origin
}

func (p *public) entry(entry gcpcanon.ReportEntry) gcpcanon.ReportEntry {
	gained := p.shown(entry.Origin, entry.Access.Gained(), "someone gains access; "+withheld)
	lost := p.shown(entry.Origin, entry.Access.Lost(), "someone loses access; "+withheld)
	doubts := entry.Access.Undecided()
	for i, doubt := range doubts {
		said, isSaid := lookUp(p, p.doubts, "", doubt.Path+" "+doubt.Cause)
		if !isSaid {
			said = gcpcanon.Doubt{Cause: "something is undecided; " + withheld}
		}
		said.Effect = doubt.Effect
		doubts[i] = said
	}
	entry.Target, entry.Origin = p.place(entry.Target, entry.Origin)
	entry.Access = gcpcanon.NewAccess(gained, lost, slices.Compact(doubts))
	return entry
}

// shown returns the witnesses that the blind judgement has too, and one for all the rest.
func (p *public) shown(origin string, witnesses []gcpcanon.Witness, rest string) []gcpcanon.Witness {
	var shown []gcpcanon.Witness
	for _, witness := range witnesses {
		if said, isSaid := lookUp(p, p.witnesses, origin, witness.Summary); isSaid {
			shown = append(shown, said)
		}
	}
	if len(shown) < len(witnesses) {
		shown = append(shown, gcpcanon.Witness{Summary: rest, Request: map[string]string{}})
	}
	return shown
}

func (p *public) warning(w gcpcanon.Warning) gcpcanon.Warning {
	said, isSaid := lookUp(p, p.findings, "", w.Finding.Path+" "+w.Finding.Message)
	if !isSaid {
		said = gcpcanon.Finding{Message: withheld}
	}
	w.Finding.Path, w.Finding.Message = said.Path, said.Message
	w.Target, w.Origin = p.place(w.Target, w.Origin)
	return w
}
