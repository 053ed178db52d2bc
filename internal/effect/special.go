package effect

import (
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// columns judges the schema of a table, in which only policy tags and data policies bear
// on access. A column that has either may have been renamed, so losing it is a doubt.
func (c *comparison) columns(s site) {
	olds, isOldRead := guardedColumns(s.old)
	news, isNewRead := guardedColumns(s.new)
	if !isOldRead || !isNewRead {
		c.anyChange(s)
		return
	}
	var changed []string
	for _, column := range slices.Sorted(maps.Keys(olds)) {
		if !doc.Same(olds[column], news[column]) {
			changed = append(changed, column)
		}
	}
	switch {
	case len(changed) > 0:
		c.doubt(site{row: s.row, path: s.path}, Changed).Values = changed
	case len(news) > len(olds):
		c.tighten(site{row: s.row, path: s.path})
	}
}

// guardedColumns returns the guards of each column that has any. A plan holds a schema as
// JSON text, and an export as an object.
func guardedColumns(schema *doc.Node) (guards map[string]*doc.Node, isRead bool) {
	fields := schema.Get("fields")
	if textOf(schema) != "" {
		file, err := doc.Read([]byte(schema.Text))
		if err != nil || file.Roots[0].Kind != doc.List {
			return nil, false
		}
		fields = &file.Roots[0]
	}
	guards = map[string]*doc.Node{}
	addGuards(guards, "", fields)
	return guards, true
}

func addGuards(guards map[string]*doc.Node, prefix string, fields *doc.Node) {
	for _, field := range entriesOf(fields) {
		name := prefix + textOf(member(field, "name"))
		texts := slices.Concat(textsIn(member(field, "policyTags")), textsIn(member(field, "dataPolicies")))
		if len(texts) > 0 {
			slices.Sort(texts)
			list := doc.TextList(texts)
			guards[name] = &list
		}
		addGuards(guards, name+".", member(field, "fields"))
	}
}

// copies judges the name of what a resource copies its data from. A new copy in the project of its
// source stands under the same policies. The provider looks for a bare name in that project.
func (c *comparison) copies(s site) {
	source := textOf(s.new)
	isBare := source != "" && !strings.Contains(source, "/")
	isAtHome := isBare || c.home != "" && projectIn(source) == c.home
	if !s.isNew || !isAtHome {
		c.anyChange(s)
	}
}

// projectIn returns the project in a path or a link, or "".
func projectIn(name string) string {
	_, path, _ := strings.Cut("/"+name, "/projects/")
	project, _, _ := strings.Cut(path, "/")
	return project
}

// quietServices lists the APIs that are harmless to enable. Compute Engine and App Engine are not,
// since they create a default account, and nor is an API that depends on them. Nor is one whose
// service agent can then act as an account (pubsub), read what another service stores (cloudasset,
// dlp, spanner), or call a workload or a database (monitoring, bigqueryconnection).
const quietServices = "accesscontextmanager artifactregistry bigquery bigquerydatapolicy bigquerystorage bigtable " +
	"bigtableadmin billingbudgets certificatemanager cloudbilling clouderrorreporting cloudidentity cloudkms cloudprofiler " +
	"cloudquotas cloudresourcemanager cloudtrace datacatalog essentialcontacts iam iamcredentials logging orgpolicy " +
	"privateca recommender secretmanager serviceusage sqladmin storage storage-api storage-component sts"

func (c *comparison) services(s site) {
	name, isGoogles := strings.CutSuffix(textOf(s.new), ".googleapis.com")
	if !isGoogles || !slices.Contains(strings.Fields(quietServices), name) {
		c.anyChange(s)
	}
}

// bucketACL judges an ACL in an export. A new bucket starts with entries for the teams of
// its own project, and those are no gain.
func (c *comparison) bucketACL(s site) {
	grant := func(entry *doc.Node) string { return entry.Str("role") + " " + entry.Str("entity") }
	held, kept := map[string]bool{}, map[string]bool{}
	for _, entry := range entriesOf(s.old) {
		held[grant(entry)] = true
	}
	number, isInProject := strings.CutPrefix(c.owner, "projects/")
	if s.isNew && isInProject {
		for _, start := range []string{"OWNER project-owners-", "OWNER project-editors-", "READER project-viewers-"} {
			held[start+number] = true
		}
	}
	opened := len(c.effects)
	for _, entry := range entriesOf(s.new) {
		entity := entry.Str("entity")
		if !held[grant(entry)] && !held["OWNER "+entity] {
			e := c.loosen(site{row: s.row, path: s.path, new: entry})
			e.Values, e.Who.Identities = []string{entry.Str("role")}, []string{entity}
		}
		kept[grant(entry)] = true
	}
	if len(c.effects) == opened && !maps.Equal(held, kept) {
		c.tighten(s)
	}
}

// accountKey judges a key in an export. Google makes and rotates keys of its own for
// every account, and hands them to nobody.
func (c *comparison) accountKey(s site) {
	switch {
	case textOf(s.at("key_type").latest()) == "SYSTEM_MANAGED":
	case s.old == nil:
		c.report(s, Opens, Created, s.row.concern)
	case s.new == nil:
		c.report(s, Closes, Deleted, s.row.concern)
	}
}
