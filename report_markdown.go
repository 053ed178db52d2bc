package gcpcanon

import (
	"fmt"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// GitHub refuses a comment of more than 65,536 characters. These limits leave room for the
// headings and the notes, and keep one long finding from crowding out the others.
const (
	longestFindings = 56_000
	longestNotes    = 4_000
	longestCodeSpan = 4_000
	longestSubjects = longestCodeSpan / 2
	// A reviewer opens a longer list of routine gains only on demand.
	longestOpenList = 10
)

// Markdown returns the report as a comment for a pull request. Every text that could come
// from a user stands in a code span, so it cannot become a link, a mention or HTML. If the
// findings do not fit into one GitHub comment, the least grave are left out, and the comment
// says how many of each kind.
func (r Report) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s\n", r.headline(codeSpan))
	var leftOut []string
	for t, s := range r.sections() {
		s = s.withShortLines()
		shown := 0
		if leftOut == nil {
			shown = s.writeMarkdown(&out, longestFindings, tier(t) == routineTier)
		}
		if rest := s.findingsFrom(shown); rest > 0 {
			leftOut = append(leftOut, fmt.Sprintf("%d more under %s", rest, codeSpan(s.title)))
		}
	}
	if leftOut != nil {
		fmt.Fprintf(&out, "\n**Left out, since a comment is limited in length:** %s. The text report shows them.\n", usertext.List(leftOut))
	}
	notes := section{title: notesTitle}
	for _, note := range r.notes {
		notes.lines = append(notes.lines, &reportLine{foldedLine: plainLine(note), origin: new(Origin)})
	}
	if shown := notes.writeMarkdown(&out, out.Len()+longestNotes, false); shown < len(r.notes) {
		fmt.Fprintf(&out, "\nThe text report has %s.\n", count(len(r.notes)-shown, "more note"))
	}
	return out.String()
}

// withShortLines divides the lines that name many, so that cutting a line short hides nobody.
func (s section) withShortLines() section {
	var lines []*reportLine
	for _, line := range s.lines {
		subjects, first, length := line.subjects, 0, 0
		for i, subject := range subjects {
			length += len(subject) + len(", ")
			if length > longestSubjects && i > first {
				lines = append(lines, line.with(subjects[first:i]))
				first, length = i, len(subject)
			}
		}
		lines = append(lines, line.with(subjects[first:]))
	}
	s.lines = lines
	return s
}

// with returns a copy of the line with other subjects.
func (l reportLine) with(subjects []string) *reportLine {
	l.subjects = subjects
	return &l
}

// findingsFrom counts the findings in the lines from one on.
func (s section) findingsFrom(first int) (count int) {
	for _, line := range s.lines[first:] {
		count += max(len(line.subjects), 1)
	}
	return count
}

// writeMarkdown writes the lines that fit before the text has a length, and returns their number.
func (s section) writeMarkdown(out *strings.Builder, longest int, mayFold bool) (shown int) {
	var items strings.Builder
	for ; shown < len(s.lines); shown++ {
		item := s.markdownItem(shown)
		if out.Len()+items.Len()+len(item) > longest {
			break
		}
		items.WriteString(item)
	}
	switch {
	case shown == 0:
	case mayFold && shown > longestOpenList:
		fmt.Fprintf(out, "\n<details><summary>%s (%d)</summary>\n\n%s\n</details>\n", s.title, s.findingsFrom(0), &items)
	default:
		fmt.Fprintf(out, "\n#### %s\n\n%s", s.title, &items)
	}
	return shown
}

func (s section) markdownItem(i int) string {
	line := s.lines[i]
	item := "- " + codeSpan(line.String())
	if origin := line.origin.words(); origin != "" {
		item += " by " + codeSpan(origin)
	}
	if line.ruling != "" {
		item += " **" + codeSpan(line.ruling) + "**"
	}
	if line.target == "" {
		return item + "\n"
	}
	item = "  " + item + "\n"
	if s.startsTarget(i) {
		item = "- " + codeSpan(line.target) + line.remarks + "\n" + item
	}
	return item
}

// codeSpan fences one line of text with more backticks than it has in a row.
func codeSpan(text string) string {
	text = usertext.Line(text)
	if len(text) > longestCodeSpan {
		text = strings.ToValidUTF8(text[:longestCodeSpan], "") + "… (cut short; see the text report)"
	}
	longestRun, run := 0, 0
	for _, c := range text {
		run++
		if c != '`' {
			run = 0
		}
		longestRun = max(longestRun, run)
	}
	fence := strings.Repeat("`", longestRun+1)
	if longestRun > 0 || text == "" {
		// The spaces keep a backtick in the text from joining the fence. Markdown
		// drops one space at each end, so they do not show.
		text = " " + text + " "
	}
	return fence + text + fence
}
