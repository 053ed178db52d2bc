package iampolicy_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestCorpusRealConditionsDrawNoError(t *testing.T) {
	for _, c := range realConditions(t) {
		for _, finding := range iampolicy.CheckExpression(c.Expression) {
			t.Logf("%s: %s", c.Expression, finding)
			testutil.Equal(t, finding.Severity, gcpcanon.SeverityWarning)
		}
	}
}

func TestCheckReportsASharedConditionAtEachBinding(t *testing.T) {
	typo := iampolicy.Condition{Title: "t", Expression: `request.hots == "wiki"`}
	p := iampolicy.Policy{}.Grant("roles/a", typo, ana).Grant("roles/b", typo, ana)
	var paths []string
	for _, finding := range p.Check() {
		if finding.Code == gcpcanon.CodeUnknownName {
			paths = append(paths, finding.Path)
		}
	}
	const rest = " if \"t\": `request.hots == \"wiki\"`].condition.expression"
	testutil.Equal(t, paths, []string{`bindings["roles/a"` + rest, `bindings["roles/b"` + rest})
}
