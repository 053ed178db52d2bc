package gcpcanon

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// This file and the other words_*.go make every sentence about a finding. Nothing else does,
// and nothing reads one.

// A verb has the forms for one subject and for several.
type verb struct{ singular, plural string }

var (
	gaining = verb{"gains", "gain"}
	losing  = verb{"loses", "lose"}
	holding = verb{"holds", "hold"}
)

func (e Effect) verb() verb {
	words := "may gain or lose"
	switch e {
	case MayGain:
		words = "may gain"
	case MayLose:
		words = "may lose"
	}
	return verb{words, words}
}

// A wording makes sentences. It remembers the lists of permissions, which many share.
type wording struct {
	lists  map[Permissions]string
	takers takers
}

func newWording() *wording { return &wording{lists: map[Permissions]string{}, takers: takers{}} }

// A statement is a sentence without its subject. Those who share one share a line.
type statement struct {
	before string
	verb   verb
	after  string
	// ruling is a further sentence, on the guardrails that the finding matches.
	ruling string
}

func (s statement) about(subjects ...string) string {
	switch {
	case s.verb == verb{}:
		return s.before + s.after
	case len(subjects) == 1:
		return s.before + subjects[0] + " " + s.verb.singular + " " + s.after
	}
	return s.before + usertext.List(subjects) + " " + s.verb.plural + " " + s.after
}

// summary returns the sentence for one gain or loss.
func (w *wording) summary(d *Delta, v verb) string { return w.statement(d, v).about(d.subject()) }

func (w *wording) statement(d *Delta, v verb) statement {
	s := d.statement(v)
	if d.Stored == nil && d.Chain == nil && d.Permissions.Len() > 0 && (d.Cause == CauseGrant || d.Cause == CauseRole) {
		s.after += ": " + w.list(d.Permissions)
	}
	s.ruling = d.Ruling.words()
	return s
}

// statement leaves out the list of a role's permissions, which can be long.
func (d *Delta) statement(v verb) statement {
	if d.Stored != nil {
		return statement{after: d.Stored.Summary}
	}
	s := statement{verb: v, after: d.object(v) + d.when() + d.chainInWords()}
	switch {
	case d.Setting != nil:
		s = statement{after: d.settingInWords(v)}
	case d.Crossing != nil:
		s.after += " (" + d.Crossing.ground() + ")"
	case d.Cause == CauseNegatedLevel && v != losing:
		s.before, s.verb = shortName(d.Origin.Via)+" negates the level, so it admits more where ", losing
	case d.Cause == CauseNegatedLevel:
		s.before, s.verb = shortName(d.Origin.Via)+" negates the level, so it admits less where ", gaining
	}
	if d.Withheld {
		s.after += withheldWords
	}
	return s
}

const withheldWords = " (some details rest on a sensitive value)"

func (d *Delta) subject() string {
	switch {
	case d.Crossing != nil:
		return d.Crossing.subject(d.Who)
	case d.Who != "":
		return usertext.Plain(d.spellWho(d.Who))
	case d.isAboutLevel() && d.Condition == nil:
		return "every request"
	case d.isAboutLevel():
		return "a request"
	case d.Cause != CauseRole || d.Withheld:
		return "someone"
	case d.Role == "":
		return "every holder"
	}
	return "every holder of " + usertext.Plain(string(d.Role))
}

func (d *Delta) isAboutLevel() bool { return d.Cause == CauseLevel || d.Cause == CauseNegatedLevel }

// object says what is gained or lost.
func (d *Delta) object(v verb) string {
	role := "a role"
	if d.Role != "" {
		role = usertext.Plain(string(d.Role))
	}
	switch {
	case d.Crossing != nil:
		return d.Crossing.object(d, v)
	case d.isAboutLevel():
		return "the level"
	case d.Cause == CauseDenial:
		return d.deniedUse()
	case d.Cause != CauseGrant && d.Cause != CauseRole:
		return "access"
	case d.Permissions.Len() == 0 && d.Cause == CauseRole:
		return "permissions of " + role
	case d.Permissions.Len() == 0:
		return role
	case d.Cause == CauseRole && d.Who == "":
		return count(d.Permissions.Len(), "permission")
	}
	return count(d.Permissions.Len(), "permission") + " through " + role
}

func (d *Delta) deniedUse() string {
	use := "the use of " + cmp.Or(plainList(d.spelledPermissions()), "a permission")
	var sets []string
	for _, set := range d.AsMemberOf {
		sets = append(sets, d.spellWho(set))
	}
	if len(sets) > 0 {
		use += " as a member of " + plainList(sets)
	}
	return use
}

func (d *Delta) when() string {
	if d.Condition == nil {
		return ""
	}
	var phrases []string
	for _, attribute := range d.Condition.Attributes {
		if attribute.Phrase != "" {
			phrases = append(phrases, attribute.Phrase)
		}
	}
	var when string
	switch {
	case len(phrases) > 0 && d.isAboutLevel():
		when = " when " + strings.Join(phrases, ", and ")
	case len(phrases) > 0:
		when = " when " + strings.Join(phrases, " and ")
	case d.Withheld:
		when = " under a condition"
	case len(d.Condition.Attributes) == 0 && len(d.Condition.Expressions) == 1 && !d.Condition.UnlessUnchanged:
		when = " under the condition " + usertext.Quote(d.Condition.Expressions[0])
	}
	if d.Condition.UnlessUnchanged {
		when += ", unless an unchanged condition is met"
	}
	return when
}

func (d *Delta) chainInWords() string {
	var words string
	for _, step := range d.Chain {
		way := step.How
		if step.NeedsMore {
			way += ", which needs more"
		}
		words += ", as " + cmp.Or(usertext.Plain(string(step.To)), "someone") + " (" + way + ")"
	}
	return words
}

// list names the first permissions of a set, starting with those that let one take more.
func (w *wording) list(permissions Permissions) string {
	const mostNamed = 32
	if w.lists[permissions] == "" {
		names := make([]string, 0, mostNamed)
		for _, permission := range w.takers.mostTelling(permissions, mostNamed) {
			names = append(names, usertext.Plain(string(permission)))
		}
		w.lists[permissions] = strings.Join(names, ", ") + andMore(permissions.Len()-mostNamed)
	}
	return w.lists[permissions]
}

// String returns the doubt as one line, with control characters escaped.
func (d Doubt) String() string { return usertext.Line(d.statement().about(d.subject())) }

func (d *Doubt) subject() string {
	if d.isAboutLevel() {
		return "a request"
	}
	return d.Delta.subject()
}

func (d *Doubt) statement() statement {
	s := statement{after: cmp.Or(d.Detail, doubtWords[d.Code], string(d.Code)), ruling: d.Ruling.words()}
	if d.Path != "" {
		s.before = d.Path + ": "
	}
	if d.Cause == CauseNegatedLevel {
		s.after += ", and " + shortName(d.Origin.Via) + " negates the level"
	}
	if d.Setting != nil {
		s.after = d.withSettingValues(d.Setting.Reason + "; " + s.after)
	} else if d.Who != "" || d.Role != "" || d.Permissions.Len() > 0 || d.Crossing != nil || d.Cause == CauseLevel && d.Effect != MayGainOrLose {
		s.verb = d.Effect.verb()
		s.after = d.object(s.verb) + d.chainInWords() + ": " + s.after
	}
	if d.Withheld {
		s.after += withheldWords
	}
	return s
}

// heading names the target.
func (o *Origin) heading() (name, remarks string) {
	switch {
	case o.Label != "" && !o.Target.IsFull():
		name = o.Label
	case o.Label != "":
		name = string(o.Target) + " (" + o.Label + ")"
	default:
		name = cmp.Or(string(o.Target), "the input as a whole")
	}
	if o.Reach > 1 {
		remarks = fmt.Sprintf(" (reaches %d resources)", o.Reach)
	}
	return name, remarks
}

// words says what makes the change, or returns "" if its target says all that is known.
func (o *Origin) words() string {
	const mostNamed = 10
	var parts []string
	if o.Input != "" {
		parts = append(parts, o.Input)
	}
	if len(o.Addresses) > 0 {
		parts = append(parts, strings.Join(o.Addresses[:min(len(o.Addresses), mostNamed)], ", ")+andMore(len(o.Addresses)-mostNamed))
	}
	if o.Moved {
		parts = append(parts, "moved from "+cmp.Or(shortName(o.From), "no parent")+" to "+cmp.Or(shortName(o.To), "no parent"))
	}
	switch {
	case o.DenyPolicy != "" && o.Moved:
		parts = append(parts, "by deny policy "+o.DenyPolicy+" of "+shortName(o.Via))
	case o.DenyPolicy != "":
		parts = append(parts, "deny policy "+o.DenyPolicy+" of "+shortName(o.Target))
	case o.Moved && o.Via != "":
		parts = append(parts, "granted on "+shortName(o.Via))
	case len(o.UsedBy) > 0 && len(o.Addresses) == 0:
		parts = append(parts, "used by "+shortName(o.UsedBy[0])+andMore(len(o.UsedBy)-1))
	}
	return cmp.Or(o.Stored, strings.Join(parts, "; "))
}

func shortName(r Resource) string { return naming.Short(string(r)) }

func andMore(rest int) string {
	if rest <= 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", rest)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// plainList returns "a, b and c" for users' texts.
func plainList[T ~string](texts []T) string {
	words := make([]string, len(texts))
	for i, text := range texts {
		words[i] = usertext.Plain(string(text))
	}
	return usertext.List(words)
}
