package estate_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/internal/world"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

const (
	org      = naming.Hierarchy + "organizations/1"
	otherOrg = naming.Hierarchy + "organizations/2"
	folder1  = naming.Hierarchy + "folders/1"
	folder2  = naming.Hierarchy + "folders/2"
	folder3  = naming.Hierarchy + "folders/3"
	project1 = naming.Hierarchy + "projects/1"
	project2 = naming.Hierarchy + "projects/2"
	bucket   = "//storage/data"
	archive  = "//storage/archive"

	ana  = "user:ana@x.com"
	ben  = "user:ben@x.com"
	team = "group:team@x.com"

	// These are the principals of deny policies.
	everyone    = "principalSet://goog/public:all"
	subjectAna  = "principal://goog/subject/ana@x.com"
	subjectBen  = "principal://goog/subject/ben@x.com"
	setOfTeam   = "principalSet://goog/group/team@x.com"
	denyGet     = "storage.googleapis.com/objects.get"
	denyList    = "storage.googleapis.com/objects.list"
	denyDelete  = "storage.googleapis.com/objects.delete"
	denyPublish = "pubsub.googleapis.com/topics.publish"

	// These are the permissions of roles.
	get    = "storage.objects.get"
	list   = "storage.objects.list"
	remove = "storage.objects.delete"

	custom = "organizations/1/roles/custom"
	onHost = "request.host == 'a'"
	onTag  = "resource.matchTag('1/env', 'prod')"
)

// knownRoles makes three roles known by their permissions. Any other is known by name.
var knownRoles = role.ByPermissions(role.NewCatalogue(
	role.New("roles/reader", get), role.New("roles/lister", get, list), role.New("roles/admin", get, list, remove),
))

// A part adds something to an estate.
type part func(*estate.Estate)

type (
	parts      = []part
	options    = []gcpcanon.Option
	lines      = []string
	principals = []gcpcanon.Principal
)

// build returns a whole estate with this hierarchy, and then the parts. Only the
// organization has a policy, which is empty.
//
//	org ─┬─ folder1 ── project1 ── bucket
//	     └─ folder2
func build(added ...part) *estate.Estate {
	e := estate.New()
	e.Whole = true
	base := parts{atTop(org), policy(org, "{}"), under(org, folder1, folder2), under(folder1, project1), under(project1, bucket)}
	for _, add := range slices.Concat(base, added) {
		add(e)
	}
	for _, r := range e.Resources() {
		for at := range e.Lineage(r) {
			at.Reach++
		}
	}
	return e
}

// partial makes the estate one that holds only some policies, as a plan does.
func partial(e *estate.Estate) { e.Whole = false }

func under(parent string, children ...string) part {
	return func(e *estate.Estate) {
		for _, name := range children {
			child := e.Resource(name)
			child.Parent, child.Placed = e.Resource(parent), true
		}
	}
}

func atTop(name string) part {
	return func(e *estate.Estate) { e.Resource(name).Parent, e.Resource(name).Placed = nil, true }
}

func unplaced(name string) part {
	return func(e *estate.Estate) { e.Resource(name).Parent, e.Resource(name).Placed = nil, false }
}

// policy sets the allow policy of a resource, as an export does.
func policy(on, text string) part {
	return func(e *estate.Estate) {
		r := e.Resource(on)
		r.Policy = ""
		if text != "" {
			r.Policy = estate.Pack(text)
			e.Record(r, estate.AppendUses(nil, r.PolicyDocument().Value()))
		}
	}
}

// textOf returns the allow policy of a resource, or "".
func textOf(r *estate.Resource) string {
	if r.Policy == "" {
		return ""
	}
	return string(r.PolicyDocument().JSON())
}

// grant adds to the allow policy of a resource.
func grant(on, role string, members ...string) part { return grantIf("", on, role, members...) }

func grantIf(expression, on, role string, members ...string) part {
	return func(e *estate.Estate) {
		r := e.Resource(on)
		p := testutil.Must(iampolicy.Parse([]byte(cmp.Or(textOf(r), "{}"))))
		policy(on, granting(p, expression, role, members).String())(e)
	}
}

func granting(p iampolicy.Policy, expression, role string, members []string) iampolicy.Policy {
	return p.Grant(iampolicy.Role(role), iampolicy.Condition{Expression: expression}, iampolicy.MembersOf(members...)...)
}

// planned attaches a policy that has an origin, as a plan does.
func planned(origin, on, role string, members ...string) part {
	return plannedIf("", origin, on, role, members...)
}

func plannedIf(expression, origin, on, role string, members ...string) part {
	return func(e *estate.Estate) {
		e.Attach(e.Resource(on), estate.Built(addressed(origin), granting(iampolicy.Policy{}, expression, role, members)))
	}
}

// accessList attaches the access list of a dataset, given its entries in YAML.
func accessList(on string, entries ...string) part {
	return func(e *estate.Estate) {
		parsed := testutil.Must(dataset.Parse([]byte("access: [" + strings.Join(entries, ", ") + "]")))
		e.Attach(e.Resource(on), estate.Built(nil, parsed))
	}
}

// A rule is a deny rule. With no principal, it denies everyone.
type rule struct {
	who, except, what []string
	when              string
}

func denying(permissions ...string) rule { return rule{what: permissions} }

func (r rule) to(principals ...string) rule  { r.who = principals; return r }
func (r rule) but(principals ...string) rule { r.except = principals; return r }
func (r rule) onlyIf(expression string) rule { r.when = expression; return r }

func (r rule) json() string {
	if r.who == nil {
		r.who = []string{everyone}
	}
	quoted := func(texts []string) []byte { return testutil.Must(json.Marshal(texts)) }
	fields := fmt.Sprintf(`"deniedPrincipals":%s,"exceptionPrincipals":%s,"deniedPermissions":%s`, quoted(r.who), quoted(r.except), quoted(r.what))
	if r.when != "" {
		fields += fmt.Sprintf(`,"denialCondition":{"expression":%q}`, r.when)
	}
	return `{"denyRule":{` + fields + `}}`
}

// denyPolicy attaches a deny policy whose origin is its name. Each rule is described by
// its position, starting at 1.
func denyPolicy(name, on string, rules ...rule) part {
	texts := make([]string, len(rules))
	for i, r := range rules {
		texts[i] = fmt.Sprintf(`{"description":"%d",%s`, i+1, r.json()[1:])
	}
	return func(e *estate.Estate) {
		parsed := testutil.Must(deny.Parse([]byte(`{"rules":[` + strings.Join(texts, ",") + `]}`)))
		e.Attach(e.Resource(on), estate.Built(&gcpcanon.Origin{DenyPolicy: name}, parsed))
	}
}

// gap adds a gap whose code and detail are the cause.
func gap(on, cause string, hides estate.Hidden) part { return versionedGap(on, cause, hides, "") }

func versionedGap(on, cause string, hides estate.Hidden, version string) part {
	return func(e *estate.Estate) {
		e.Resource(on).AddGap(estate.Gap{Obstacle: proof.Obstacle{Code: gcpcanon.DoubtCode(cause), Detail: cause}, Hides: hides, Version: version})
	}
}

func defined(name string, permissions ...string) part { return definedBy("", name, permissions...) }

// definedBy adds a role that does not bear its own name, which the estate must supply.
func definedBy(origin, name string, permissions ...string) part {
	return func(e *estate.Estate) { e.Roles[name] = estate.Built(addressed(origin), role.New("", permissions...)) }
}

// guarded adds a perimeter, given its fields in YAML.
func guarded(origin, name, fields string) part {
	return func(e *estate.Estate) {
		text := "{name: accessPolicies/9/servicePerimeters/" + name + ", " + fields + "}"
		e.Perimeters[name] = estate.Built(addressed(origin), testutil.Must(perimeter.Parse([]byte(text))))
	}
}

// A change is a comparison of two estates that share the parts in both.
type change struct {
	both, old, new parts
	opts           options
	// want has a line "TARGET (REACH) [ORIGIN]" for each entry. Below it stand the gains
	// after +, the losses after -, and the doubts after ?+, ?- or, if they can hide
	// either, ?. Each has "WHO ROLE ATTRIBUTE=EXAMPLE: PERMISSIONS on RESOURCE #CODE", as far as
	// it has those fields. The order of entries and findings does not count.
	want lines
}

func (c change) sides() (old, new *estate.Estate) {
	return build(slices.Concat(c.both, c.old)...), build(slices.Concat(c.both, c.new)...)
}

func (c change) compare(t *testing.T) []gcpcanon.ReportEntry {
	t.Helper()
	old, new := c.sides()
	sizes := []int{len(old.Resources()), len(new.Resources())}
	entries := testutil.Must(entriesOf(t.Context(), old, new, c.opts))
	// Estates are shared between goroutines, so looking for a resource must not add it.
	testutil.Equal(t, []int{len(old.Resources()), len(new.Resources())}, sizes)
	return entries
}

func worldOf(opts options) *world.World { return world.New(option.Apply(opts)) }

func entriesOf(ctx context.Context, old, new *estate.Estate, opts options) ([]gcpcanon.ReportEntry, error) {
	found, err := estate.Compare(ctx, old, new, worldOf(opts))
	return gcpcanon.NewReport(found.Access(), nil, nil).Entries(), err
}

// addressed returns the origin of a document that a Terraform resource writes, or nil.
func addressed(address string) *gcpcanon.Origin {
	if address == "" {
		return nil
	}
	return &gcpcanon.Origin{Addresses: lines{address}}
}

func checkChanges(t *testing.T, changes map[string]change) {
	t.Helper()
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			got, want := underHeads(describe(c.compare(t))), underHeads(c.want)
			if got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

// underHeads puts each finding behind the head of its entry, and sorts them.
func underHeads(described lines) string {
	var findings lines
	var head string
	for _, line := range described {
		if !strings.ContainsAny(line[:1], "+-?") {
			head = line
			continue
		}
		findings = append(findings, head+" "+line)
	}
	slices.Sort(findings)
	return strings.Join(findings, "\n")
}

// short returns a resource under the name that these tests give it.
func short(name gcpcanon.Resource) string {
	return strings.NewReplacer(naming.Hierarchy, "", naming.IAM, "", naming.AccessContext, "").Replace(string(name))
}

// describe writes the fields of findings in the notation of change.want.
func describe(entries []gcpcanon.ReportEntry) lines {
	marks := map[gcpcanon.Effect]string{gcpcanon.MayGain: "?+", gcpcanon.MayLose: "?-", gcpcanon.MayGainOrLose: "?"}
	var described lines
	for _, entry := range entries {
		described = append(described, describeOrigin(entry.Origin))
		for _, gain := range entry.Access.Gains() {
			described = append(described, "+"+describeDelta(gain))
		}
		for _, loss := range entry.Access.Losses() {
			described = append(described, "-"+describeDelta(loss))
		}
		for _, doubt := range entry.Access.Undecided() {
			doubt.Permissions, doubt.Condition = gcpcanon.Permissions{}, nil
			described = append(described, marks[doubt.Effect]+describeDelta(doubt.Delta)+" #"+string(doubt.Code))
		}
	}
	return described
}

func describeOrigin(o gcpcanon.Origin) string {
	details := slices.Clone(o.Addresses)
	if o.Moved {
		details = append(details, "moved from "+short(o.From)+" to "+short(o.To))
	}
	switch {
	case o.DenyPolicy != "":
		details = append(details, o.DenyPolicy)
	case o.Moved && o.Via != "":
		details = append(details, "granted on "+short(o.Via))
	}
	for _, user := range o.UsedBy {
		details = append(details, "used by "+short(user))
	}
	head := fmt.Sprintf("%s (%d)", short(o.Target), o.Reach)
	if len(details) == 0 {
		return head
	}
	return head + " [" + strings.Join(details, "; ") + "]"
}

func describeDelta(d gcpcanon.Delta) string {
	words := lines{string(d.Who), string(d.Role)}
	if d.Cause == gcpcanon.CauseNegatedLevel {
		words = append(words, "negated by "+short(d.Origin.Via))
	}
	if d.Condition != nil {
		for _, attribute := range d.Condition.Attributes {
			words = append(words, attribute.Name+"="+attribute.Example)
		}
	}
	if d.Crossing != nil {
		words = slices.Concat(words, lines{d.Crossing.Direction}, d.Crossing.Sources.Names, d.Crossing.Targets.Names)
	}
	var text string
	for _, word := range words {
		if word != "" {
			text += " " + word
		}
	}
	separator := ": "
	for permission := range d.Permissions.All() {
		text += separator + string(permission)
		separator = ", "
	}
	if d.Resource != d.Origin.Target {
		text += " on " + short(d.Resource)
	}
	return text
}
