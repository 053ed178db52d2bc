// Package gcpcanon compares Google Cloud configuration by meaning: IAM
// policies, VPC Service Controls perimeters, Cloud Run workloads and Cloud
// Functions.
//
// This package holds the words that the others share: [Option], [Diff],
// [Finding], [Access], [Patch] and the errors. Start with one of these:
//
//   - equivalence takes JSON or YAML of any kind and gives verdicts.
//   - iampolicy, perimeter, cloudrun and cloudrun/function are typed, immutable
//     models with safe edits.
//   - iampolicy/iamapi, perimeter/perimeterapi and cloudrun/runapi convert to
//     and from Google's own types, and write without losing updates.
//   - equivalence/tfvalue serves Terraform providers, and equivalence/equivtest
//     serves tests.
//
// Two values are equal when a reconciler that holds one and finds the other has
// nothing to write. When in doubt the answer is "different": fields that the
// library does not know are kept and compared.
//
// Each model has two serialisations. The wire form, from MarshalJSON or Format,
// is what you send or store, and loses nothing. The canonical form is the
// comparison key, and a fingerprint is its hash.
//
// Nothing here has been tried against live Google Cloud.
package gcpcanon
