// Package cloudrun models Cloud Run services, jobs and worker pools, in the v1
// (Knative) and v2 APIs, by the secrets that reach their containers.
//
// In v1 a secret of another project needs an alias in an annotation, whose name
// the console and gcloud make up. A [Workload] is compared by what its aliases
// resolve to, and [Workload.BindEnv] and [Workload.BindFile] manage them. The
// rest of the document is kept as it is. [Aliases] is the annotation alone.
//
// Package function does the same for Cloud Functions, and package runapi
// converts both to and from Google's own types.
package cloudrun
