// Package tfvalue gives terraform-plugin-framework providers a string type that
// knows what its text means.
//
//	"policy_data": tfvalue.NewType(equivalence.IAMPolicy).Attribute(),
//
// The type keeps a refresh from showing a change of spelling. The framework
// never asks it during a plan, so [Type.Attribute] also adds a plan modifier
// for a reformatted configuration, and a validator. A resource with computed
// attributes calls [RestoreUnchanged] as well.
package tfvalue

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
)

var _ basetypes.StringTypable = Type{}

// Type is the type of a string attribute that holds a document, a condition's
// expression, a member or the secrets annotation. The zero Type compares text
// exactly.
type Type struct {
	basetypes.StringType
	subject equivalence.Subject
	options *[]gcpcanon.Option // A pointer keeps Type comparable.
}

// NewType returns the type for a [equivalence.Kind] or [equivalence.Text]. The
// options apply to every comparison of its values, and to its validator.
func NewType(subject equivalence.Subject, opts ...gcpcanon.Option) Type {
	if len(opts) == 0 {
		return Type{subject: subject}
	}
	options := append([]gcpcanon.Option{}, opts...)
	return Type{subject: subject, options: &options}
}

func (t Type) opts() []gcpcanon.Option {
	if t.options == nil {
		return nil
	}
	return *t.options
}

// Value returns a known value of this type.
func (t Type) Value(text string) Value { return Value{basetypes.NewStringValue(text), t} }

// Null returns the null value of this type.
func (t Type) Null() Value { return Value{basetypes.NewStringNull(), t} }

// Unknown returns the unknown value of this type.
func (t Type) Unknown() Value { return Value{basetypes.NewStringUnknown(), t} }

// String names the type in the framework's messages.
func (t Type) String() string { return fmt.Sprintf("tfvalue.Type[%v]", t.subject) }

// Equal reports whether other is a Type for the same subject.
func (t Type) Equal(other attr.Type) bool {
	o, ok := other.(Type)
	return ok && t.subject == o.subject
}

// ValueType returns a value of this type.
func (t Type) ValueType(context.Context) attr.Value { return t.Null() }

// ValueFromString returns the string as a [Value].
func (t Type) ValueFromString(_ context.Context, in basetypes.StringValue) (basetypes.StringValuable, diag.Diagnostics) {
	return Value{in, t}, nil
}

// ValueFromTerraform returns Terraform's string as a [Value].
func (t Type) ValueFromTerraform(ctx context.Context, in tftypes.Value) (attr.Value, error) {
	plain, err := t.StringType.ValueFromTerraform(ctx, in)
	if err != nil {
		return nil, err
	}
	text, ok := plain.(basetypes.StringValue)
	if !ok {
		return nil, fmt.Errorf("%w: want a string, got %T", gcpcanon.ErrInvalid, plain)
	}
	return Value{text, t}, nil
}

// equivalent reports whether two known values mean the same. Text that does not
// parse is equivalent to nothing but itself.
func (t Type) equivalent(a, b basetypes.StringValue) bool {
	if a.Equal(b) {
		return true
	}
	if t.subject == nil || a.IsNull() || a.IsUnknown() || b.IsNull() || b.IsUnknown() {
		return false
	}
	equal, err := t.subject.Equal([]byte(a.ValueString()), []byte(b.ValueString()), t.opts()...)
	return err == nil && equal
}
