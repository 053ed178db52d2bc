package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/tfplan"
)

// plan says who gains access if Terraform plans are applied. Each is judged by itself.
func (inv *invocation) plan() (passed bool, err error) {
	reports := map[string]gcpcanon.Report{}
	for _, name := range inv.args {
		plan, err := readFile(inv, name, tfplan.Read)
		if err != nil {
			return false, err
		}
		collectGarbageAt(whileComparing)
		reports[name], err = plan.CompareAccess(inv.ctx, inv.options...)
		if err != nil {
			return false, fmt.Errorf("%s: %w", name, err)
		}
		// Only guardrails ask a report's scope, which keeps all of its plan in memory.
		if inv.guardrails == nil {
			reports[name] = reports[name].WithScope(nil)
		}
	}
	if len(reports) == 1 {
		return inv.gate(reports[inv.args[0]], nil)
	}
	return inv.gate(gcpcanon.JoinReports(reports), nil)
}

func parseDefaultProject(value string) (gcpcanon.Option, error) {
	alias, project, hasAlias := strings.Cut(value, "=")
	if !hasAlias {
		alias, project = "", value
	}
	if project == "" || strings.ContainsAny(project, "/ =") {
		return nil, errors.New("want a project's ID, or ALIAS=ID")
	}
	return tfplan.DefaultProject(alias, project), nil
}
