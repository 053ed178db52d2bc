package estate_test

import (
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
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

const (
	org      = estate.Hierarchy + "organizations/1"
	otherOrg = estate.Hierarchy + "organizations/2"
	folder1  = estate.Hierarchy + "folders/1"
	folder2  = estate.Hierarchy + "folders/2"
	folder3  = estate.Hierarchy + "folders/3"
	project1 = estate.Hierarchy + "projects/1"
	project2 = estate.Hierarchy + "projects/2"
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
	parts   = []part
	options = []gcpcanon.Option
	lines   = []string
)

// build returns a whole estate with this hierarchy, and then the parts. Only the
// organization has a policy, which is empty.
//
//	org ─┬─ folder1 ── project1 ── bucket
//	     └─ folder2
func build(added ...part) *estate.Estate {
	e := &estate.Estate{
		Whole:      true,
		Roles:      map[string]estate.Document[role.Role]{},
		Levels:     map[string]estate.Document[level.Level]{},
		Perimeters: map[string]estate.Document[perimeter.Perimeter]{},
	}
	base := parts{atTop(org), policy(org, "{}"), under(org, folder1, folder2), under(folder1, project1), under(project1, bucket)}
	for _, add := range slices.Concat(base, added) {
		add(e)
	}
	for _, r := range e.Resources() {
		for at := range r.Lineage() {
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
	return func(e *estate.Estate) { e.Resource(on).Policy = text }
}

// grant adds to the allow policy of a resource.
func grant(on, role string, members ...string) part { return grantIf("", on, role, members...) }

func grantIf(expression, on, role string, members ...string) part {
	return func(e *estate.Estate) {
		r := e.Resource(on)
		var p iampolicy.Policy
		if r.Policy != "" {
			p = testutil.Must(iampolicy.Parse([]byte(r.Policy)))
		}
		r.Policy = granting(p, expression, role, members).String()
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
		attached := e.Resource(on).Attach()
		attached.Policies = append(attached.Policies, estate.Built(origin, granting(iampolicy.Policy{}, expression, role, members)))
	}
}

// accessList attaches the access list of a dataset, given its entries in YAML.
func accessList(on string, entries ...string) part {
	return func(e *estate.Estate) {
		parsed := testutil.Must(dataset.Parse([]byte("access: [" + strings.Join(entries, ", ") + "]")))
		attached := e.Resource(on).Attach()
		attached.Datasets = append(attached.Datasets, estate.Built("", parsed))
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
		attached := e.Resource(on).Attach()
		attached.Denies = append(attached.Denies, estate.Built(name, parsed))
	}
}

func gap(on, cause string, hides estate.Hidden) part { return versionedGap(on, cause, hides, "") }

func versionedGap(on, cause string, hides estate.Hidden, version string) part {
	return func(e *estate.Estate) {
		attached := e.Resource(on).Attach()
		attached.Gaps = append(attached.Gaps, estate.Gap{Cause: cause, Hides: hides, Version: version})
	}
}

func defined(name string, permissions ...string) part { return definedBy("", name, permissions...) }

// definedBy adds a role that does not bear its own name, which the estate must supply.
func definedBy(origin, name string, permissions ...string) part {
	return func(e *estate.Estate) { e.Roles[name] = estate.Built(origin, role.New("", permissions...)) }
}

// guarded adds a perimeter, given its fields in YAML.
func guarded(origin, name, fields string) part {
	return func(e *estate.Estate) {
		text := "{name: accessPolicies/9/servicePerimeters/" + name + ", " + fields + "}"
		e.Perimeters[name] = estate.Built(origin, testutil.Must(perimeter.Parse([]byte(text))))
	}
}

// A change is a comparison of two estates that share the parts in both.
type change struct {
	both, old, new parts
	opts           options
	// want has a line "TARGET (REACH) [ORIGIN]" for each entry. Below it stand the gains
	// after +, the losses after -, and the doubts after ?+, ?- or, if they can hide
	// either, ?.
	want lines
}

func (c change) sides() (old, new *estate.Estate) {
	return build(slices.Concat(c.both, c.old)...), build(slices.Concat(c.both, c.new)...)
}

func (c change) compare(t *testing.T) []gcpcanon.ReportEntry {
	t.Helper()
	old, new := c.sides()
	sizes := []int{len(old.Resources()), len(new.Resources())}
	entries, err := estate.Compare(t.Context(), old, new, c.opts)
	if err != nil {
		t.Fatal(err)
	}
	// Estates are shared between goroutines, so looking for a resource must not add it.
	testutil.Equal(t, []int{len(old.Resources()), len(new.Resources())}, sizes)
	// A report drops these too.
	return slices.DeleteFunc(entries, func(e gcpcanon.ReportEntry) bool { return e.Access.Relation() == gcpcanon.Same })
}

func checkChanges(t *testing.T, changes map[string]change) {
	t.Helper()
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			got, want := strings.Join(describe(c.compare(t)), "\n"), strings.Join(c.want, "\n")
			if got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func describe(entries []gcpcanon.ReportEntry) lines {
	marks := map[gcpcanon.Effect]string{gcpcanon.MayGain: "?+ ", gcpcanon.MayLose: "?- ", gcpcanon.MayGainOrLose: "? "}
	var described lines
	for _, entry := range entries {
		head := fmt.Sprintf("%s (%d)", strings.TrimPrefix(entry.Target, estate.Hierarchy), entry.Reach)
		if entry.Origin != "" {
			head += " [" + entry.Origin + "]"
		}
		described = append(described, head)
		for _, witness := range entry.Access.Gained() {
			described = append(described, "+ "+witness.Summary)
		}
		for _, witness := range entry.Access.Lost() {
			described = append(described, "- "+witness.Summary)
		}
		for _, doubt := range entry.Access.Undecided() {
			if doubt.Path != "" {
				doubt.Cause = doubt.Path + ": " + doubt.Cause
			}
			described = append(described, marks[doubt.Effect]+doubt.Cause)
		}
	}
	return described
}
