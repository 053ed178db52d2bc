package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

type opener func(name string) (io.ReadCloser, error)

func (inv *invocation) run(open opener) (code int, output string, err error) {
	if err := inv.readRoles(open); err != nil {
		return exitTrouble, "", err
	}
	if inv.command == "check" {
		return inv.check(open)
	}
	if inv.command == "plan" {
		return inv.plan(context.Background(), open)
	}
	if strings.HasPrefix(inv.command, "org ") {
		return inv.org(context.Background(), open)
	}
	docs := make([][]byte, len(inv.files))
	for i, name := range inv.files {
		docs[i], err = read(open, name)
		if err != nil {
			return exitTrouble, "", err
		}
	}
	kind, err := inv.kindOf(inv.files, docs)
	if err != nil {
		return exitTrouble, "", err
	}
	passed, output, err := inv.apply(kind, docs)
	if err != nil {
		return exitTrouble, "", inv.blame(err)
	}
	return exitCode(passed), output, nil
}

func read(open opener, name string) ([]byte, error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	// One byte past the limit is enough for the library to refuse it.
	data, err := io.ReadAll(io.LimitReader(file, gcpcanon.MaxDocumentSize+1))
	return data, errors.Join(err, file.Close())
}

// kindOf returns the kind that -kind names, or else detects it. Either file may
// decide, since an empty document does not show its kind.
func (inv *invocation) kindOf(names []string, docs [][]byte) (equivalence.Kind, error) {
	if inv.kind != 0 {
		return inv.kind, nil
	}
	var kind equivalence.Kind
	var failure error
	for i, doc := range docs {
		detected, err := equivalence.Detect(doc)
		if errors.Is(err, gcpcanon.ErrWrongKind) && someKindTakes(doc) {
			err = fmt.Errorf("%w; name its kind with -kind", err)
		}
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("%s: %w", names[i], err))
		} else if kind == 0 || strings.TrimSpace(string(docs[0])) == "{}" {
			kind = detected
		}
	}
	if kind == 0 {
		return 0, failure
	}
	return kind, nil
}

// someKindTakes reports whether naming a kind would get the document read.
func someKindTakes(doc []byte) bool {
	return slices.ContainsFunc(equivalence.Kinds(), func(kind equivalence.Kind) bool {
		_, err := kind.Canonical(doc)
		return err == nil
	})
}

// blame names the file that caused err.
func (inv *invocation) blame(err error) error {
	var parseErr *gcpcanon.ParseError
	switch {
	case len(inv.files) == 1:
		return fmt.Errorf("%s: %w", inv.files[0], err)
	case errors.As(err, &parseErr) && parseErr.Document > 0:
		return fmt.Errorf("%s: %w", inv.files[parseErr.Document-1], parseErr)
	}
	return err
}

func (inv *invocation) apply(kind equivalence.Kind, docs [][]byte) (passed bool, output string, err error) {
	switch inv.command {
	case "diff", "drift":
		compare := kind.Diff
		if inv.command == "drift" {
			compare = kind.Drift
		}
		diff, err := compare(docs[0], docs[1], inv.options...)
		return len(diff) == 0, render(inv, diff, diff.String()), err
	case "access":
		access, err := kind.CompareAccess(docs[0], docs[1], inv.options...)
		return access.IsSafe(), render(inv, access, access.String()), err
	case "dry-run":
		access, err := compareDryRun(kind, docs[0], inv.options)
		return access.IsSafe(), render(inv, access, access.String()), err
	}
	if inv.canonical {
		canonical, err := kind.Canonical(docs[0], inv.options...)
		return true, string(canonical) + "\n", err
	}
	formatted, err := kind.Format(docs[0])
	return true, string(formatted), err
}

func compareDryRun(kind equivalence.Kind, doc []byte, options []gcpcanon.Option) (gcpcanon.Access, error) {
	if kind != equivalence.Perimeter {
		return gcpcanon.Access{}, fmt.Errorf("only a perimeter has a dry run, and the kind of this document is %s", kind)
	}
	perimeters, err := perimeter.ParseList(doc)
	if err != nil {
		return gcpcanon.Access{}, err
	}
	return perimeters.CompareDryRun(options...), nil
}

// render returns the result as JSON or as lines of text.
func render(inv *invocation, result any, text string) string {
	if inv.json {
		encoded, _ := json.MarshalIndent(result, "", "  ") // the library's results always encode
		text = string(encoded)
	}
	if text == "" {
		return ""
	}
	return text + "\n"
}
