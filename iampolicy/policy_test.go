package iampolicy_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

func must[T any](value T, err error) T { return testutil.Must(value, err) }

func parse(text string) iampolicy.Policy { return must(iampolicy.Parse([]byte(text))) }

func wire(value json.Marshaler) string { return string(must(value.MarshalJSON())) }

var (
	ana    = iampolicy.MustParseMember("user:ana@example.com")
	ben    = iampolicy.MustParseMember("user:ben@example.com")
	always iampolicy.Condition
	wiki   = iampolicy.Condition{Title: "wiki", Expression: `request.host == "wiki"`}
	shop   = iampolicy.Condition{Title: "shop", Expression: `request.host == "shop"`}
)

var memberForms = map[string]iampolicy.MemberType{
	"allUsers": iampolicy.TypeAllUsers, "allAuthenticatedUsers": iampolicy.TypeAllAuthenticatedUsers,
	"user:a@x.com": iampolicy.TypeUser, "group:a@x.com": iampolicy.TypeGroup, "domain:x.com": iampolicy.TypeDomain,
	"serviceAccount:a@x.com": iampolicy.TypeServiceAccount, "serviceAccount:p.svc.id.goog[ns/ksa]": iampolicy.TypeServiceAccount,
	"deleted:group:a@x.com?uid=1": iampolicy.TypeGroup,
	"deleted:principal://iam.googleapis.com/locations/global/workforcePools/p/subject/s": iampolicy.TypePrincipal,
	"principal://iam.googleapis.com/locations/global/workforcePools/p/subject/A B":       iampolicy.TypePrincipal,
	"principal://agents.global.org-1.system.id.goog/resources/a":                         iampolicy.TypePrincipal,
	"principalSet://cloudresourcemanager.googleapis.com/projects/1/type/ServiceAccount":  iampolicy.TypePrincipalSet,
	"principalSet://goog/public:all":                                                     iampolicy.TypePrincipalSet,
	"principalHierarchy://iam.googleapis.com/a":                                          iampolicy.TypePrincipalHierarchy,
	"projectOwner:p": iampolicy.TypeProjectOwner, "projectEditor:p": iampolicy.TypeProjectEditor, "projectViewer:p": iampolicy.TypeProjectViewer,
	"projectOwners": iampolicy.TypeProjectOwners, "projectWriters": iampolicy.TypeProjectWriters, "projectReaders": iampolicy.TypeProjectReaders,
	"iamMember:user:a@x.com": iampolicy.TypeIAMMember, "robot:R2": iampolicy.TypeUnknown,
}

func TestMemberForms(t *testing.T) {
	for text, typ := range memberForms {
		member := must(iampolicy.ParseMember(text))
		testutil.Equal(t, []any{member.String(), member.Type(), member.IsDeleted()}, []any{text, typ, strings.HasPrefix(text, "deleted:")})
	}
	testutil.Equal(t, iampolicy.MustParseMember("deleted:user:A@x.com?uid=1").ID(), "A@x.com")
	for _, text := range []string{"", "a@x.com", "User:a@x.com", "usr:a@x.com", "allusers", "allUsers:x", "user:", "user:a", "user:a@x.com ",
		"user: a@x.com", "user:a@x.com,user:b@x.com", "domain:a@x.com", "principal:x", "user:a\u200b@x.com", "user:\xff@x.com"} {
		testutil.Fails(t, testutil.ErrorOf(iampolicy.ParseMember(text)), gcpcanon.ErrInvalid)
	}
}

func TestOnlyTheASCIICaseOfAddressesIsSetAside(t *testing.T) {
	equal := func(a, b string) bool { m := iampolicy.MembersOf(a, b); return m[0].Equal(m[1]) }
	for a, b := range map[string]string{
		"user:A@X.com": "user:a@x.com", "domain:X.com": "domain:x.com", "deleted:user:A@x.com?uid=1": "deleted:user:a@x.com?uid=1",
		"serviceAccount:a-long-name@Z.example": "serviceAccount:a-long-name@z.example",
	} {
		testutil.Equal(t, []any{a, equal(a, b)}, []any{a, true})
	}
	for a, b := range map[string]string{
		"user:É@x.com": "user:é@x.com", "user:\u212a@x.com": "user:k@x.com", "user:a.b@x.com": "user:ab@x.com",
		"deleted:user:a@x.com?uid=1": "user:a@x.com", "deleted:user:b@x.com?uid=1": "deleted:user:b@x.com?uid=2",
		"serviceAccount:p.svc.id.goog[A/b]": "serviceAccount:p.svc.id.goog[a/b]", "principal://h/A@x": "principal://h/a@x",
		"iamMember:A@x.com": "iamMember:a@x.com", "robot:A@x.com": "robot:a@x.com", "projectOwner:P": "projectOwner:p",
	} {
		testutil.Equal(t, []any{a, equal(a, b)}, []any{a, false})
	}
}

func FuzzMember(f *testing.F) {
	for text := range memberForms {
		f.Add(text, strings.Replace(text, "a@x", "A@X", 1))
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		m := iampolicy.MembersOf(strings.ToValidUTF8(a, "?"), strings.ToValidUTF8(b, "?"))
		x, y := iampolicy.NewBinding("r", always, m[0]), iampolicy.NewBinding("r", always, m[1])
		equal := m[0].Equal(m[1])
		if m[0].Compare(m[1]) != -m[1].Compare(m[0]) || equal != x.Equal(y) || equal != (x.Fingerprint() == y.Fingerprint()) {
			t.Fatalf("the verdicts on %q disagree", m)
		}
		if equal && (m[0].Type() != m[1].Type() || m[0].IsDeleted() != m[1].IsDeleted() || len(m[0].String()) != len(m[1].String()) ||
			!strings.EqualFold(m[0].String(), m[1].String())) {
			t.Fatalf("%q are equal, but differ in more than ASCII case", m)
		}
		// Whatever folds at all folds at every position.
		if lower := iampolicy.MembersOf("user:" + strings.ToLower(a) + "@x")[0]; strings.Trim(a, "abcXYZ@.-") == "" && !lower.Equal(iampolicy.MembersOf("user:" + a + "@x")[0]) {
			t.Fatalf("%q does not fold", a)
		}
		if parsed, err := iampolicy.ParseMember(a); err == nil && parsed.String() != a {
			t.Fatalf("%q was respelled as %q", a, parsed)
		}
	})
}

func TestWireFormLosesNothing(t *testing.T) {
	p := parse(`{"etag":"e","future":{},"bindings":[
		{"role":"z","members":["user:B@x.com","user:A@x.com","user:A@x.com"],"condition":{"title":"t","expression":"b  && a < 1","location":"f"}},
		{"role":"a","members":[]},{"role":"a","member":["typo"]}]}`)
	testutil.Equal(t, wire(p), `{"bindings":[{"member":["typo"],"role":"a"},`+
		`{"condition":{"expression":"b  && a < 1","location":"f","title":"t"},"members":["user:A@x.com","user:B@x.com"],"role":"z"}],"etag":"e","future":{},"version":3}`)

	var stored struct {
		Policy  iampolicy.Policy
		Binding iampolicy.Binding
		Unset   iampolicy.Policy
	}
	must(0, json.Unmarshal(fmt.Appendf(nil, `{"Policy":%s,"Binding":%s,"Unset":null}`, wire(p), wire(p.Bindings()[2])), &stored))
	testutil.Equal(t, []string{wire(stored.Policy), wire(stored.Binding), wire(stored.Unset)}, []string{wire(p), wire(p.Bindings()[2]), "{}"})
}

func TestHiddenConditionsCompareButNeverWrite(t *testing.T) {
	for _, role := range []iampolicy.Role{"roles/a_withcond_0a1b", "roles/a_with_conditionalbinding_0a1b"} {
		p := iampolicy.New(iampolicy.NewBinding(role, always, ana)).Grant("roles/b", always, ben)
		testutil.Equal(t, []bool{p.HasHiddenConditions(), p.Equal(parse(p.String())), p.Equal(iampolicy.Policy{}.Grant("roles/a", always, ana))}, []bool{true, true, false})
		for _, err := range []error{
			testutil.ErrorOf(json.Marshal(p)), testutil.ErrorOf(p.Format()), testutil.ErrorOf(p.Bindings()[0].MarshalJSON()),
			testutil.ErrorOf(iampolicy.Merge(iampolicy.Policy{}, iampolicy.Policy{}, p)),
		} {
			testutil.Fails(t, err, gcpcanon.ErrHiddenCondition)
		}
	}
}

func TestDiffIsByGrant(t *testing.T) {
	base := iampolicy.New(iampolicy.NewBinding("r", wiki, ana, ben), iampolicy.NewBinding("r", shop, ana), iampolicy.NewBinding("r", always, ben))
	replaced := func(c iampolicy.Condition) iampolicy.Policy { return must(base.ReplaceCondition("r", wiki, c)) }
	for want, edited := range map[string]iampolicy.Policy{
		"+ bindings[\"r\" if \"shop\": `request.host == \"shop\"`].members: \"user:ben@example.com\"": base.Grant("r", shop, ben),
		"- bindings[\"r\"].members: \"user:ben@example.com\"":                                         base.Revoke("r", always, ben),
		"+ bindings[\"r\" if \"wiki\": `request.host == \"wiki\"`].condition.description: \"d\"":      replaced(iampolicy.Condition{Title: "wiki", Description: "d", Expression: wiki.Expression}),
		`~ bindings["r" if "wiki"].condition.expression: "request.host == \"wiki\"" -> "x"`:           replaced(iampolicy.Condition{Title: "wiki", Expression: "x"}),
		`~ bindings["r"].condition.expression: "request.host == \"wiki\"" -> "x"` + "\n" +
			`~ bindings["r"].condition.title: "wiki" -> "y"`: replaced(iampolicy.Condition{Title: "y", Expression: "x"}),
	} {
		testutil.Equal(t, base.Diff(edited).String(), want)
	}
	described := wiki
	described.Description = "another owner's"
	twins := base.Grant("r", described, ben)
	paths := twins.Diff(twins.Revoke("r", wiki, ben).Revoke("r", described, ben))
	testutil.Equal(t, len(paths) == 2 && paths[0].Path != paths[1].Path, true)
	testutil.Equal(t, []bool{twins.Equal(base), twins.EqualWith(base, gcpcanon.IgnoreDescriptions())}, []bool{false, true})
}

func TestBlankConditionIsNotUnconditional(t *testing.T) {
	plain := iampolicy.Policy{}.Grant("r", always, ana)
	for _, extra := range []string{`"condition":{}`, `"condition":{"title":"t"}`, `"conditon":{}`} {
		p := parse(`{"bindings":[{"role":"r","members":["user:ana@example.com"],` + extra + `}]}`)
		testutil.Equal(t, []bool{p.EqualWith(plain, gcpcanon.IgnoreDescriptions()), p.Has("r", always, ana), p.CompareAccess(plain).IsSafe()}, []bool{false, false, false})
	}
}

func TestQueries(t *testing.T) {
	p := parse(`{"bindings":[{"role":"b","members":["user:Ana@example.com","user:ana@example.com"]},{"role":"b","members":["user:ana@example.com"]},
		{"role":"a","members":["user:ben@example.com","user:ana@example.com"],"condition":{"title":"wiki","expression":"request.host=='wiki'"}},
		{"role":"c","members":["user:ben@example.com"],"conditon":{}}]}`)
	asWritten := iampolicy.Condition{Title: "wiki", Expression: "request.host=='wiki'"}
	var grants [][]any
	for _, g := range p.Grants() {
		grants = append(grants, []any{string(g.Role), g.Member.String(), g.Condition.Title, g.Condition.Expression, g.Uncertain})
	}
	testutil.Equal(t, grants, [][]any{
		{"a", "user:ana@example.com", asWritten.Title, asWritten.Expression, false},
		{"a", "user:ben@example.com", asWritten.Title, asWritten.Expression, false},
		{"b", "user:Ana@example.com", "", "", false},
		{"c", "user:ben@example.com", "", "", true},
	})
	testutil.Equal(t, p.Roles(ana), []iampolicy.Role{"a", "b"})
	testutil.Equal(t, len(p.Members("b")), 1)
	testutil.Equal(t, p.Members("b")[0].String(), "user:Ana@example.com")
	testutil.Equal(t, []bool{p.Has("a", wiki, ben), p.Has("a", always, ben), p.Has("b", always, ben)}, []bool{true, false, false})
}
