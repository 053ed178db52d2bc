// Package level models the access levels of Access Context Manager, which say
// from where, by whom and on what device a request must be made.
//
// [Parse] reads a level as the API, gcloud or a person wrote it, and [New] and
// [NewCustom] build one in Go. A [Level] is immutable: edits such as
// [Level.AddRanges] return a new one. [Level.Equal] and [Level.Diff] compare by
// meaning, [Level.Check] finds mistakes, and [Level.CompareAccess] says whether a
// change admits any request that was not admitted before.
//
// A level has no etag, so no write of one is safe from other writers; see
// [PlanUpdate]. Package perimeterapi converts levels to and from Google's own type.
package level
