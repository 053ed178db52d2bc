package gcpcanon

import "slices"

// deltas returns the lines for some gains or losses.
func (w *wording) deltas(deltas []*Delta, v verb) []foldedLine {
	shown, rest := fewChains(deltas, func(d *Delta) *Delta { return d })
	findings := make([]wordedFinding, len(shown))
	for i, d := range shown {
		findings[i] = worded(d, d.subject(), w.statement(d, v))
	}
	return append(fold(findings), rest...)
}

func (w *wording) doubts(doubts []*Doubt) []foldedLine {
	shown, rest := fewChains(doubts, func(d *Doubt) *Delta { return &d.Delta })
	findings := make([]wordedFinding, len(shown))
	for i, d := range shown {
		findings[i] = worded(&d.Delta, d.subject(), d.statement())
	}
	return append(fold(findings), rest...)
}

// A wordedFinding is the sentence for a finding, and where it holds.
type wordedFinding struct {
	sentence
	// places lists where the access changes, if that is not where the change is made.
	places []Resource
}

type sentence struct {
	subject string
	statement
}

func worded(d *Delta, subject string, s statement) wordedFinding {
	finding := wordedFinding{sentence: sentence{subject, s}}
	if d.Resource != "" && d.Resource != d.Origin.Target {
		finding.places = []Resource{d.Resource}
	}
	return finding
}

// A foldedLine is a statement with all its subjects.
type foldedLine struct {
	statement
	subjects []string
}

func (l foldedLine) String() string { return l.about(l.subjects...) }

// fold puts on one line the findings that differ only in who they are about. It first folds those
// that differ only in where a changed role is granted.
func fold(findings []wordedFinding) []foldedLine {
	findings = joinAlike(findings, func(f *wordedFinding) sentence { return f.sentence }, func(first, other *wordedFinding) {
		first.places = append(first.places, other.places...)
	})
	lines := make([]foldedLine, len(findings))
	for i, f := range findings {
		lines[i] = foldedLine{f.statement, []string{f.subject}}
		if places := slices.Compact(f.places); len(places) > 0 {
			lines[i].before = "on " + shortName(places[0]) + andMore(len(places)-1) + ", " + f.before
		}
	}
	return joinAlike(lines, func(l *foldedLine) statement { return l.statement }, func(first, other *foldedLine) {
		first.subjects = append(first.subjects, other.subjects...)
	})
}

// joinAlike joins each item into the first that has its key, and returns what is left, in place.
func joinAlike[T any, K comparable](items []T, keyOf func(*T) K, join func(first, other *T)) []T {
	if len(items) < 2 {
		return items
	}
	positions := map[K]int{}
	kept := items[:0]
	for i := range items {
		key := keyOf(&items[i])
		position, isRepeat := positions[key]
		if isRepeat {
			join(&kept[position], &items[i])
			continue
		}
		positions[key] = len(kept)
		kept = append(kept, items[i])
	}
	return kept
}

// plainLine returns a line that has no subject.
func plainLine(text string) foldedLine { return foldedLine{statement: statement{after: text}} }
