// Package perimeter models VPC Service Controls perimeters and their ingress
// and egress rules.
//
// A rule is recognised by meaning, in whatever order its lists come back, so
// [Perimeter.EnsureRule] never adds a second copy. Every edit is idempotent and
// returns a new value. [PlanUpdate] turns the result into the narrowest patch.
//
// [Parse] reads a perimeter, [ParseList] several, and [ParseRules] the rule
// files that gcloud takes. Package perimeterapi converts to and from Google's
// own types, and writes safely.
package perimeter
