package main

import (
	"errors"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gcpcanon/gcpcanon"
)

func (inv *invocation) addCheckFlags(flags *flag.FlagSet) {
	flags.BoolVar(&inv.strict, "strict", false, "with check, fail on warnings as well as on errors")
	flags.Func("as-of", "with check, report the conditions that have expired by this `TIME`: now, a date or RFC 3339", func(text string) error {
		now, err := parseTime(text)
		inv.options = append(inv.options, gcpcanon.AsOf(now))
		return err
	})
	flags.Func("severity", "with check, report a code as error, warning or off, given as `CODE=LEVEL`; may be repeated", func(pair string) error {
		option, err := parseSeverity(pair)
		inv.options = append(inv.options, option)
		return err
	})
}

func parseTime(text string) (time.Time, error) {
	if text == "now" {
		return time.Now(), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, errors.New("want now, a date such as 2031-01-01, or a time such as 2031-01-01T09:00:00Z")
}

func parseSeverity(pair string) (gcpcanon.Option, error) {
	name, level, _ := strings.Cut(pair, "=")
	code, severity := gcpcanon.Code(name), gcpcanon.Severity(level)
	switch {
	case !code.IsValid():
		return nil, fmt.Errorf("there is no code %q", name)
	case level == "off":
		return gcpcanon.Silence(code), nil
	case severity == gcpcanon.SeverityError || severity == gcpcanon.SeverityWarning:
		return gcpcanon.WithSeverity(code, severity), nil
	}
	return nil, errors.New("want CODE=error, CODE=warning or CODE=off")
}

// A fileFinding is a finding as -json prints it. It names its file only if there are several.
type fileFinding struct {
	File string `json:"file,omitempty"`
	gcpcanon.Finding
}

// check checks every file, even after one that cannot be read. Such files are
// reported in err, beside the output for the others.
func (inv *invocation) check(open opener) (code int, output string, err error) {
	all := []fileFinding{} // It is not nil, so that -json prints [] for no findings.
	var lines []string
	var failures []error
	for _, name := range inv.files {
		findings, err := inv.checkFile(open, name)
		if err != nil {
			failures = append(failures, err)
		}
		for _, finding := range findings {
			if inv.strict || finding.Severity == gcpcanon.SeverityError {
				code = exitDifferent
			}
			lines = append(lines, position(name, finding.Line)+": "+finding.String())
			entry := fileFinding{Finding: finding}
			if len(inv.files) > 1 {
				entry.File = name
			}
			all = append(all, entry)
		}
	}
	if len(failures) < len(inv.files) {
		output = render(inv, all, strings.Join(lines, "\n"))
	}
	if len(failures) > 0 {
		code = exitTrouble
	}
	return code, output, errors.Join(failures...)
}

func (inv *invocation) checkFile(open opener, name string) ([]gcpcanon.Finding, error) {
	doc, err := read(open, name)
	if err != nil {
		return nil, err
	}
	kind, err := inv.kindOf([]string{name}, [][]byte{doc})
	if err != nil {
		return nil, err
	}
	findings, err := kind.CheckWith(doc, inv.options...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return findings, nil
}

// position returns FILE:LINE, which editors and CI systems turn into a link. A name
// that holds a control character is quoted, so that it cannot pass for a finding.
func position(name string, line int) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		name = strconv.Quote(name)
	}
	return name + ":" + strconv.Itoa(max(line, 1))
}
