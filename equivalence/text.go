package equivalence

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

// A Subject is what a provider holds in a string attribute: a [Kind] or a
// [Text]. Other packages cannot implement it.
type Subject interface {
	String() string
	Equal(a, b []byte, opts ...gcpcanon.Option) (bool, error)
	Canonical(value []byte, opts ...gcpcanon.Option) ([]byte, error)
	Format(value []byte) ([]byte, error)
	Check(value []byte) ([]gcpcanon.Finding, error)
	sealed()
}

func (Kind) sealed() {}
func (Text) sealed() {}

// Text is a part of a document that providers hold as a string of its own. For
// a value that does not parse, and for the zero Text, its methods fail with
// [gcpcanon.ErrInvalid].
type Text uint8

const (
	// ConditionExpression is the CEL of an IAM condition.
	ConditionExpression Text = iota + 1
	// SecretsAnnotation is the value of Cloud Run's run.googleapis.com/secrets.
	SecretsAnnotation
)

// String returns "condition-expression" or "secrets-annotation".
func (t Text) String() string {
	switch t {
	case ConditionExpression:
		return "condition-expression"
	case SecretsAnnotation:
		return "secrets-annotation"
	}
	return fmt.Sprintf("Text(%d)", uint8(t))
}

// Equal reports whether two values mean the same.
func (t Text) Equal(a, b []byte, opts ...gcpcanon.Option) (bool, error) {
	first, err := t.Canonical(a, opts...)
	if err != nil {
		return false, err
	}
	second, err := t.Canonical(b, opts...)
	return err == nil && bytes.Equal(first, second), err
}

// Canonical returns the text under which a value is compared.
func (t Text) Canonical(value []byte, opts ...gcpcanon.Option) ([]byte, error) {
	switch t {
	case ConditionExpression:
		canonical, err := iampolicy.CanonicalExpression(string(value))
		if err != nil {
			return nil, err
		}
		return []byte(canonical), nil
	case SecretsAnnotation:
		aliases, err := cloudrun.ParseAliases(string(value))
		if err != nil {
			return nil, err
		}
		return aliases.Canonical(opts...), nil
	}
	return nil, fmt.Errorf("%w: %s is no kind of text", gcpcanon.ErrInvalid, t)
}

// Format returns the value to send: an annotation sorted, and an expression as
// it was written, since other tools find a binding by that text.
func (t Text) Format(value []byte) ([]byte, error) {
	canonical, err := t.Canonical(value)
	if err == nil && t == ConditionExpression {
		return slices.Clone(value), nil
	}
	return canonical, err
}

// Check returns the problems of a value, errors first. One that does not parse
// gives a finding and no error.
func (t Text) Check(value []byte) ([]gcpcanon.Finding, error) {
	switch t {
	case ConditionExpression:
		return iampolicy.CheckExpression(string(value)), nil
	case SecretsAnnotation:
		return cloudrun.CheckAliases(string(value)), nil
	}
	_, err := t.Canonical(value)
	return nil, err
}
