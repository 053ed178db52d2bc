package gcpcanon

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// A section is the findings of one tier.
type section struct {
	title string
	lines []*reportLine
}

// A reportLine is the findings that differ only in who they are about.
type reportLine struct {
	foldedLine
	mark            string
	grade           grade
	target, remarks string
	origin          *Origin
	// isJoined says that the line stands for several origins, and has its own copy of the first.
	isJoined bool
}

// These start the lines of a report in plain text.
const (
	gainMark    = "+"
	doubtMark   = "?"
	lossMark    = "-"
	warningMark = "!"
)

// sections returns the parts of the report, with the gravest first.
func (r Report) sections() [tierCount]section {
	var sections [tierCount]section
	add := func(at risk, mark string, origin *Origin, lines []foldedLine) {
		if len(lines) == 0 {
			return
		}
		target, remarks := origin.heading()
		for _, line := range lines {
			sections[at.tier].lines = append(sections[at.tier].lines, &reportLine{line, mark, at.grade, target, remarks, origin, false})
		}
	}
	gainVerb := gaining
	if r.purpose == PurposeAudit {
		gainVerb = holding
	}
	w, k := newWording(), newRanking(r.access)
	for entry := range r.entries() {
		byRisk(entry.Access.gains, k.ofGain, func(at risk, gains []*Delta) { add(at, gainMark, &entry.Origin, w.deltas(gains, gainVerb)) })
		byRisk(entry.Access.doubts, k.ofDoubt, func(at risk, doubts []*Doubt) { add(at, doubtMark, &entry.Origin, w.doubts(doubts)) })
		add(risk{tier: lossTier}, lossMark, &entry.Origin, w.deltas(entry.Access.losses, losing))
	}
	for _, warning := range r.warnings {
		add(risk{tier: warningTier}, warningMark, &warning.Origin, []foldedLine{plainLine(warning.Finding.String())})
	}
	hasGraverGains := false
	for t := range tierCount {
		s := &sections[t]
		s.title = r.title(t, hasGraverGains)
		hasGraverGains = hasGraverGains || slices.ContainsFunc(s.lines, func(line *reportLine) bool { return line.mark == gainMark })
		if slices.ContainsFunc(s.lines, func(line *reportLine) bool { return line.grade != s.lines[0].grade }) {
			slices.SortStableFunc(s.lines, func(a, b *reportLine) int { return cmp.Compare(a.grade, b.grade) })
		}
	}
	sections[routineTier].foldOrigins()
	return sections
}

// foldOrigins joins the lines that say the same of one target, as when each member of a role
// has a Terraform resource of its own. A short list keeps each member beside its resource.
func (s *section) foldOrigins() {
	const longestUnfolded = 20
	if len(s.lines) <= longestUnfolded {
		return
	}
	type sameness struct {
		statement
		target, remarks, input string
		// alone keeps apart a line that no Terraform resource stands for.
		alone *reportLine
	}
	s.lines = joinAlike(s.lines, func(at **reportLine) sameness {
		line := *at
		if len(line.origin.Addresses) == 0 || line.origin.Moved {
			return sameness{alone: line}
		}
		return sameness{line.statement, line.target, line.remarks, line.origin.Input, nil}
	}, func(first, other **reportLine) { (*first).join(*other) })
}

func (l *reportLine) join(other *reportLine) {
	if !l.isJoined {
		// Other lines have the same origin, and its addresses are the report's own.
		l.origin, l.isJoined = new(l.origin.clone()), true
	}
	l.subjects = append(l.subjects, other.subjects...)
	l.origin.Addresses = append(l.origin.Addresses, other.origin.Addresses...)
}

// startsTarget reports whether a line is the first of its target.
func (s section) startsTarget(i int) bool {
	return i == 0 || s.lines[i].target != s.lines[i-1].target || s.lines[i].remarks != s.lines[i-1].remarks
}

// A palette has the escapes that colour a line of a terminal, by the line's mark. The nil
// palette colours nothing.
type palette map[string]string

const titleMark = "title"

func terminalPalette() palette {
	const bold, red, green, yellow = "\x1b[1m", "\x1b[31m", "\x1b[32m", "\x1b[33m"
	return palette{titleMark: bold, gainMark: red, lossMark: green, doubtMark: yellow, warningMark: yellow}
}

// line returns a line with control characters escaped, in the colour of its mark.
func (p palette) line(mark, text string) string {
	const reset = "\x1b[0m"
	if p[mark] == "" {
		return usertext.Line(text)
	}
	return p[mark] + usertext.Line(text) + reset
}

// String returns the verdict, then the findings with the gravest first, then the warnings and
// notes. Findings are grouped by target, and each ends with its origin in brackets. Control
// characters are escaped. Later releases may word it differently.
func (r Report) String() string { return r.text(nil) }

// Colored returns what String does, in colour for a terminal.
func (r Report) Colored() string { return r.text(terminalPalette()) }

func (r Report) text(p palette) string {
	lines := []string{p.line(titleMark, r.headline(usertext.Quote))}
	add := func(more ...string) { lines = append(lines, more...) }
	for t, s := range r.sections() {
		if len(s.lines) > 0 {
			add("", p.line(titleMark, s.title))
		}
		for i, line := range s.lines {
			if s.startsTarget(i) {
				add(usertext.Line("  " + line.target + line.remarks))
			}
			colour := line.mark
			if tier(t) == acceptedTier || tier(t) == routineTier {
				colour = ""
			}
			add(p.line(colour, line.text()))
			if line.ruling != "" {
				add(usertext.Line("      " + line.ruling))
			}
		}
	}
	if len(r.notes) > 0 {
		add("", p.line(titleMark, notesTitle))
	}
	for _, note := range r.notes {
		add(usertext.Line("  " + note))
	}
	return strings.Join(lines, "\n")
}

func (l *reportLine) text() string {
	origin := l.origin.words()
	if origin == "" {
		return "    " + l.mark + " " + l.String()
	}
	return "    " + l.mark + " " + l.String() + " [" + origin + "]"
}
