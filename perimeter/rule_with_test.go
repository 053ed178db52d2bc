package perimeter_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

// Each unknown field has a name that starts with x.
const ruleWithUnknownFields = `{"ingressFrom":{"identities":["user:ana@example.com"],` +
	`"sources":[{"accessLevel":"*","x1":1},{"pscEndpoint":{"x2":1}},{"x3":1}],"x4":1},` +
	`"ingressTo":{"operations":[{"methodSelectors":[{"method":"get","x5":1}],"serviceName":"a","x6":1},{"serviceName":"b","x7":1}],"x8":1},` +
	`"title":"t","x9":1}`

func TestARuleKeepsUnknownFieldsWhenOnePartChanges(t *testing.T) {
	rule := must(perimeter.ParseRules[perimeter.IngressRule]([]byte(ruleWithUnknownFields))).Slice()[0]
	from, to := rule.Fields().From, rule.Fields().To
	testutil.Equal(t, rule.WithFrom(from).WithTo(to).WithTitle("t").String(), ruleWithUnknownFields)

	from.Identities = iampolicy.MembersOf("user:ben@example.com")
	from.Sources[0].AccessLevel = "corp"
	to.Operations = to.Operations[:1]
	to.Operations[0].Selectors = append(to.Operations[0].Selectors, perimeter.MethodSelector{Method: "list"})
	want := strings.NewReplacer("ana", "ben", `"*","x1":1`, `"corp"`, `,{"serviceName":"b","x7":1}`, "",
		`"x5":1}`, `"x5":1},{"method":"list"}`, `"title":"t",`, "").Replace(ruleWithUnknownFields)
	testutil.Equal(t, rule.WithFrom(from).WithTo(to).WithTitle("").String(), want)

	testutil.Equal(t, rule.WithFrom(perimeter.IngressFrom{}).WithTo(perimeter.IngressTo{}).String(),
		`{"ingressFrom":{"x4":1},"ingressTo":{"x8":1},"title":"t","x9":1}`)
	testutil.Equal(t, rule.String(), ruleWithUnknownFields)
}

func TestARuleRebuiltPartByPartIsTheOtherRule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := perimeter.NewEgressRule(equivtest.EgressRules().Draw(t, "old").Fields())
		fields := equivtest.EgressRules().Draw(t, "new").Fields()
		testutil.Equal(t, old.WithTitle(fields.Title).WithFrom(fields.From).WithTo(fields.To).String(), perimeter.NewEgressRule(fields).String())
	})
}
