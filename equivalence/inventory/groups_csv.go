package inventory

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// These are the titles of the columns, the most telling first. Case, spaces, underscores and
// a remark in brackets do not count.
var (
	groupTitles  = []string{"groupEmail", "groupAddress", "groupKey", "group"}
	memberTitles = []string{"memberEmail", "memberAddress", "memberKey", "member", "email"}
	typeTitles   = []string{"memberType", "type"}
)

// A header says where the columns of a CSV are.
type header struct {
	comma rune
	// linesBefore counts the lines above it, such as a title.
	linesBefore int
	// typ is -1 if there is no such column.
	group, member, typ, width int
}

func newCSVReader(input io.Reader, comma rune) *csv.Reader {
	reader := csv.NewReader(input)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = comma, -1, true
	// Trimming would take the tab before an empty cell for a space.
	reader.TrimLeadingSpace = comma != '\t'
	return reader
}

// findHeader looks for a header in the first lines of a file.
func findHeader(start string) (h header, isFound bool) {
	const mostLinesBefore = 10
	for line := range strings.Lines(start) {
		for _, h.comma = range ",;\t|" {
			if !strings.ContainsRune(line, h.comma) {
				continue
			}
			titles, _ := newCSVReader(strings.NewReader(line), h.comma).Read() // A line that is no CSV has no titles.
			h.group, h.member, h.typ, h.width = column(titles, groupTitles), column(titles, memberTitles), column(titles, typeTitles), len(titles)
			if h.group >= 0 && h.member >= 0 {
				return h, true
			}
		}
		h.linesBefore++
		if h.linesBefore > mostLinesBefore {
			break
		}
	}
	return header{}, false
}

func column(titles, wanted []string) int {
	for _, name := range wanted {
		position := slices.IndexFunc(titles, func(title string) bool {
			title, _, _ = strings.Cut(title, "[")
			return usertext.Alike(strings.Join(strings.Fields(title), ""), name)
		})
		if position >= 0 {
			return position
		}
	}
	return -1
}

// largestCSV has room for about four million memberships. A small gzip file could hold any number.
const largestCSV = 256 << 20

func (r *groupReader) readCSV(input io.Reader, h header) error {
	limited := &io.LimitedReader{R: input, N: largestCSV + 1}
	reader := newCSVReader(limited, h.comma)
	groups := map[string]*option.Group{}
	for {
		row, err := reader.Read()
		if limited.N == 0 {
			return &gcpcanon.ParseError{Cause: gcpcanon.ErrTooLarge, Detail: fmt.Sprintf("a CSV may have %d MiB; split it into the files of a folder", largestCSV>>20)}
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if bad, isBad := errors.AsType[*csv.ParseError](err); isBad {
			return &gcpcanon.ParseError{Cause: gcpcanon.ErrSyntax, Line: bad.Line, Detail: bad.Err.Error()}
		}
		if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		if line <= h.linesBefore {
			continue
		}
		if fault := h.addRow(groups, row); fault != "" {
			return &gcpcanon.ParseError{Cause: gcpcanon.ErrWrongType, Line: line, Detail: fault}
		}
	}
	for address, group := range groups {
		r.add(address, *group)
	}
	return nil
}

// addRow adds the membership in a row, or says what is wrong with it.
func (h header) addRow(groups map[string]*option.Group, row []string) (fault string) {
	cell := func(position int) string {
		if position < 0 || position >= len(row) {
			return ""
		}
		return strings.TrimSpace(row[position])
	}
	address, member, typ := strings.TrimPrefix(cell(h.group), "group:"), cell(h.member), cell(h.typ)
	hasReturn := func(cell string) bool { return strings.Contains(cell, "\r") }
	group := groups[address]
	isValid := group != nil || isAddress(address)
	switch {
	case address == "" && strings.TrimSpace(strings.Join(row, "")) == "":
		return ""
	case !isValid && slices.ContainsFunc(row, hasReturn):
		return "the lines end in a bare carriage return; save the file with line feeds"
	// Files that were joined repeat their header.
	case !isValid && column(row, groupTitles) == h.group && column(row, memberTitles) == h.member:
		return ""
	case !isValid:
		return "want the address of a group, got " + usertext.Quote(address)
	case len(row) <= h.member || len(row) > h.width && strings.TrimSpace(strings.Join(row[h.width:], "")) != "":
		return fmt.Sprintf("the row has %d cells, and the header %d", len(row), h.width)
	}
	if group == nil {
		group = new(option.Group)
		groups[address] = group
	}
	// A row with no member is how a file says that a group is empty.
	if (member != "" || typ != "") && !addMember(group, member, typ, option.Membership{}) {
		return "want the address of a member, got " + usertext.Quote(member)
	}
	return ""
}
