package equivalence

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/gcpcanon/gcpcanon"
)

// DiffSuppressFunc returns an SDKv2 DiffSuppressFunc that hides a change of
// spelling. Text that does not parse is never suppressed. The type argument
// keeps the SDK out of this module:
//
//	DiffSuppressFunc: equivalence.DiffSuppressFunc[*schema.ResourceData](equivalence.IAMPolicy),
func DiffSuppressFunc[ResourceData any](subject Subject, opts ...gcpcanon.Option) func(key, old, new string, d ResourceData) bool {
	return func(_, old, new string, _ ResourceData) bool {
		equal, err := subject.Equal([]byte(old), []byte(new), opts...)
		return err == nil && equal
	}
}

// StateFunc returns an SDKv2 StateFunc that stores the wire form. Text that
// cannot be put into that form, such as text that does not parse, is stored as
// it is.
func StateFunc(subject Subject) func(value any) string {
	return func(value any) string {
		text, _ := value.(string)
		if formatted, err := subject.Format([]byte(text)); err == nil {
			return string(formatted)
		}
		return text
	}
}

// ValidateFunc returns an SDKv2 ValidateFunc. Text that does not parse and
// findings of error severity are errors; other findings are warnings.
func ValidateFunc(subject Subject) func(value any, key string) (warnings []string, errs []error) {
	return ValidateFuncWith(subject)
}

// ValidateFuncWith is [ValidateFunc] under options. With [gcpcanon.WithSeverity] and
// [gcpcanon.Silence], the provider chooses which findings fail a plan.
func ValidateFuncWith(subject Subject, opts ...gcpcanon.Option) func(value any, key string) (warnings []string, errs []error) {
	return func(value any, key string) (warnings []string, errs []error) {
		text, isText := value.(string)
		if !isText {
			return nil, []error{fmt.Errorf("%s: %w: want a string, got %T", key, gcpcanon.ErrInvalid, value)}
		}
		findings, err := subject.CheckWith([]byte(text), opts...)
		if err != nil {
			return nil, []error{fmt.Errorf("%s: %w", key, err)}
		}
		for _, finding := range findings {
			message := key + ": " + finding.String()
			if finding.Severity == gcpcanon.SeverityError {
				errs = append(errs, errors.New(message))
			} else {
				warnings = append(warnings, message)
			}
		}
		return warnings, errs
	}
}

// SetHashFunc returns an SDKv2 Set function for a set of strings, under which
// equal values hash alike. Text that does not parse is hashed as it is.
func SetHashFunc(subject Subject, opts ...gcpcanon.Option) func(value any) int {
	return func(value any) int {
		text, _ := value.(string)
		key, err := subject.Canonical([]byte(text), opts...)
		if err != nil {
			key = []byte(text)
		}
		// The SDK takes two values with one hash for the same, so the hash is as
		// wide as an int and hard to collide on purpose.
		sum := sha256.Sum256(key)
		return int(binary.BigEndian.Uint64(sum[:]) & math.MaxInt)
	}
}
