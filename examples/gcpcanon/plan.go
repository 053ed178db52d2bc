package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/gcpcanon/gcpcanon/equivalence/tfplan"
)

// plan says who gains access if a Terraform plan is applied.
func (inv *invocation) plan(ctx context.Context, open opener) (code int, output string, err error) {
	file, err := open(inv.files[0])
	if err != nil {
		return exitTrouble, "", err
	}
	plan, err := tfplan.Read(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return exitTrouble, "", fmt.Errorf("%s: %w", inv.files[0], err)
	}
	return inv.report(plan.CompareAccess(ctx, inv.options...))
}
