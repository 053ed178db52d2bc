// Package equivalence compares Google Cloud documents by meaning: bytes in,
// verdicts out.
//
// Pick a [Kind], or let [Detect] pick it, and call it with JSON or YAML:
//
//	equal, err := equivalence.IAMPolicy.Equal(configured, live)
//
// A document that cannot be read gives a [*gcpcanon.ParseError], and never a
// verdict. The work is done by the model packages, which offer it on typed
// values too.
//
// For Terraform's SDKv2 there are [DiffSuppressFunc], [StateFunc],
// [ValidateFunc] and [SetHashFunc]. Package tfvalue serves the plugin
// framework, and package equivtest serves tests.
package equivalence
