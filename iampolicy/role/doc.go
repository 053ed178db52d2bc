// Package role models IAM roles, both custom and predefined.
//
// [Parse] reads a role as the API or gcloud prints it, and [New] builds one in
// Go. A [Role] is immutable: edits such as [Role.AddPermissions] return a new
// one. [Role.Equal] and [Role.Diff] compare by meaning, [Role.Check] finds
// mistakes, and [Role.CompareAccess] says whether a change lets the role's
// holders do more.
//
// A [Catalogue] holds many roles. With the option [ByPermissions], the
// CompareAccess of a policy or a dataset judges by what its roles contain. The
// package ships no catalogue, because Google changes its roles all the time.
//
// Package iamapi converts roles to and from Google's own type.
package role
