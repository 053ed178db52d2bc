package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
)

// An invocation is a parsed command line.
type invocation struct {
	command   string
	files     []string
	kind      equivalence.Kind // zero to detect it
	json      bool
	markdown  bool
	canonical bool
	strict    bool
	options   []gcpcanon.Option
	roleFiles []string
	// question holds the resource and the role or permission of org who.
	question []string
	stderr   io.Writer
}

// argumentCounts gives the number of arguments of each command. Only check takes more.
var argumentCounts = map[string]int{
	"diff": 2, "drift": 2, "access": 2, "dry-run": 1, "check": 1, "fmt": 1, "plan": 1,
	"org diff": 2, "org access": 2, "org who": 3,
}

// flags returns the flags, and a function that collects the options they set.
func (inv *invocation) flags() (*flag.FlagSet, func()) {
	flags := flag.NewFlagSet("gcpcanon", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("kind", "read the files as this `kind`: "+kindNames(), func(name string) (err error) {
		inv.kind, err = equivalence.ParseKind(name)
		return err
	})
	flags.BoolVar(&inv.json, "json", false, "print the result as JSON")
	flags.BoolVar(&inv.markdown, "markdown", false, "with plan or org access, print the report as Markdown")
	flags.BoolVar(&inv.canonical, "canonical", false, "with fmt, print the comparison key in place of the wire form")
	flags.Func("project", "treat a project's ID as its number, given as `ID=NUMBER`; may be repeated", func(pair string) error {
		id, number, _ := strings.Cut(pair, "=")
		if strings.Trim(id, "0123456789") == "" || number == "" || strings.Trim(number, "0123456789") != "" {
			return errors.New("want ID=NUMBER")
		}
		inv.options = append(inv.options, gcpcanon.ProjectNumbers(map[string]string{id: number}))
		return nil
	})
	flags.Func("roles", "judge access by the permissions of the roles in this `FILE`; may be repeated", func(name string) error {
		inv.roleFiles = append(inv.roleFiles, name)
		return nil
	})
	inv.addCheckFlags(flags)
	flags.Func("ignore-path", "set aside the field at this `path`, such as labels.team; may be repeated", func(path string) error {
		option, err := gcpcanon.IgnorePaths(path)
		inv.options = append(inv.options, option)
		return err
	})
	switches := map[*bool]gcpcanon.Option{
		flags.Bool("ignore-descriptions", false, "set aside titles and descriptions"):                            gcpcanon.IgnoreDescriptions(),
		flags.Bool("ignore-unknown", false, "set aside fields that gcpcanon does not know"):                      gcpcanon.IgnoreUnknownFields(),
		flags.Bool("dry-run", false, "with access, plan or org access, judge dry runs as if they were enforced"): gcpcanon.AsIfDryRunEnforced(),
	}
	return flags, func() {
		for on, option := range switches {
			if *on {
				inv.options = append(inv.options, option)
			}
		}
	}
}

func kindNames() string {
	var names []string
	for _, kind := range equivalence.Kinds() {
		names = append(names, kind.String())
	}
	return strings.Join(names, ", ")
}

func help() string {
	var text strings.Builder
	text.WriteString(usage)
	flags, _ := new(invocation).flags()
	flags.SetOutput(&text)
	flags.PrintDefaults()
	return text.String()
}

// parseArgs takes flags before, between or after the other arguments.
func parseArgs(args []string) (*invocation, error) {
	inv := new(invocation)
	flags, collectOptions := inv.flags()
	var words []string
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		rest := flags.Args()
		if parsed := len(args) - len(rest); len(rest) == 0 || parsed > 0 && args[parsed-1] == "--" {
			words = append(words, rest...)
			break
		}
		words = append(words, rest[0])
		args = rest[1:]
	}
	collectOptions()
	if len(words) == 0 {
		return nil, errors.New("name a command")
	}
	inv.command, inv.files = words[0], words[1:]
	if inv.command == "org" && len(words) > 1 {
		inv.command, inv.files = "org "+words[1], words[2:]
	}
	switch count, known := argumentCounts[inv.command]; {
	case inv.command == "help":
		return nil, flag.ErrHelp
	case inv.command == "org":
		return nil, errors.New("follow org with diff, access or who")
	case inv.markdown && (inv.json || inv.command != "plan" && inv.command != "org access"):
		return nil, errors.New("-markdown is for plan and org access, in place of -json")
	case !known:
		return nil, fmt.Errorf("there is no command %q", inv.command)
	case inv.command == "check" && len(inv.files) == 0:
		return nil, errors.New("check takes one file or more")
	case inv.command != "check" && len(inv.files) != count:
		return nil, fmt.Errorf("%s takes %d argument(s), not %d", inv.command, count, len(inv.files))
	case readsInputTwice(slices.Concat(inv.files, inv.roleFiles)):
		return nil, errors.New("only one file can be standard input")
	}
	if inv.command == "org who" {
		inv.files, inv.question = inv.files[:1], inv.files[1:]
	}
	return inv, nil
}

func readsInputTwice(files []string) bool {
	first := slices.Index(files, "-")
	return first >= 0 && slices.Contains(files[first+1:], "-")
}
