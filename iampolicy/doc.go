// Package iampolicy models Google Cloud IAM allow policies.
//
// [Parse] reads a policy as an API, gcloud or a person wrote it, and [New]
// builds one in Go. A [Policy] is immutable: edits such as [Policy.Grant]
// return a new one. [Policy.Equal] and [Policy.Diff] compare by meaning,
// [Policy.Check] finds mistakes, and [Policy.CompareAccess] says whether a
// change lets anyone do more.
//
// Package iamapi converts policies to and from Google's own types, and writes
// them safely.
package iampolicy
