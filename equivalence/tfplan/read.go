package tfplan

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

const howToPrint = "print a saved plan with terraform show -json FILE or tofu show -json FILE"

// Read reads the JSON form of a plan, which may be in gzip. It keeps only the parts that it
// needs. It measures the input first, so it holds one that cannot seek in memory meanwhile.
//
// Text that is not such a plan is refused with a [gcpcanon.ParseError]. So is a plan that
// errored, is incomplete, was sanitized or has a format version other than 0.2 and 1.x,
// because it may not show every change; its cause is [gcpcanon.ErrWrongKind].
func Read(input io.Reader) (*Plan, error) {
	if input == nil {
		return nil, fmt.Errorf("%w: there is no input to read a plan from", gcpcanon.ErrInvalid)
	}
	reopen := doc.Rereadable(input)
	if err := refuseLookalike(bufio.NewReader(doc.Decoded(reopen()))); err != nil {
		return nil, err
	}
	if err := doc.Measure(reopen, MaxPlanSize, MaxPlanValues, newPlanReader().readTop); err != nil {
		return nil, err
	}
	r := newPlanReader()
	if err := doc.Walk(reopen(), MaxPlanSize, MaxPlanValues, r.readTop); err != nil {
		return nil, withAdvice(err)
	}
	return r.finish()
}

func refusal(format string, args ...any) error {
	return &gcpcanon.ParseError{Cause: gcpcanon.ErrWrongKind, Detail: fmt.Sprintf(format, args...)}
}

// refuseLookalike names the files that people bring in place of a plan's JSON.
func refuseLookalike(input *bufio.Reader) error {
	start, err := input.Peek(len("[command]"))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return refusal("this is the saved plan itself; %s", howToPrint)
	case bytes.HasPrefix(start, []byte("```")):
		return refusal("remove the Markdown fence")
	case bytes.HasPrefix(start, []byte("[command]")):
		return refusal("the wrapper of a setup action wrote to this file; set terraform_wrapper or tofu_wrapper to false")
	}
	return nil
}

// withAdvice says how to get a plan if the text is not even an object.
func withAdvice(err error) error {
	parseErr, ok := errors.AsType[*gcpcanon.ParseError](err)
	if ok && parseErr.Path == "" && (errors.Is(err, gcpcanon.ErrSyntax) || errors.Is(err, gcpcanon.ErrWrongType)) {
		parseErr.Detail += "; " + howToPrint
	}
	return err
}

// A planReader collects the parts of a plan, which may come in any order.
type planReader struct {
	header    doc.Node // This holds the small members at the top.
	variables doc.Node
	changes   []*change
	config    *configuration
	secrets   *secrets
	actions   []string
	vanished  []*change

	// isListed has the addresses in resource_changes. unlisted holds what only the prior state
	// shows, as far as was known when it was read.
	isListed map[string]bool
	unlisted []*change
	marked   []markedResource

	isPlan, isLog, isSanitized, defersChanges bool
}

func newPlanReader() *planReader {
	return &planReader{secrets: newSecrets(), config: newConfiguration(), isListed: map[string]bool{}}
}

func (r *planReader) readTop(w *doc.Walker) error {
	err := w.Members(func(key string) (err error) {
		switch key {
		case "format_version", "errored", "complete":
			var value doc.Node
			value, err = w.Value()
			r.header.Set(key, value)
		case "variables":
			r.variables, err = w.Value()
		case "planned_values":
			r.isPlan = true
			err = r.readValues(w, true)
		case "resource_drift":
			err = w.Entries(func() error {
				entry, err := w.Value()
				r.secrets.addMarkedSides(entry.Get("change"))
				r.noteDrift(&entry)
				return err
			})
		case "output_changes":
			err = w.Members(func(string) error {
				output, err := w.Value()
				r.secrets.addMarkedSides(&output)
				return err
			})
		case "action_invocations":
			err = w.Entries(func() error {
				action, err := w.Value()
				r.secrets.addMarked(action.Get("config_values"), action.Get("config_sensitive"))
				r.actions = append(r.actions, cmp.Or(action.Str("address"), "action"))
				return err
			})
		case "resource_changes":
			r.isPlan = true
			err = w.Entries(func() error { return r.readChange(w) })
		case "deferred_changes", "deferred_action_invocations":
			err = w.Entries(func() error {
				r.defersChanges = true
				return nil
			})
		case "prior_state":
			err = readAt(w, []string{"values"}, func() error { return r.readValues(w, false) })
		case "configuration":
			err = r.config.read(w)
		case "@level":
			r.isLog = true
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.refuseUnusable()
}

// readAt calls read on the value that some keys lead to, if there is one.
func readAt(w *doc.Walker, keys []string, read func() error) error {
	if len(keys) == 0 {
		return read()
	}
	return w.Members(func(key string) error {
		if key != keys[0] {
			return nil
		}
		return readAt(w, keys[1:], read)
	})
}

func (r *planReader) refuseUnusable() error {
	version := r.header.Str("format_version")
	major, _, _ := strings.Cut(version, ".")
	isOtherThan := func(key, want string) bool { return r.header.Get(key) != nil && r.header.Str(key) != want }
	switch {
	case r.isLog:
		return refusal("this is the log that plan -json prints; save the plan with -out, and %s", howToPrint)
	case version == "":
		return refusal("want a Terraform plan, which has a format_version; %s", howToPrint)
	case isOtherThan("errored", "false"):
		return refusal("the plan errored, so it may not show every change; mend the error and plan again")
	case !r.isPlan:
		return refusal("this lists no planned values, so it is a state and not a plan; %s", howToPrint)
	case major != "1" && version != "0.2":
		// A plan of format 0.1 may not mark what is sensitive, so a report could print that.
		return refusal("the plan has the format version %s, and only 0.2 and 1.x are understood", usertext.Quote(version))
	case isOtherThan("complete", "true") || r.defersChanges:
		return refusal("the plan is incomplete, so it may not show every change; plan again without -target or deferred changes")
	}
	return nil
}

func (r *planReader) readChange(w *doc.Walker) error {
	entry, err := w.Borrow()
	if err != nil || w.IsMeasuring() {
		return err
	}
	mode := entry.Str("mode")
	if mode == "data" || mode == "ephemeral" {
		r.secrets.addMarkedSides(entry.Get("change"))
		return nil
	}
	c, err := newChange(&entry)
	if err != nil {
		return err
	}
	r.secrets.addMarkedSides(entry.Get("change"))
	r.isSanitized = r.isSanitized || seemsSanitized(entry.Get("change"))
	// The two sides are less than half of the entry, and all that is kept of it.
	c.before, c.after = detached(c.before), detached(c.after)
	r.changes = append(r.changes, c)
	r.isListed[c.address] = true
	former := entry.Str("previous_address")
	if former != "" {
		r.isListed[former] = true
	}
	return nil
}

func detached(side *doc.Node) *doc.Node {
	if side == nil {
		return nil
	}
	return new(side.Clone())
}

// sanitizerText is what HashiCorp's sanitizer puts in the place of each sensitive value.
const sanitizerText = "REDACTED_SENSITIVE"

// seemsSanitized reports whether a resource that changes has another tool's placeholder on both
// sides. People also store such texts as secrets, so one alone shows nothing.
func seemsSanitized(body *doc.Node) bool {
	isPlaceholder := func(n *doc.Node) bool {
		word := strings.ToLower(strings.Trim(n.Text, "[]<>() "))
		return word == "redacted" || word == "sensitive" || word == "sensitive value"
	}
	return holds(body.Get("after_sensitive"), isTrue) && !slices.Contains(body.Strings("actions"), "no-op") &&
		holds(body.Get("before"), isPlaceholder) && holds(body.Get("after"), isPlaceholder)
}

// finish joins the parts.
func (r *planReader) finish() (*Plan, error) {
	r.joinState()
	for _, name := range r.config.sensitiveVariables {
		r.secrets.addAll(r.variables.Get(name, "value"))
	}
	if r.isSanitized || r.secrets.isWhole(sanitizerText) {
		return nil, refusal("the plan was sanitized, so values that differ look alike; give it as show -json prints it, since no report shows a sensitive value")
	}
	r.secrets.seal()
	r.config.showVariables(&r.variables)
	r.secrets.addCounterparts(r.changes)
	for _, c := range r.changes {
		r.config.apply(c)
		c.address = r.secrets.maskKeys(c.address)
	}
	for i, address := range r.actions {
		r.actions[i] = r.secrets.maskKeys(address)
	}
	return &Plan{changes: r.changes, secrets: r.secrets, config: r.config, actions: r.actions, vanished: r.vanished}, nil
}
