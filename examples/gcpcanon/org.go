package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/inventory"
)

// org runs org diff, org access or org who.
func (inv *invocation) org(ctx context.Context, open opener) (code int, output string, err error) {
	// Nearly all of the heap is text that stays, so collecting garbage more often costs
	// little time and saves much memory.
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(30)
		defer debug.SetGCPercent(usual)
	}
	status := newStatusLine(inv.stderr)
	defer status.clear()

	old, err := readExport(ctx, open, inv.files[0], status)
	if err != nil {
		return exitTrouble, "", err
	}
	if inv.command == "org who" {
		holders, err := old.Who(ctx, inv.question[0], inv.question[1], inv.options...)
		if err != nil {
			return exitTrouble, "", err
		}
		return exitSame, render(inv, holders, holders.String()), nil
	}
	new, err := readExport(ctx, open, inv.files[1], status)
	if err != nil {
		return exitTrouble, "", err
	}
	status.show(fmt.Sprintf("comparing %d assets with %d", old.Len(), new.Len()))
	if inv.command == "org access" {
		return inv.report(old.CompareAccess(ctx, new, inv.options...))
	}
	diff, err := old.Diff(ctx, new, inv.options...)
	if err != nil {
		return exitTrouble, "", err
	}
	status.clear()
	if skipped := total(old.Skipped()) + total(new.Skipped()); skipped > 0 {
		_, _ = fmt.Fprintf(inv.stderr, "gcpcanon: the content of %d assets of other kinds was not compared\n", skipped)
	}
	return exitCode(len(diff) == 0), render(inv, diff, diff.String()), nil
}

func total(counts map[string]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

func readExport(ctx context.Context, open opener, name string, status *statusLine) (*inventory.Export, error) {
	progress := inventory.WithProgress(func(assets int) { status.update(fmt.Sprintf("reading %q: %d assets", name, assets)) })
	if name != "-" {
		return inventory.Open(ctx, name, progress)
	}
	stdin, err := open(name)
	if err != nil {
		return nil, err
	}
	export, err := inventory.Read(ctx, stdin, progress)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return export, nil
}

// report turns what the library answered for a plan or an organization into the
// command's result.
func (inv *invocation) report(report gcpcanon.Report, err error) (code int, output string, _ error) {
	switch {
	case err != nil:
		return exitTrouble, "", err
	case inv.markdown:
		return exitCode(report.IsSafe()), report.Markdown(), nil
	}
	return exitCode(report.IsSafe()), render(inv, report, report.String()), nil
}

func exitCode(passed bool) int {
	if passed {
		return exitSame
	}
	return exitDifferent
}

// A statusLine is one line of a terminal that is written over. It writes nothing to a
// file or a pipe.
type statusLine struct {
	terminal io.Writer
	shownAt  time.Time
}

func newStatusLine(stderr io.Writer) *statusLine {
	if file, isFile := stderr.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			return &statusLine{terminal: file}
		}
	}
	return &statusLine{terminal: io.Discard}
}

func (s *statusLine) show(text string) {
	const eraseLine = "\r\x1b[K"
	_, _ = io.WriteString(s.terminal, eraseLine+text) // Progress is not worth failing for.
	s.shownAt = time.Now()
}

// update is show, but no more often than anyone can read.
func (s *statusLine) update(text string) {
	if time.Since(s.shownAt) > 100*time.Millisecond {
		s.show(text)
	}
}

func (s *statusLine) clear() { s.show("") }
