// Package function models Cloud Functions, in the v1 and v2 APIs.
//
// [PlanUpdate] turns a live and a desired [Function] into a request with the
// narrowest mask. Its body always names the runtime account, because a request
// without one has been refused for lack of actAs on the default account.
//
// A function's secrets have the same types as a Cloud Run workload's, so the two can
// be compared, and [Function.WithSecrets] can copy them from one to the other.
//
// Package runapi converts functions to and from Google's own types, and sends
// a plan.
package function
