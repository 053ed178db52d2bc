// Package cloudrun models Cloud Run services, jobs and worker pools, in the v1
// (Knative) and v2 APIs. A [Workload] is any of those. It keeps the whole document,
// so an edit loses nothing.
//
// [Workload.Drift] says whether a live workload has strayed from the desired one,
// [PlanUpdate] makes the request that brings it back, and [Workload.Check] finds what
// Google would refuse.
//
// In v1 a secret of another project needs an alias, which is a short name that an
// annotation ties to the secret's path. The console and gcloud make those names up, so
// workloads are compared by the secrets that their aliases stand for.
// [Workload.BindEnv] and [Workload.BindFile] manage the aliases, and [Aliases] is the
// annotation on its own.
//
// Package function does the same for Cloud Functions, and package runapi
// converts both to and from Google's own types.
package cloudrun
