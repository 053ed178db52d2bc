package guardrail_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/guardrail"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestWhoIsAnOutsider(t *testing.T) {
	const pools = "://iam.googleapis.com/projects/111/locations/global/workloadIdentityPools/"
	for member, isOurs := range map[gcpcanon.Principal]bool{
		ana:                                true,
		"group:ops@example.com":            true,
		"domain:example.com":               true,
		"user:boss@gmail.com":              true,
		"user:boss2@gmail.com":             false,
		"user:eve@notexample.com":          false,
		"user:eve@mail.example.com":        false,
		"user:eve@example.com.evil.org":    false,
		"user:example.com@evil.org":        false,
		"user:eve@еxample.com":             false, // Its first letter is Cyrillic.
		"serviceAccount:robot@example.com": false,
		"allAuthenticatedUsers":            false,
		"something:new":                    false,

		"serviceAccount:etl@shop-prod.iam.gserviceaccount.com":       true,
		"serviceAccount:etl@shop-prod-2.iam.gserviceaccount.com":     false,
		"serviceAccount:shop-prod@evil.iam.gserviceaccount.com":      false,
		"serviceAccount:etl@old.example.com.iam.gserviceaccount.com": true,
		"serviceAccount:etl@old.iam.gserviceaccount.com":             false,
		"serviceAccount:shop-prod@appspot.gserviceaccount.com":       true,
		"serviceAccount:111-compute@developer.gserviceaccount.com":   true,
		"serviceAccount:1111-compute@developer.gserviceaccount.com":  false,
		"serviceAccount:111@cloudservices.gserviceaccount.com":       true,
		"serviceAccount:cloud-logs@system.gserviceaccount.com":       false,

		"serviceAccount:service-111@gcp-sa-pubsub.iam.gserviceaccount.com":       true,
		"serviceAccount:service-111@compute-system.iam.gserviceaccount.com":      true,
		"serviceAccount:service-111@cloud-ml.google.com.iam.gserviceaccount.com": true,
		"serviceAccount:p111-a1b2c3@gcp-sa-cloud-sql.iam.gserviceaccount.com":    true,
		"serviceAccount:p999-111@gcp-sa-logging.iam.gserviceaccount.com":         false,
		"serviceAccount:service-999@gcp-sa-pubsub.iam.gserviceaccount.com":       false,
		"serviceAccount:service-org-111@gcp-sa-logging.iam.gserviceaccount.com":  false,
		"serviceAccount:service-111@evil.iam.gserviceaccount.com":                false,
		"serviceAccount:service-111@gcp-sa-evil.iam.gserviceaccount.com":         false,

		"serviceAccount:shop-prod.svc.id.goog[jobs/worker]":                                   true,
		"serviceAccount:evil.svc.id.goog[shop-prod/worker]":                                   false,
		"principal" + pools + "ci/subject/deploy":                                             true,
		"principalSet" + pools + "ci/attribute.repository/shop/app":                           true,
		"principalSet" + pools + "ci/*":                                                       false,
		"principalSet" + pools + "shop-prod.svc.id.goog/*":                                    true,
		"principal://iam.googleapis.com/locations/global/workforcePools/staff/subject/ana":    true,
		"principal://iam.googleapis.com/locations/global/workforcePools/staff2/subject/ana":   false,
		"principalSet://cloudresourcemanager.googleapis.com/projects/111/type/ServiceAccount": true,
		"principalSet://cloudresourcemanager.googleapis.com/folders/111/type/ServiceAccount":  false,

		"principal://iam.googleapis.com/projects/999/locations/global/workloadIdentityPools/ci/subject/projects/111": false,

		"projectViewer:shop-prod": true,
		"projectViewer:evil":      false,
		"projectReaders":          true,
		"view:shop-dev/sales/top": true,
		"view:evil/shop-dev/top":  false,
	} {
		got := outcome(t, forbidding("who: outsider"), grant(member, "roles/browser", production))
		if want := map[bool]string{true: "passes", false: "breaks"}[isOurs]; got != want {
			t.Errorf("%s: got %s, want %s", member, got, want)
		}
	}
}

func TestAProjectIsOursUnderItsOtherName(t *testing.T) {
	agent := grant("serviceAccount:service-222@gcp-sa-pubsub.iam.gserviceaccount.com", "roles/browser", production)
	testutil.Equal(t, outcome(t, forbidding("who: outsider"), agent), "breaks")
	testutil.Equal(t, outcome(t, forbidding("who: outsider"), agent, gcpcanon.ProjectNumbers(map[string]string{"shop-dev": "222"})), "passes")
}

func doubted(code gcpcanon.DoubtCode, finding gcpcanon.Doubt) gcpcanon.Doubt {
	finding.Code = code
	return finding
}

func setting(s gcpcanon.Setting) gcpcanon.Doubt {
	return gcpcanon.Doubt{Delta: gcpcanon.Delta{Cause: gcpcanon.CauseSetting, Setting: &s, Resource: "//compute.googleapis.com/projects/shop-dev/global/firewalls/f"}}
}

func firewall(from ...string) gcpcanon.Doubt {
	return setting(gcpcanon.Setting{Concern: "firewall", From: from})
}

func freed(who gcpcanon.Principal, permission gcpcanon.Permission) gcpcanon.Doubt {
	return gcpcanon.Doubt{Delta: gcpcanon.Delta{Cause: gcpcanon.CauseDenial, Who: who, Permissions: gcpcanon.NewPermissions(permission), Resource: production}}
}

var catalogue = role.ByPermissions(role.NewCatalogue(
	role.New("roles/storage.admin", "storage.buckets.get", "storage.buckets.setIamPolicy"),
	role.New("roles/browser", "resourcemanager.projects.get"),
))

func TestWhatMayMatchBreaksARule(t *testing.T) {
	const (
		admins   = "roles: [roles/owner], resources: [projects/shop-prod]"
		granting = `permissions: ["*.setIamPolicy"]`
		dev      = "//cloudresourcemanager.googleapis.com/projects/shop-dev"
		custom   = "projects/shop-dev/roles/ops"
	)
	roleGrows := gcpcanon.Doubt{Delta: gcpcanon.Delta{
		Cause: gcpcanon.CauseRole, Role: custom, Resource: "//iam.googleapis.com/" + custom, Permissions: gcpcanon.NewPermissions("run.jobs.setIamPolicy"),
	}}
	ingress := gcpcanon.Doubt{Delta: gcpcanon.Delta{
		Cause: gcpcanon.CausePerimeter, Who: eve, Resource: "//accesscontextmanager.googleapis.com/accessPolicies/1/servicePerimeters/p",
		Crossing: &gcpcanon.Crossing{Direction: "ingress", Targets: gcpcanon.Selection{Names: []string{"projects/111"}}},
	}}
	partOfAdmin := grant(ana, "roles/storage.admin", production)
	partOfAdmin.Permissions = gcpcanon.NewPermissions("storage.buckets.get")
	for _, c := range []struct {
		name, rule string
		finding    gcpcanon.Doubt
		want       string
	}{
		{"role and resource", admins, grant(ana, "roles/owner", production), "breaks"},
		{"a hidden condition", admins, grant(ana, "roles/owner_withcond_ab12", production), "breaks"},
		{"below the resource", admins, grant(ana, "roles/owner", "//pubsub.googleapis.com/projects/shop-prod/topics/t"), "breaks"},
		{"above the resource", "resources: ['//pubsub.googleapis.com/projects/shop-prod/topics/t']", grant(ana, "roles/owner", production), "breaks"},
		{"another project", "resources: [projects/shop-prod]", grant(ana, "roles/browser", dev), "passes"},
		{"a project that starts alike", "resources: [projects/shop-prod]", grant(ana, "roles/browser", production+"-2"), "passes"},
		{"the accounts of another project", admins, grant(ana, "roles/owner", dev), "may accounts"},
		{"a project by an unpaired number", admins, grant(ana, "roles/owner", "//cloudresourcemanager.googleapis.com/projects/111"), "may resource"},
		{"a folder", admins, grant(ana, "roles/owner", "//cloudresourcemanager.googleapis.com/folders/20"), "may resource"},
		{"a bucket of no known project", admins, grant(ana, "roles/owner", "//storage.googleapis.com/b"), "may resource"},
		{"a single document", admins, grant(ana, "roles/owner", ""), "may resource"},
		{"another role", admins, grant(ana, "roles/viewer", production), "passes"},
		{"an unknown member of a harmless role", admins, doubted(gcpcanon.DoubtUnknownValue, grant("", "roles/viewer", production)), "passes"},
		{"an unknown role", admins, doubted(gcpcanon.DoubtUnknownValue, grant(ana, "", production)), "may role"},
		{"a doubt with every field", admins, doubted(gcpcanon.DoubtOpaqueCondition, grant(ana, "roles/owner", production)), "may"},
		{"a doubt with no field", admins, gcpcanon.Doubt{Code: gcpcanon.DoubtIncomplete}, "may resource role"},
		{"a pattern of roles", "roles: ['roles/*.admin']", grant(ana, "roles/run.admin", dev), "breaks"},
		{"a near miss of it", "roles: ['roles/*.admin']", grant(ana, "roles/run.adminViewer", dev), "passes"},
		{"a custom role by number", "roles: [" + custom + "]", grant(ana, "projects/222/roles/ops", dev), "may role"},

		{"an exception", admins + ", except: [" + ana + "]", grant(ana, "roles/owner", production), "passes"},
		{"an exception in capitals", admins + ", except: ['user:Ana@Example.com']", grant(ana, "roles/owner", production), "passes"},
		{"an excepted domain", admins + ", except: ['domain:example.com']", grant(ana, "roles/owner", production), "passes"},
		{"a group is not its domain's", admins + ", except: ['domain:example.com']", grant("group:g@example.com", "roles/owner", production), "breaks"},
		{"allUsers excepts only itself", admins + ", except: [allUsers]", grant(ana, "roles/owner", production), "breaks"},
		{"someone may be the exception", admins + ", except: [" + ana + "]", doubted(gcpcanon.DoubtUnknownValue, grant("", "roles/owner", production)), "may who"},

		{"the readers of our project", "who: [outsider]", grant("projectReaders", "roles/browser", "//bigquery.googleapis.com/projects/shop-dev/datasets/d"), "passes"},
		{"the readers of another", "who: [outsider]", grant("projectReaders", "roles/browser", "//bigquery.googleapis.com/projects/evil/datasets/d"), "breaks"},
		{"a member", "who: [" + eve + "]", grant(eve, "roles/browser", dev), "breaks"},
		{"another member", "who: [" + eve + "]", grant(ana, "roles/browser", dev), "passes"},
		{"everyone takes in a member", "who: [" + eve + "]", grant("allUsers", "roles/browser", dev), "breaks"},
		{"a group may hold a member", "who: [" + eve + "]", grant("group:g@example.com", "roles/browser", dev), "may members"},
		{"a member may be in a group", "who: ['group:g@example.com']", grant(ana, "roles/browser", dev), "may members"},
		{"a domain", "who: ['domain:example.org']", grant(eve, "roles/browser", dev), "breaks"},
		{"Gmail's other domain", "who: ['domain:gmail.com']", grant("user:eve@googlemail.com", "roles/browser", dev), "breaks"},
		{"other dots at Gmail", "who: ['user:e.ve@gmail.com']", grant("user:eve@gmail.com", "roles/browser", dev), "breaks"},
		{"someone else at Gmail", "who: ['user:eva@gmail.com']", grant("user:eve@gmail.com", "roles/browser", dev), "passes"},
		{"the public as a deny rule spells it", "who: [public]", grant("principalSet://goog/public:all", "roles/browser", dev), "breaks"},
		{"another domain", "who: ['domain:example.org']", grant(ana, "roles/browser", dev), "passes"},
		{"allUsers names only itself", "who: [allUsers]", grant(ana, "roles/browser", dev), "passes"},
		{"the signed-in public", "who: [public]", grant("allAuthenticatedUsers", "roles/browser", dev), "breaks"},
		{"an outsider is not the public", "who: [public]", grant(eve, "roles/browser", dev), "passes"},

		{"a permission of the role", granting, grant(ana, "roles/storage.admin", dev), "breaks"},
		{"a role without it", granting, grant(ana, "roles/browser", dev), "passes"},
		{"a part of the role without it", granting, partOfAdmin, "passes"},
		{"a role that the catalogue lacks", granting, grant(ana, "roles/run.admin", dev), "may permissions"},
		{"a role that grows", granting, roleGrows, "breaks"},
		{"whose holders are not shown", "who: [public]", roleGrows, "may who"},
		{"and are all in its project", granting + ", resources: [projects/shop-prod]", roleGrows, "passes"},
		{"a freed permission", granting, freed(ana, "storage.buckets.setIamPolicy"), "breaks"},
		{"a freed group", granting, freed(ana, "storage.googleapis.com/buckets.*"), "breaks"},
		{"a freed group without it", granting, freed(ana, "storage.googleapis.com/*.get"), "passes"},
		{"a rule as deny policies spell it", "permissions: [cloudresourcemanager.googleapis.com/projects.get]", grant(ana, "roles/browser", dev), "breaks"},
		{"a freed permission of the role", "roles: [roles/storage.admin]", freed(ana, "storage.buckets.get"), "may role"},
		{"a freed permission of another role", "roles: [roles/browser]", freed(ana, "storage.buckets.get"), "passes"},
		{"freeing everyone", "who: [public]", freed("allUsers", "storage.buckets.get"), "may who"},

		{"ingress to the project", "resources: [projects/111]", ingress, "breaks"},
		{"ingress to another", "resources: [projects/222]", ingress, "passes"},
		{"ingress to the perimeter", "resources: [accessPolicies/1/servicePerimeters/p]", ingress, "breaks"},

		{"the internet", "who: [public]", firewall("0.0.0.0/0"), "breaks"},
		{"half of it", "who: [public]", firewall("0.0.0.0/1"), "breaks"},
		{"much of it in pieces", "who: [public]", firewall("8.0.0.0/8", "9.0.0.0/8"), "breaks"},
		{"IPv6", "who: [public]", firewall("2000::/3"), "breaks"},
		{"an office", "who: [public]", firewall("203.0.113.0/24"), "passes"},
		{"that is not ours", "who: [outsider]", firewall("203.0.113.0/24"), "breaks"},
		{"our own ranges", "who: [outsider]", firewall("10.0.0.0/8", "192.0.2.7"), "passes"},
		{"a range around ours", "who: [outsider]", firewall("192.0.2.0/23"), "breaks"},
		{"a network tag", "who: [outsider]", setting(gcpcanon.Setting{Concern: "firewall", From: []string{"web"}, Tagged: true}), "passes"},
		{"a country", "who: [public]", firewall("US"), "may who"},
		{"a firewall gives no role", admins, firewall("0.0.0.0/0"), "passes"},
		{"but may reach other projects", "resources: [projects/shop-prod]", firewall("10.0.0.0/8"), "may resource"},
		{"an invoker check", "who: [public], roles: [roles/run.invoker]", setting(gcpcanon.Setting{Concern: "invoker", Public: true}), "breaks"},
		{"a key may give anything", admins, setting(gcpcanon.Setting{Concern: "key"}), "may resource role"},
		{"but not to the public", "who: [public]", setting(gcpcanon.Setting{Concern: "key"}), "passes"},
		{"to anyone", "who: [outsider]", setting(gcpcanon.Setting{Concern: "key"}), "may who"},
	} {
		if got := outcome(t, forbidding(c.rule), c.finding, catalogue); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestPerimetersAndLevels(t *testing.T) {
	const (
		head     = "name: accessPolicies/1/servicePerimeters/p\nstatus:\n  restrictedServices: [storage.googleapis.com]\n"
		closed   = head + "  resources: [projects/111]\n"
		anywhere = `sources: [{accessLevel: "*"}]}, ingressTo: {resources: [projects/111], operations: [{serviceName: "*"}]}}]`
		level    = "name: accessPolicies/1/accessLevels/l\nbasic: {combiningFunction: OR, conditions: [{ipSubnetworks: [192.0.2.0/25]}"
	)
	for _, c := range []struct {
		old, new, rule string
		passes         bool
	}{
		{closed, closed + "  ingressPolicies: [{ingressFrom: {identityType: ANY_IDENTITY, " + anywhere, "who: public", false},
		{closed, closed + "  ingressPolicies: [{ingressFrom: {identityType: ANY_SERVICE_ACCOUNT, " + anywhere, "who: public", false},
		{closed, closed + "  ingressPolicies: [{ingressFrom: {identities: ['" + ana + "'], " + anywhere, "who: [public, outsider]", true},
		{closed, closed + "  ingressPolicies: [{ingressFrom: {identities: ['" + eve + "'], " + anywhere, "who: outsider", false},
		{closed, closed + "  ingressPolicies: [{ingressFrom: {identities: ['" + eve + "'], " + anywhere, "roles: roles/owner", true},
		{closed, closed + "  ingressPolicies: [{ingressFrom: {identities: ['" + eve + "'], " + anywhere, "resources: projects/111", false},
		{closed, closed + "  accessLevels: [accessPolicies/1/accessLevels/l]", "who: public", false},
		{head + "  resources: [projects/111, projects/222]", closed, "who: public", false},
		{closed, head + "  resources: [projects/111, projects/222]", "who: public", true},
		{closed, head + "  resources: [projects/111, projects/222]", "who: outsider", false},
		{head + "  resources: [projects/222]", head + "  resources: [projects/111, projects/222]", "who: public", true},
		{level + "]}", level + ", {ipSubnetworks: [0.0.0.0/0]}]}", "who: public", false},
		{level + "]}", level + ", {regions: [US]}]}", "who: public", false},
		{level + "]}", level + ", {ipSubnetworks: [192.0.2.128/25]}]}", "who: [public, outsider]", true},
		{level + "]}", level + ", {ipSubnetworks: [203.0.113.0/24]}]}", "who: outsider", false},
		{level + "]}", level + ", {members: ['" + ana + "']}]}", "who: [public, outsider]", true},
		{level + "]}", level + ", {members: ['" + eve + "']}]}", "who: outsider", false},
		{level + "]}", level + ", {members: ['" + ana + "'], negate: true}]}", "who: outsider", false},
	} {
		kind := testutil.Must(equivalence.Detect([]byte(c.old)))
		access := testutil.Must(kind.CompareAccess([]byte(c.old), []byte(c.new)))
		judged := testutil.Must(forbidding(c.rule).Judge(gcpcanon.NewReport(access, nil, nil)))
		if access.IsSafe() || judged.Passes() != c.passes {
			t.Errorf("under %s, want passing to be %t:\n%s\n%s", c.rule, c.passes, c.new, judged)
		}
	}
}

func TestADoubtThatCanOnlyHideALossPasses(t *testing.T) {
	judged := testutil.Must(forbidding("who: public").Judge(reportOf(gcpcanon.Doubt{Code: gcpcanon.DoubtNotJudged, Effect: gcpcanon.MayLose})))
	testutil.Equal(t, judged.Passes(), true)
}

func TestNothingPassesByDefault(t *testing.T) {
	testutil.Fails(t, testutil.ErrorOf(guardrail.Guardrails{}.Judge(reportOf())), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(guardrail.NothingPublic().Judge(gcpcanon.Report{})), gcpcanon.ErrInvalid)
	testutil.Equal(t, reportOf(grant(ana, "roles/browser", production)).WithPurpose(gcpcanon.PurposeGate).Passes(), false)
	testutil.Equal(t, gcpcanon.Report{}.WithPurpose(gcpcanon.PurposeGate).Passes(), false)
}

func codesOf(report gcpcanon.Report) (codes []gcpcanon.Code) {
	for _, warning := range report.Warnings() {
		codes = append(codes, warning.Finding.Code)
	}
	return codes
}

func TestARuleAboutPermissionsSaysThatItNeedsACatalogue(t *testing.T) {
	g, report := forbidding(`permissions: ["*.setIamPolicy"]`), reportOf(grant(ana, "roles/browser", production))
	judged := testutil.Must(g.Judge(report))
	testutil.Equal(t, judged.Passes(), false)
	testutil.Equal(t, codesOf(judged), []gcpcanon.Code{gcpcanon.CodeNeedsCatalogue})
	testutil.Equal(t, codesOf(testutil.Must(g.Judge(report, catalogue))), nil)
}

func TestACatalogueShowsAMisspeltRule(t *testing.T) {
	for _, rule := range []string{"roles: [roles/storage.Admin]", "permissions: [storage.bukcets.get]"} {
		testutil.Fails(t, testutil.ErrorOf(forbidding(rule).Judge(reportOf(), catalogue)), gcpcanon.ErrInvalid)
	}
}
