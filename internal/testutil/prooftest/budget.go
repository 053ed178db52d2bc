// Package prooftest helps to test what a prover does when its budget runs out.
package prooftest

import "github.com/gcpcanon/gcpcanon/internal/proof"

// BudgetOf returns a budget with so many steps left for the whole comparison.
// The number must be below the limit of one question.
func BudgetOf(left int) proof.Budget {
	var budget proof.Budget
	for steps := 1 << 20; steps > 0; {
		probe := budget
		if probe.Spend(steps + left) {
			budget.Spend(steps)
			budget.Begin()
		} else {
			steps /= 2
		}
	}
	return budget
}
