// Package gcpcanon compares Google Cloud configuration by meaning: IAM allow and
// deny policies, roles, the access lists of BigQuery datasets, VPC Service
// Controls perimeters and access levels, Cloud Run workloads and Cloud Functions.
//
// This package holds the types that the others share: [Option], [Diff],
// [Finding], [Access], [Report], [Patch] and the errors. Start with one of these:
//
//   - equivalence compares, formats and checks JSON or YAML of any kind.
//   - iampolicy, perimeter, cloudrun and the packages below them are typed,
//     immutable models, with edits that are safe to repeat.
//   - iampolicy/iamapi, perimeter/perimeterapi and cloudrun/runapi convert to
//     and from Google's own types, and write without losing updates.
//   - equivalence/tfplan says who gains access if a Terraform plan is applied,
//     and equivalence/inventory does the same for two exports of an organization.
//   - equivalence/tfvalue, equivalence/tfblock and equivalence/pbconv serve
//     providers, and equivalence/equivtest and equivalence/gcptest serve tests.
//
// Two values are equal when a tool that wants one and finds the other has
// nothing to write. A difference that does not count, such as the order of a
// binding's members, is said to be set aside. When in doubt the answer is
// "different", so fields that the library does not know are kept and compared.
//
// Each model can be written as JSON in two ways. The wire form, from MarshalJSON
// or Format, is what you send or store, and it loses nothing. The canonical form,
// from Canonical, holds only what counts, so two values are equal exactly when
// their canonical forms are the same bytes. A fingerprint is a hash of that form.
//
// Nothing here has been tried against live Google Cloud.
package gcpcanon
