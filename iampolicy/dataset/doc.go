// Package dataset models the access list of a BigQuery dataset.
//
// [Parse] reads the list from a whole dataset or on its own, and [New] builds one in
// Go. An [AccessList] is immutable: edits such as [AccessList.Grant] and
// [AccessList.Authorize] return a new one. [AccessList.Equal] and [AccessList.Diff]
// compare by meaning, [AccessList.Check] finds mistakes, and
// [AccessList.CompareAccess] says whether a change lets anyone do more.
//
// Grants are made in the terms of package iampolicy. Authorized views, routines and
// datasets have no place in an IAM policy, and no edit of a grant touches them.
//
// Package iamapi converts lists to and from Google's own types, and writes them
// safely.
package dataset
