// Command gcpcanon compares, formats and checks Google Cloud documents. It is a
// thin layer over package equivalence. Run it with no arguments for a tour, or
// with -h for its usage.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
)

const usage = `Usage: gcpcanon COMMAND [FLAGS] FILE...

  diff A B            what differs in meaning
  drift DESIRED LIVE  the same, less what the server chooses
  access OLD NEW      who gains or loses access
  dry-run FILE        the same, if a perimeter's dry run were enforced
  check FILE...       mistakes, with their lines, and how to mend them
  fmt FILE            the document as deterministic JSON

  plan PLAN           who gains access if a Terraform plan, as show -json prints it, is applied

  org diff OLD NEW    what changed between two exports of Cloud Asset Inventory
  org access OLD NEW  who gained or lost access between them
  org who EXPORT RESOURCE ROLE-OR-PERMISSION
                      who holds it, and by which grant

A file is JSON or YAML, and - is standard input. An export may also be a folder.
Exit status: 0 same, clean, or proved to add no access; 1 otherwise; 2 trouble.

Flags:
`

// These are the exit codes, which follow those of diff(1).
const (
	exitSame = iota
	exitDifferent
	exitTrouble
)

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	code, output, err := execute(args, stdin, stderr)
	// A check of several files has output even if some of them could not be read.
	if output != "" {
		_, writeErr := io.WriteString(stdout, output)
		err = errors.Join(err, writeErr)
	}
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			_, _ = fmt.Fprintln(stderr, "gcpcanon:", line)
		}
		return exitTrouble
	}
	return code
}

func execute(args []string, stdin io.Reader, stderr io.Writer) (code int, output string, err error) {
	if len(args) == 0 {
		output, err = tour()
		return exitSame, output, err
	}
	inv, err := parseArgs(args)
	if errors.Is(err, flag.ErrHelp) {
		return exitSame, help(), nil
	} else if err != nil {
		return exitTrouble, "", fmt.Errorf("%w; see gcpcanon -h", err)
	}
	inv.stderr = stderr
	return inv.run(func(name string) (io.ReadCloser, error) {
		if name == "-" {
			return io.NopCloser(stdin), nil
		}
		return os.Open(name)
	})
}
