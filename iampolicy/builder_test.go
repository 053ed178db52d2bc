package iampolicy_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// TestBuilderAgreesWithSingleEdits draws from few roles, conditions and members, so
// that the edits meet each other, repeated bindings and uncertain ones.
func TestBuilderAgreesWithSingleEdits(t *testing.T) {
	start := parse(`
etag: BwX=
bindings:
- {role: roles/a, members: [user:Ana@example.com, user:ana@example.com, user:ben@example.com]}
- {role: roles/a, members: [user:cy@example.com]}
- {role: roles/a, members: [user:ben@example.com, user:di@example.com], conditon: {title: t}}
- {role: roles/a, members: [user:cy@example.com], condition: {}}
- {role: roles/a, members: [user:ana@example.com], condition: {title: wiki, expression: "request.host=='wiki'"}}
- {role: roles/b, membres: [user:ana@example.com]}
auditConfigs: [{service: allServices, auditLogConfigs: [{logType: DATA_READ}]}]`)
	people := iampolicy.MembersOf("user:ana@example.com", "user:ANA@example.com", "user:ben@example.com", "user:cy@example.com", "user:di@example.com")
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SampledFrom([]iampolicy.Policy{start, start, {}}).Draw(t, "start")
		builder := want.Builder()
		for range rapid.IntRange(0, 12).Draw(t, "edits") {
			role := rapid.SampledFrom([]iampolicy.Role{"roles/a", "roles/a", "roles/b"}).Draw(t, "role")
			condition := rapid.SampledFrom([]iampolicy.Condition{always, wiki, shop}).Draw(t, "condition")
			members := rapid.SliceOfN(rapid.SampledFrom(people), 0, 3).Draw(t, "members")
			switch rapid.SampledFrom([]string{"Grant", "Revoke", "SetMembers"}).Draw(t, "edit") {
			case "Grant":
				want = want.Grant(role, condition, members...)
				builder.Grant(role, condition, members...)
			case "Revoke":
				want = want.Revoke(role, condition, members...)
				builder.Revoke(role, condition, members...)
			default:
				want = want.SetMembers(role, condition, members...)
				builder.SetMembers(role, condition, members...)
			}
			got := builder.Build()
			testutil.Equal(t, want.Diff(got).String(), "")
			testutil.Equal(t, got.Etag(), want.Etag())
			testutil.Equal(t, builder.Build().String(), got.String())
		}
	})
}

func TestBuilderKeepsStoredSpellings(t *testing.T) {
	const stored = `{"bindings":[{"condition":{"expression":"request.host=='wiki'","title":"wiki"},"members":["user:%s@example.com"],"role":"roles/a"}],"version":3}`
	builder := parse(fmt.Sprintf(stored, "Ana")).Builder()
	builder.Grant("roles/a", wiki, ana)
	testutil.Equal(t, wire(builder.Build()), fmt.Sprintf(stored, "Ana"))
	builder.SetMembers("roles/a", wiki, ben)
	testutil.Equal(t, wire(builder.Build()), fmt.Sprintf(stored, "ben"))
}

func TestBindingKeepsUnknownFieldsWhenOnePartChanges(t *testing.T) {
	misspelt := parse(`bindings: [{role: roles/a, members: [allUsers], conditon: {title: t}}]`).Bindings()[0]
	testutil.Equal(t, misspelt.WithRole("roles/b").WithMembers(ana).WithCondition(always).String(),
		`{"conditon":{"title":"t"},"members":["user:ana@example.com"],"role":"roles/b"}`)

	newer := parse(`bindings: [{role: roles/a, id: 7, condition: {title: t, description: d, engine: x}}]`).Bindings()[0]
	testutil.Equal(t, newer.WithCondition(iampolicy.Condition{Title: "u", Expression: "true"}).String(),
		`{"condition":{"engine":"x","expression":"true","title":"u"},"id":7,"role":"roles/a"}`)
	testutil.Equal(t, newer.WithCondition(always).String(), `{"id":7,"role":"roles/a"}`)
	testutil.Equal(t, newer.String(), `{"condition":{"description":"d","engine":"x","title":"t"},"id":7,"role":"roles/a"}`)

	testutil.Equal(t, iampolicy.Binding{}.WithRole("roles/a").WithMembers(ben, ana).WithCondition(wiki).String(),
		iampolicy.NewBinding("roles/a", wiki, ana, ben).String())
}

func TestIsValid(t *testing.T) {
	for text, want := range map[string]bool{"": false, "ana@example.com": false, "user:ana@example.com": true, "robot:R2": true} {
		testutil.Equal(t, iampolicy.MembersOf(text)[0].IsValid(), want)
	}
	for role, want := range map[iampolicy.Role]bool{"": false, "viewer": false, "folders/1/roles/a": false, "roles/viewer": true, "organizations/1/roles/a": true} {
		testutil.Equal(t, role.IsValid(), want)
	}
}

func BenchmarkBuilder(b *testing.B) {
	for _, count := range []int{1000, 10000} {
		members := make([]iampolicy.Member, count)
		for i := range members {
			members[i] = iampolicy.MustParseMember(fmt.Sprintf("user:p%d@example.com", i))
		}
		role := func(i int) iampolicy.Role { return iampolicy.Role(fmt.Sprint("roles/r", i%50)) }
		b.Run(fmt.Sprint("builder/", count), func(b *testing.B) {
			for b.Loop() {
				var builder iampolicy.Builder
				for i, member := range members {
					builder.Grant(role(i), always, member)
				}
				builder.Build()
			}
		})
		b.Run(fmt.Sprint("single/", count), func(b *testing.B) {
			for b.Loop() {
				var policy iampolicy.Policy
				for i, member := range members {
					policy = policy.Grant(role(i), always, member)
				}
			}
		})
	}
}
