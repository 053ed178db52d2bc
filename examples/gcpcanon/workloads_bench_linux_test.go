package main

import (
	"fmt"
	"strings"
)

var commonRoles = []string{"roles/viewer", "roles/logging.viewer", "roles/storage.objectViewer", "roles/storage.objectAdmin", "roles/run.developer", "roles/bigquery.dataViewer", "roles/compute.admin", "roles/pubsub.publisher", "roles/secretmanager.secretAccessor"}

var deniable = []string{"storage.googleapis.com/objects.delete", "storage.googleapis.com/buckets.delete", "iam.googleapis.com/serviceAccountKeys.create", "compute.googleapis.com/instances.delete", "bigquery.googleapis.com/tables.getData"}

func robot(project, n int) string {
	return fmt.Sprintf("robot-%d@shop-%d.iam.gserviceaccount.com", n, project)
}

func someone(n, projects int) string {
	switch n % 4 {
	case 0:
		return fmt.Sprintf("group:team-%d@example.com", n/4%projects)
	case 1:
		return "serviceAccount:" + robot(n/4%projects, n%3)
	}
	return fmt.Sprintf("user:person-%d@example.com", n%(5*projects))
}

func expiryOf(n int) string {
	return fmt.Sprintf("request.time < timestamp('%d-%02d-%02dT00:00:00Z')", 2025+n%11, 1+n%12, 1+n%28)
}

func bindingOf(role, condition string, members ...string) string {
	if condition != "" {
		condition = fmt.Sprintf(`,"condition":{"title":"t","expression":%q}`, condition)
	}
	return fmt.Sprintf(`{"role":%q,"members":["%s"]%s}`, role, strings.Join(members, `","`), condition)
}

// An orgChange is what has happened to the organization of [exportOf].
type orgChange int

const (
	unchanged orgChange = iota
	fewGrants           // One bucket in a hundred, and some accounts, have a new member.
	halfMove            // Every second project stands in another folder.
	roleGrows           // The custom role that every policy grants has 20 more permissions.
)

// exportOf returns an export with 20 folders. Each project has a deny policy, 20 buckets, and
// 3 accounts as which a group and another project's account can act.
func exportOf(projects int, change orgChange) string {
	var out strings.Builder
	ancestors := `"organizations/1"`
	asset := func(name, kind, content string) {
		service, _, _ := strings.Cut(name, "/")
		fmt.Fprintf(&out, `{"name":"//%s","asset_type":"%s/%s",%s,"ancestors":[%s],"update_time":"2026-01-01T00:00:00Z"}`+"\n", name, service, kind, content, ancestors)
	}
	policy := func(name, kind string, bindings ...string) {
		asset(name, kind, `"iam_policy":{"version":3,"etag":"BwY=","bindings":[`+strings.Join(bindings, ",")+`]}`)
	}
	resource := func(name, kind, format string, args ...any) {
		asset(name, kind, `"resource":{"version":"v1","data":{`+fmt.Sprintf(format, args...)+`}}`)
	}
	deny := func(parent string, n int, who string) {
		name := "policies/cloudresourcemanager.googleapis.com%2F" + parent + "/denypolicies/guard"
		resource("iam.googleapis.com/"+name, "PolicyV2", `"name":%q,"rules":[{"denyRule":{"deniedPrincipals":[%q],"exceptionPrincipals":["principal://goog/subject/person-%d@example.com"],"deniedPermissions":[%q,%q]}}]`, name, who, n, deniable[n%5], deniable[(n+1)%5])
	}
	const manager = "cloudresourcemanager.googleapis.com/"
	const custom = "organizations/1/roles/reader"
	policy(manager+"organizations/1", "Organization", bindingOf("roles/browser", "", "domain:example.com"), bindingOf("roles/owner", "", "user:root@example.com"))
	permissions := `"storage.objects.get"`
	for n := 0; change == roleGrows && n < 20; n++ {
		permissions += fmt.Sprintf(`,"storage.things%d.get"`, n)
	}
	resource("iam.googleapis.com/"+custom, "Role", `"name":%q,"stage":"GA","includedPermissions":[%s]`, custom, permissions)
	for f := range 20 {
		ancestors = fmt.Sprintf(`"folders/%d","organizations/1"`, 10+f)
		policy(fmt.Sprint(manager, "folders/", 10+f), "Folder", bindingOf(commonRoles[f%9], "", someone(4*f, projects), someone(4*f+2, projects)), bindingOf(commonRoles[(f+3)%9], expiryOf(f), someone(4*f+3, projects)))
		deny(fmt.Sprint("folders%2F", 10+f), f, "principalSet://goog/public:all")
	}
	for p := range projects {
		folder := 10 + p%20
		if change == halfMove && p%2 == 0 {
			folder = 10 + (p+1+p/20%7)%20
		}
		ancestors = fmt.Sprintf(`"projects/%d","folders/%d","organizations/1"`, 1000+p, folder)
		project := fmt.Sprint(manager, "projects/", 1000+p)
		resource(project, "Project", `"projectId":"shop-%d","projectNumber":"%d","lifecycleState":"ACTIVE"`, p, 1000+p)
		bindings := []string{bindingOf("roles/owner", "", someone(4*p+2, projects)), bindingOf(custom, "", someone(4*p, projects))}
		for b := range 6 {
			bindings = append(bindings, bindingOf(commonRoles[(p+b)%9], "", someone(7*p+b, projects), someone(11*p+b+1, projects)))
		}
		policy(project, "Project", bindings...)
		deny(fmt.Sprint("projects%2F", 1000+p), p, fmt.Sprintf("principalSet://goog/group/team-%d@example.com", p))
		for a := range 3 {
			id := 100000 + 3*p + a
			name := fmt.Sprintf("iam.googleapis.com/projects/shop-%d/serviceAccounts/%d", p, id)
			resource(name, "ServiceAccount", `"email":%q,"uniqueId":"%d"`, robot(p, a), id)
			actors := []string{"serviceAccount:" + robot(p/2, (a+1)%3), someone(4*p, projects)}
			if change == fewGrants && p%50 == 49 && a == 0 {
				actors = append(actors, "user:eve@example.org")
			}
			policy(name, "ServiceAccount", bindingOf("roles/iam.serviceAccountTokenCreator", "", actors...), bindingOf("roles/iam.serviceAccountUser", "", someone(4*p+3, projects)))
		}
		for b := range 20 {
			n := 20*p + b
			name := fmt.Sprintf("storage.googleapis.com/data-%d", n)
			resource(name, "Bucket", `"name":"data-%d","location":"EU","iamConfiguration":{"uniformBucketLevelAccess":{"enabled":true},"publicAccessPrevention":"inherited"}`, n)
			members := []string{someone(n, projects), "serviceAccount:" + robot(p, b%3), fmt.Sprint("projectViewer:shop-", p)}
			if n%500 == 7 {
				members = append(members, "allUsers")
			}
			if change == fewGrants && n%100 == 0 {
				members = append(members, fmt.Sprintf("user:new-%d@example.com", n))
			}
			condition := ""
			switch n % 10 {
			case 0:
				condition = expiryOf(n)
			case 1:
				condition = fmt.Sprintf("resource.name.startsWith('projects/_/buckets/data-%d/objects/in/')", n)
			}
			policy(name, "Bucket", bindingOf(commonRoles[2+b%2], "", members...), bindingOf(custom, "", someone(n+2, projects)), bindingOf("roles/storage.objectCreator", condition, someone(n+3, projects)))
		}
	}
	return out.String()
}

// warehouse returns an export with 20 datasets in each project. Each has a view, and three in four
// authorize that of the next. If it is shared, one in ten has another reader.
func warehouse(projects int, isShared bool) string {
	out := []byte(`{"name":"//cloudresourcemanager.googleapis.com/organizations/1","asset_type":"cloudresourcemanager.googleapis.com/Organization",` +
		`"iam_policy":{"bindings":[` + bindingOf("roles/owner", "", "user:root@example.com") + `]},"ancestors":["organizations/1"]}` + "\n")
	for n := range 20 * projects {
		p := n / 20
		entries := []string{`{"role":"OWNER","specialGroup":"projectOwners"}`, `{"role":"READER","specialGroup":"projectReaders"}`}
		for m := range 10 {
			entries = append(entries, fmt.Sprintf(`{"role":%q,"userByEmail":"person-%d@example.com"}`, []string{"READER", "WRITER"}[m%2], (7*n+m)%(5*projects)))
		}
		if n%4 != 3 {
			entries = append(entries, fmt.Sprintf(`{"view":{"projectId":"shop-%d","datasetId":"d%d","tableId":"v"}}`, p, n+1))
		}
		if isShared && n%10 == 0 {
			entries = append(entries, `{"role":"READER","groupByEmail":"analysts@example.com"}`)
		}
		const line = `{"name":"//bigquery.googleapis.com/projects/shop-%d/datasets/d%d%s","asset_type":"bigquery.googleapis.com/%s",` +
			`"resource":{"data":{%s}},"ancestors":["projects/%d","organizations/1"]}` + "\n"
		out = fmt.Appendf(out, line, p, n, "", "Dataset", `"location":"EU","access":[`+strings.Join(entries, ",")+`]`, 1000+p)
		out = fmt.Appendf(out, line, p, n, "/tables/v", "Table", fmt.Sprintf(`"type":"VIEW","view":{"query":"select * from d%d.t"}`, n), 1000+p)
	}
	return string(out)
}

// teams returns the groups of [exportOf], of which every tenth holds nine others.
func teams(projects int) string {
	out := []byte("Group Email,Member Email,Member Type\n")
	for g := range projects {
		for m := range 5 {
			out = fmt.Appendf(out, "team-%d@example.com,person-%d@example.com,USER\n", g, (7*g+m)%(5*projects))
		}
		if g%10 != 0 {
			out = fmt.Appendf(out, "team-%d@example.com,team-%d@example.com,GROUP\n", g/10*10, g)
		}
	}
	return string(out)
}

// plannedProjects returns a plan with 20 resources for each project: accounts, grants, buckets, a
// custom role, a firewall and a deny policy. Every so many of them, one is created or changed.
func plannedProjects(projects, every int) string {
	var planned, prior, changes []string
	n := 0
	add := func(kind, before, after string) {
		n++
		head := fmt.Sprintf(`"address":"module.shop[%d].%s.r%d","mode":"managed","type":%q,"name":"r%[3]d","provider_name":"registry.terraform.io/hashicorp/google"`, n/20, "google_"+kind, n, "google_"+kind)
		action := "update"
		switch {
		case n%every != 0:
			before, action = after, "no-op"
		case before == "null":
			action = "create"
		}
		planned = append(planned, fmt.Sprintf(`{%s,"values":%s,"sensitive_values":{}}`, head, after))
		if before != "null" {
			prior = append(prior, fmt.Sprintf(`{%s,"values":%s,"sensitive_values":{}}`, head, before))
		}
		changes = append(changes, fmt.Sprintf(`{%s,"module_address":"module.shop[%d]","change":{"actions":[%q],"before":%s,"after":%s,"after_unknown":{},"before_sensitive":{},"after_sensitive":{}}}`, head, n/20, action, before, after))
	}
	update := func(kind, format string, before, after any) {
		add(kind, fmt.Sprintf(format, before), fmt.Sprintf(format, after))
	}
	for p := range projects {
		project := fmt.Sprintf(`{"project":"shop-%d",`, p)
		for a := range 2 {
			add("service_account", "null", fmt.Sprintf(`%s"account_id":"robot-%d","email":%q,"disabled":false}`, project, a, robot(p, a)))
			add("service_account_iam_member", "null", fmt.Sprintf(`{"service_account_id":"projects/shop-%d/serviceAccounts/%s","role":"roles/iam.serviceAccountTokenCreator","member":%q,"condition":[]}`, p, robot(p, a), someone(4*p+5*a, projects)))
		}
		for m := range 8 {
			condition := ""
			if m == 0 {
				condition = fmt.Sprintf(`{"title":"t","expression":%q}`, expiryOf(p))
			}
			add("project_iam_member", "null", fmt.Sprintf(`%s"role":%q,"member":%q,"condition":[%s]}`, project, commonRoles[(p+m)%9], someone(4*p+m, projects), condition))
		}
		for b := range 2 {
			update("storage_bucket", fmt.Sprintf(`%s"name":"data-%d-%d","location":"EU","uniform_bucket_level_access":true,"labels":{"v":%%q}}`, project, p, b), "1", "2")
			update("storage_bucket_iam_binding", fmt.Sprintf(`{"bucket":"data-%d-%d","role":%q,"condition":[],"members":["serviceAccount:%s",%%q]}`, p, b, commonRoles[2+b], robot(p, b)), someone(p, projects), someone(p+2, projects))
		}
		update("project_iam_custom_role", fmt.Sprintf(`%s"role_id":"reader","name":"projects/shop-%d/roles/reader","stage":"GA","permissions":["storage.objects.get",%%q]}`, project, p), "storage.objects.list", "storage.objects.create")
		add("project_iam_member", "null", fmt.Sprintf(`%s"role":"projects/shop-%d/roles/reader","member":%q,"condition":[]}`, project, p, someone(p, projects)))
		update("compute_firewall", project+`"name":"ssh","network":"default","direction":"INGRESS","priority":1000,"allow":[{"protocol":"tcp","ports":["22"]}],"source_ranges":[%q]}`, "10.0.0.0/24", "10.0.0.0/16")
		update("iam_deny_policy", fmt.Sprintf(`{"name":"guard","parent":"cloudresourcemanager.googleapis.com%%%%2Fprojects%%%%2Fshop-%d","rules":[{"deny_rule":[{"denied_principals":["principalSet://goog/group/team-%[1]d@example.com"],"denied_permissions":[%%q]}]}]}`, p), deniable[p%5], deniable[(p+1)%5])
	}
	return fmt.Sprintf(`{"format_version":"1.2","terraform_version":"1.11.5","planned_values":{"root_module":{"resources":[%s]}},"resource_changes":[%s],"prior_state":{"values":{"root_module":{"resources":[%s]}}},"configuration":{"root_module":{}},"complete":true,"errored":false}`, strings.Join(planned, ","), strings.Join(changes, ","), strings.Join(prior, ","))
}

func manyGuardrails(rules, acceptances int) string {
	out := []byte("ours:\n  domains: [example.com]\n  projects: [shop-1, \"1001\"]\nforbid:\n- name: nothing public\n  who: [public]\n- name: no basic roles\n  roles: [roles/owner, roles/editor, roles/viewer]\n")
	for n := range rules - 2 {
		out = fmt.Appendf(out, "- name: rule %d\n  who: [%q]\n  roles: [%q, roles/*.admin]\n  resources: [projects/shop-%[1]d]\n", n, []string{"outsider", someone(4*n+2, 100)}[n%2], commonRoles[n%9])
	}
	out = append(out, "accept:\n"...)
	for n := range acceptances {
		out = fmt.Appendf(out, "- who: [%q]\n  roles: [%q]\n  resources: [projects/shop-%d]\n  reason: The team asked for it.\n  until: 2041-01-01\n", someone(n, 1000), commonRoles[n%9], n/4)
	}
	return string(out)
}

// A roleMix says which roles members have before a change, and which after it.
type roleMix struct {
	name          string
	before, after []string
}

func (m roleMix) roleOf(member int, isChanged bool) string {
	if isChanged {
		return m.after[member*7919%len(m.after)]
	}
	return m.before[member%len(m.before)]
}

// plan returns a plan that replaces the role of each member, with the sections that Terraform writes.
func (m roleMix) plan(members int) string {
	var changes, planned, prior []string
	for i := range members {
		const value = `{"condition":[],"member":"user:person-%d@example.com","project":"project-%d","role":%q%s}`
		head := fmt.Sprintf(`"address":"google_project_iam_member.m[%d]","mode":"managed","type":"google_project_iam_member","name":"m","index":%d`, i, i)
		before := fmt.Sprintf(value, i, i%50, m.roleOf(i, false), fmt.Sprintf(`,"etag":"BwYQx0ZxOlI=","id":"project-%d/%d"`, i%50, i))
		after := fmt.Sprintf(value, i, i%50, m.roleOf(i, true), "")
		changes = append(changes, fmt.Sprintf(`{%s,"change":{"actions":["delete","create"],"before":%s,"after":%s,"after_unknown":{"condition":[],"etag":true,"id":true},`+
			`"before_sensitive":{"condition":[]},"after_sensitive":{"condition":[]}}}`, head, before, after))
		planned = append(planned, fmt.Sprintf(`{%s,"values":%s,"sensitive_values":{"condition":[]}}`, head, after))
		prior = append(prior, fmt.Sprintf(`{%s,"values":%s,"sensitive_values":{"condition":[]}}`, head, before))
	}
	return fmt.Sprintf(`{"format_version":"1.2","planned_values":{"root_module":{"resources":[%s]}},"resource_changes":[%s],"prior_state":{"values":{"root_module":{"resources":[%s]}}}}`,
		strings.Join(planned, ","), strings.Join(changes, ","), strings.Join(prior, ","))
}

// export returns an organization of buckets, in half of which a member has changed roles if
// isNew is set. Its deny rules take in everyone, and some have exceptions or conditions.
func (m roleMix) export(assets, denyRules int, isNew bool) string {
	var out strings.Builder
	out.WriteString(`{"name":"//cloudresourcemanager.googleapis.com/organizations/1","asset_type":"cloudresourcemanager.googleapis.com/Organization",` +
		`"iam_policy":{"bindings":[{"role":"roles/browser","members":["group:staff@example.com"]}]},"ancestors":["organizations/1"]}` + "\n")
	for i := range assets {
		fmt.Fprintf(&out, `{"name":"//storage.googleapis.com/bucket-%d","asset_type":"storage.googleapis.com/Bucket","iam_policy":{"version":1,"etag":"BwYQx0ZxOlI=","bindings":[`+
			`{"role":%q,"members":["user:person-%d@example.com"]},{"role":"roles/storage.admin","members":["group:team-%d@example.com","user:lead-%d@example.com"]}]},`+
			`"ancestors":["projects/%d","folders/%d","organizations/1"]}`+"\n", i, m.roleOf(i, isNew && i%2 == 0), i, i%100, i%100, 1000+i%100, i%10)
	}
	var rules []string
	for i := range denyRules {
		kinds := []string{"storage/buckets", "storage/objects", "compute/instances", "compute/disks", "compute/networks", "run/services", "pubsub/topics", "bigquery/tables", "cloudsql/instances", "spanner/databases"}
		service, resource, _ := strings.Cut(kinds[i%len(kinds)], "/")
		verb := []string{"delete", "create", "update", "setIamPolicy", "get", "list", "getIamPolicy"}[i%7]
		rest := []string{"", fmt.Sprintf(`,"exceptionPrincipals":["principalSet://goog/group/team-%d@example.com"]`, i), `,"denialCondition":{"expression":"resource.matchTag('1/env', 'prod')"}`}[i%3]
		rules = append(rules, fmt.Sprintf(`{"denyRule":{"deniedPrincipals":["principalSet://goog/public:all"],"deniedPermissions":["%s.googleapis.com/%s.%s"]%s}}`, service, resource, verb, rest))
	}
	if denyRules > 0 {
		const name = "policies/cloudresourcemanager.googleapis.com%2Forganizations%2F1/denypolicies/guard"
		fmt.Fprintf(&out, `{"name":"//iam.googleapis.com/%s","asset_type":"iam.googleapis.com/PolicyV2","resource":{"data":{"name":%q,"rules":[%s]}}}`+"\n", name, name, strings.Join(rules, ","))
	}
	return out.String()
}
