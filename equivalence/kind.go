package equivalence

import (
	"fmt"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	document "github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// Kind is a kind of document. The zero Kind is invalid, and its methods fail
// with [gcpcanon.ErrInvalid].
type Kind uint8

// These are the kinds of document.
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
	// Role is a custom or predefined IAM role.
	Role
	// DenyPolicy is an IAM deny policy.
	DenyPolicy
	// Dataset is the access list of a BigQuery dataset, in the dataset or on its own.
	Dataset
	// Level is an access level, or the bare list of its conditions.
	Level
)

// handlers has one row for each kind. The compiler checks that the model has every
// method that its row promises.
var handlers = [...]handler{
	IAMPolicy:    grants[iampolicy.Policy](),
	Perimeter:    grants[perimeter.List](),
	IngressRules: grants[perimeter.Rules[perimeter.IngressRule]](),
	EgressRules:  grants[perimeter.Rules[perimeter.EgressRule]](),
	CloudRun:     settings[cloudrun.Workload](),
	Function:     settings[function.Function](),
	Role:         grants[role.Role](),
	DenyPolicy:   grants[deny.Policy](),
	Dataset:      grants[dataset.AccessList](),
	Level:        grants[level.Level](),
}

// IsValid reports whether k is one of [Kinds].
func (k Kind) IsValid() bool { return k != 0 && int(k) < len(handlers) }

func (k Kind) handler() handler {
	if !k.IsValid() {
		return invalidHandler(k)
	}
	return handlers[k]
}

// Kinds returns every kind of document. A later release may add to them.
func Kinds() []Kind {
	var kinds []Kind
	for k := Kind(1); int(k) < len(handlers); k++ {
		kinds = append(kinds, k)
	}
	return kinds
}

// ParseKind returns the kind that has a name, such as iam or perimeter. The names
// are those that [Kind.String] gives for [Kinds].
func ParseKind(name string) (Kind, error) {
	var names []string
	for _, k := range Kinds() {
		if k.String() == name {
			return k, nil
		}
		names = append(names, k.String())
	}
	return 0, fmt.Errorf("%w: no kind is named %q; use one of %s", gcpcanon.ErrInvalid, name, strings.Join(names, ", "))
}

// Detect returns the kind of a document. It goes by the document's asset type,
// its "kind" field, the form of its name, and the fields that only one kind
// has. It takes {} for an allow policy that grants nothing. If the document is
// some other resource, or nothing shows its kind, the error is
// [gcpcanon.ErrWrongKind].
func Detect(doc []byte) (Kind, error) {
	file, err := document.Read(doc)
	if err != nil {
		return 0, err
	}
	detected, err := detect.Guess(file)
	if err != nil {
		return 0, err
	}
	kind, err := ParseKind(detected.Name)
	if err != nil {
		return 0, document.Errorf(&file.Roots[0], gcpcanon.ErrWrongKind, "this is %s", detected.Noun)
	}
	return kind, nil
}

// String returns the name that [ParseKind] takes.
func (k Kind) String() string { return k.handler().name() }

// Equal reports whether a and b mean the same, so that a tool which wants one
// and finds the other has nothing to write.
func (k Kind) Equal(a, b []byte, opts ...gcpcanon.Option) (bool, error) {
	return k.handler().equal(a, b, opts)
}

// Diff returns the changes from old to new. It is empty exactly when they are
// Equal.
func (k Kind) Diff(old, new []byte, opts ...gcpcanon.Option) (gcpcanon.Diff, error) {
	return k.handler().diff(old, new, opts)
}

// Drift returns the changes from desired to live, as Diff does. It leaves out
// the values that Google fills in where desired has none, such as a default
// timeout.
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
func (k Kind) Check(doc []byte) ([]gcpcanon.Finding, error) { return k.CheckWith(doc) }

// CheckWith is [Kind.Check] under options, such as [gcpcanon.WithSeverity].
func (k Kind) CheckWith(doc []byte, opts ...gcpcanon.Option) ([]gcpcanon.Finding, error) {
	return k.handler().check(doc, opts)
}

// Align returns live as a document that looks as much like prior as it can:
// whatever did not change keeps the order and spelling that it has in prior. If
// nothing changed, the result is prior, byte for byte. A provider stores it in
// its state, so that a plan shows only the real change.
func (k Kind) Align(prior, live []byte) ([]byte, error) { return k.handler().align(prior, live) }

// CompareAccess says who gains or loses access if new replaces old. For
// CloudRun and Function the error is [errors.ErrUnsupported].
func (k Kind) CompareAccess(old, new []byte, opts ...gcpcanon.Option) (gcpcanon.Access, error) {
	return k.handler().compareAccess(old, new, opts)
}
