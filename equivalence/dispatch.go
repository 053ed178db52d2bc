package equivalence

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

type options = []gcpcanon.Option

// A handler parses documents of one kind and calls their model.
type handler interface {
	name() string
	equal(a, b []byte, opts options) (bool, error)
	diff(old, new []byte, opts options) (gcpcanon.Diff, error)
	drift(desired, live []byte, opts options) (gcpcanon.Diff, error)
	canonical(doc []byte, opts options) ([]byte, error)
	format(doc []byte) ([]byte, error)
	check(doc []byte) ([]gcpcanon.Finding, error)
	align(prior, live []byte) ([]byte, error)
	compareAccess(old, new []byte, opts options) (gcpcanon.Access, error)
}

var handlers = map[Kind]handler{
	IAMPolicy:    parser[iampolicy.Policy]{detect.IAM.Name, iampolicy.Parse},
	Perimeter:    parser[perimeter.List]{detect.Perimeter.Name, perimeter.ParseList},
	IngressRules: parser[perimeter.Rules[perimeter.IngressRule]]{detect.Ingress.Name, perimeter.ParseRules[perimeter.IngressRule]},
	EgressRules:  parser[perimeter.Rules[perimeter.EgressRule]]{detect.Egress.Name, perimeter.ParseRules[perimeter.EgressRule]},
	CloudRun:     parser[cloudrun.Workload]{detect.CloudRun.Name, cloudrun.Parse},
	Function:     parser[function.Function]{detect.Function.Name, function.Parse},
}

func (k Kind) handler() handler {
	if h, known := handlers[k]; known {
		return h
	}
	name := fmt.Sprintf("Kind(%d)", uint8(k))
	return parser[iampolicy.Policy]{name, func([]byte) (iampolicy.Policy, error) {
		return iampolicy.Policy{}, fmt.Errorf("%w: %s is no kind of document", gcpcanon.ErrInvalid, name)
	}}
}

// model is the shape that every model has.
type model[T any] interface {
	EqualWith(other T, opts ...gcpcanon.Option) bool
	Diff(new T, opts ...gcpcanon.Option) gcpcanon.Diff
	Drift(live T, opts ...gcpcanon.Option) gcpcanon.Diff
	Canonical(opts ...gcpcanon.Option) []byte
	Format() ([]byte, error)
	Check() []gcpcanon.Finding
}

type parser[T model[T]] struct {
	kind  string
	parse func([]byte) (T, error)
}

func (p parser[T]) name() string { return p.kind }

// withOne parses a document and uses it.
func withOne[T model[T], R any](p parser[T], doc []byte, use func(T) (R, error)) (none R, _ error) {
	value, err := p.parse(doc)
	if err != nil {
		return none, err
	}
	return use(value)
}

// withTwo parses two documents and uses them. An error says which one failed.
func withTwo[T model[T], R any](p parser[T], a, b []byte, use func(a, b T) (R, error)) (none R, _ error) {
	first, err := p.parse(a)
	if err != nil {
		return none, fmt.Errorf("first document: %w", err)
	}
	second, err := p.parse(b)
	if err != nil {
		return none, fmt.Errorf("second document: %w", err)
	}
	return use(first, second)
}

func (p parser[T]) equal(a, b []byte, opts options) (bool, error) {
	return withTwo(p, a, b, func(a, b T) (bool, error) { return a.EqualWith(b, opts...), nil })
}

func (p parser[T]) diff(old, new []byte, opts options) (gcpcanon.Diff, error) {
	return withTwo(p, old, new, func(old, new T) (gcpcanon.Diff, error) { return old.Diff(new, opts...), nil })
}

func (p parser[T]) drift(desired, live []byte, opts options) (gcpcanon.Diff, error) {
	return withTwo(p, desired, live, func(desired, live T) (gcpcanon.Diff, error) { return desired.Drift(live, opts...), nil })
}

func (p parser[T]) canonical(doc []byte, opts options) ([]byte, error) {
	return withOne(p, doc, func(value T) ([]byte, error) { return value.Canonical(opts...), nil })
}

func (p parser[T]) format(doc []byte) ([]byte, error) { return withOne(p, doc, T.Format) }

func (p parser[T]) check(doc []byte) ([]gcpcanon.Finding, error) {
	return withOne(p, doc, func(value T) ([]gcpcanon.Finding, error) { return value.Check(), nil })
}

func (p parser[T]) align(prior, live []byte) ([]byte, error) {
	return withTwo(p, prior, live, func(before, now T) ([]byte, error) {
		if aligner, ok := any(now).(interface{ Align([]byte) ([]byte, error) }); ok {
			return aligner.Align(prior)
		}
		if before.EqualWith(now) {
			return slices.Clone(prior), nil
		}
		return now.Format()
	})
}

func (p parser[T]) compareAccess(old, new []byte, opts options) (gcpcanon.Access, error) {
	return withTwo(p, old, new, func(old, new T) (gcpcanon.Access, error) {
		comparer, ok := any(old).(interface {
			CompareAccess(T, ...gcpcanon.Option) gcpcanon.Access
		})
		if !ok {
			return gcpcanon.Access{}, fmt.Errorf("%w: access is compared for policies, perimeters and rules, not for %s", errors.ErrUnsupported, p.kind)
		}
		return comparer.CompareAccess(new, opts...), nil
	})
}
