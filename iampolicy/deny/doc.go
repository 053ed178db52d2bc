// Package deny models Google Cloud IAM deny policies.
//
// [Parse] reads a policy as an API, gcloud or a person wrote it, and [New] builds
// one in Go. A [Policy] is immutable: edits such as [Policy.EnsureRule] return a new
// one. [Policy.Equal] and [Policy.Diff] compare by meaning, [Policy.Check] finds
// mistakes, and [Policy.CompareAccess] says whether a change frees anyone from a
// denial.
//
// Deny policies spell principals and permissions in their own way. [PrincipalOf] and
// [PermissionOf] convert from the spelling of allow policies and roles.
//
// Package iamapi converts policies to and from Google's own types, and writes them
// safely.
package deny
