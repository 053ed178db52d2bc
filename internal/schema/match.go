package schema

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// A Match is an entry of a list that was added, removed or edited.
type Match struct {
	Old, New *doc.Node
	// Label addresses the entry in a path. It may use only what both sides
	// share, so that swapping them reverses the diff.
	Label string
}

// A Matcher decides which entries of two canonical lists are the same entry,
// edited. It must treat both sides alike.
type Matcher func(*Pairing) []Match

// A Pairing holds the entries of two lists that are yet to be matched.
type Pairing struct {
	Old, New       []*doc.Node
	AllOld, AllNew []doc.Node // the whole lists
	matches        []Match
}

// matches returns the entries that differ between two canonical lists.
func (t *Type) matches(old, new *doc.Node) []Match {
	p := &Pairing{AllOld: old.Items(), AllNew: new.Items()}
	p.Old, p.New = doc.Pointers(p.AllOld), doc.Pointers(p.AllNew)
	if t.order == sequence {
		return t.match(p)
	}
	olds, news := p.Old, p.New
	p.Old, p.New = nil, nil
	zip(olds, news, t.compareIdentity, func(a, b *doc.Node) {
		switch {
		case b == nil:
			p.Old = append(p.Old, a)
		case a == nil:
			p.New = append(p.New, b)
		case !doc.Same(a, b):
			p.matches = append(p.matches, Match{Old: a, New: b})
		}
	})
	if t.match != nil {
		return t.match(p)
	}
	if len(t.sortBy) > 0 {
		p.By(t.label)
	}
	return p.Matches(func(m Match) string { return t.label(m.Entry()) })
}

// label addresses a list entry by the first field that it is sorted by.
func (t *Type) label(entry *doc.Node) string {
	if len(t.sortBy) == 0 || entry.Str(t.sortBy[0]) == "" {
		return ""
	}
	return doc.Quote(entry.Str(t.sortBy[0]))
}

// By pairs the entries whose key no other entry of their side has. An entry
// whose key is "" sits out.
func (p *Pairing) By(key func(*doc.Node) string) {
	if len(p.Old) == 0 || len(p.New) == 0 {
		return
	}
	unique := func(entries []*doc.Node) (keys []string, byKey map[string]*doc.Node) {
		byKey = make(map[string]*doc.Node, len(entries))
		for _, entry := range entries {
			k := key(entry)
			if _, taken := byKey[k]; taken || k == "" {
				entry = nil
			}
			keys, byKey[k] = append(keys, k), entry
		}
		return keys, byKey
	}
	keys, olds := unique(p.Old)
	_, news := unique(p.New)
	var pairs []Match
	for _, k := range keys {
		if olds[k] != nil && news[k] != nil {
			pairs = append(pairs, Match{Old: olds[k], New: news[k]})
		}
	}
	p.Take(pairs)
}

// Take records pairs of entries, which then leave Old and New.
func (p *Pairing) Take(pairs []Match) {
	taken := make(map[*doc.Node]bool, 2*len(pairs))
	for _, pair := range pairs {
		taken[pair.Old], taken[pair.New] = true, true
	}
	p.Old = slices.DeleteFunc(p.Old, func(n *doc.Node) bool { return taken[n] })
	p.New = slices.DeleteFunc(p.New, func(n *doc.Node) bool { return taken[n] })
	p.matches = append(p.matches, pairs...)
}

// Matches ends the pairing: what is left was removed or added. It labels each
// match that has no label yet, and sorts them by label.
func (p *Pairing) Matches(label func(Match) string) []Match {
	matches := p.matches
	for _, entry := range p.Old {
		matches = append(matches, Match{Old: entry})
	}
	for _, entry := range p.New {
		matches = append(matches, Match{New: entry})
	}
	for i, m := range matches {
		if m.Label == "" {
			matches[i].Label = label(m)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return strings.Compare(a.Label, b.Label) })
	return matches
}

// Entry returns the entry of either side.
func (m Match) Entry() *doc.Node { return either(m.Old, m.New) }

// Shared returns the text at keys if no side of the match has another.
func (m Match) Shared(keys ...string) string {
	if m.Old != nil && m.New != nil && m.Old.Str(keys...) != m.New.Str(keys...) {
		return ""
	}
	return m.Entry().Str(keys...)
}

// Label addresses one entry of the list, as a diff that adds it would.
func (t *Type) Label(entry *doc.Node) string {
	if t.match != nil {
		if matches := t.match(&Pairing{New: []*doc.Node{entry}}); len(matches) == 1 {
			return matches[0].Label
		}
	}
	return t.label(entry)
}

// Unshared returns the entries of two sorted sets that only one of them has.
func (t *Type) Unshared(a, b *doc.Node) []*doc.Node {
	if doc.Same(a, b) {
		return nil
	}
	var unshared []*doc.Node
	zip(doc.Pointers(a.Items()), doc.Pointers(b.Items()), t.compareIdentity, func(a, b *doc.Node) {
		if !doc.Same(a, b) {
			unshared = append(unshared, a, b)
		}
	})
	return slices.DeleteFunc(unshared, func(n *doc.Node) bool { return n == nil })
}

// Reordered reports whether the pairs so far stand in another order in the new
// list than in the old.
func (p *Pairing) Reordered() bool {
	partner, isPaired := map[*doc.Node]*doc.Node{}, map[*doc.Node]bool{}
	for _, m := range p.matches {
		partner[m.Old], isPaired[m.New] = m.New, true
	}
	news := slices.DeleteFunc(doc.Pointers(p.AllNew), func(n *doc.Node) bool { return !isPaired[n] })
	olds := slices.DeleteFunc(doc.Pointers(p.AllOld), func(n *doc.Node) bool { return partner[n] == nil })
	return !slices.EqualFunc(olds, news, func(old, new *doc.Node) bool { return partner[old] == new })
}
