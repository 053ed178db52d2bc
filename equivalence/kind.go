package equivalence

import (
	"fmt"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
)

// Kind is a kind of document. The zero Kind is invalid, and its methods fail
// with [gcpcanon.ErrInvalid].
type Kind uint8

// The kinds of document.
const (
	// IAMPolicy is an IAM allow policy.
	IAMPolicy Kind = iota + 1
	// Perimeter is a service perimeter, or a list of them.
	Perimeter
	// IngressRules is one ingress rule or a list of them.
	IngressRules
	// EgressRules is one egress rule or a list of them.
	EgressRules
	// CloudRun is a service, job or worker pool, in v1 or v2.
	CloudRun
	// Function is a Cloud Function, in v1 or v2.
	Function
)

// ParseKind returns the kind named iam, perimeter, ingress, egress, cloudrun or
// function.
func ParseKind(name string) (Kind, error) {
	var names []string
	for k := IAMPolicy; k <= Function; k++ {
		if names = append(names, k.String()); k.String() == name {
			return k, nil
		}
	}
	return 0, fmt.Errorf("%w: no kind is named %q; use one of %s", gcpcanon.ErrInvalid, name, strings.Join(names, ", "))
}

// Detect returns the kind of a document, by the fields that it has. It takes {}
// for a policy that grants nothing. If nothing marks the kind, the error is
// [gcpcanon.ErrWrongKind].
func Detect(doc []byte) (Kind, error) {
	kind, err := detect.Guess(doc)
	if err != nil {
		return 0, err
	}
	return ParseKind(kind.Name)
}

// String returns the name that [ParseKind] takes.
func (k Kind) String() string { return k.handler().name() }

// Equal reports whether a reconciler that holds a and finds b has nothing to
// write.
func (k Kind) Equal(a, b []byte, opts ...gcpcanon.Option) (bool, error) {
	return k.handler().equal(a, b, opts)
}

// Diff returns the changes from old to new. It is empty exactly when they are
// Equal.
func (k Kind) Diff(old, new []byte, opts ...gcpcanon.Option) (gcpcanon.Diff, error) {
	return k.handler().diff(old, new, opts)
}

// Drift is Diff, less the values that the server chooses where desired leaves
// them unset.
func (k Kind) Drift(desired, live []byte, opts ...gcpcanon.Option) (gcpcanon.Diff, error) {
	return k.handler().drift(desired, live, opts)
}

// Canonical returns the comparison key: JSON that is the same for two documents
// exactly when they are Equal. It is not for sending.
func (k Kind) Canonical(doc []byte, opts ...gcpcanon.Option) ([]byte, error) {
	return k.handler().canonical(doc, opts)
}

// Format returns the wire form: deterministic, indented JSON that loses nothing.
// For a policy with hidden conditions the error is [gcpcanon.ErrHiddenCondition].
func (k Kind) Format(doc []byte) ([]byte, error) { return k.handler().format(doc) }

// Check returns the problems of a document that parses, errors first.
func (k Kind) Check(doc []byte) ([]gcpcanon.Finding, error) { return k.handler().check(doc) }

// Align returns a document equal to live in which all that did not change keeps
// prior's order and spelling. If nothing changed it is prior, byte for byte. A
// workload or function that did change is live's wire form.
func (k Kind) Align(prior, live []byte) ([]byte, error) { return k.handler().align(prior, live) }

// CompareAccess says who gains or loses access if new replaces old. For
// CloudRun and Function the error is [errors.ErrUnsupported].
func (k Kind) CompareAccess(old, new []byte, opts ...gcpcanon.Option) (gcpcanon.Access, error) {
	return k.handler().compareAccess(old, new, opts)
}
