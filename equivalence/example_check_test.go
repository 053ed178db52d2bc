package equivalence_test

import (
	"fmt"
	"log"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
)

func ExampleKind_CheckWith() {
	rule := []byte(`
ingressFrom: {identities: [user:ana@example.com]}
ingressTo: {resources: ["*"], roles: [roles/bigquery.user]}`)
	findings, err := equivalence.IngressRules.CheckWith(rule,
		gcpcanon.WithSeverity(gcpcanon.CodeRuleNeverMatches, gcpcanon.SeverityWarning),
		gcpcanon.Silence(gcpcanon.CodeWideOpen))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range findings {
		fmt.Println(finding.Line, finding.Severity, finding.Code)
	}
	// Output: 2 warning rule-never-matches
}
