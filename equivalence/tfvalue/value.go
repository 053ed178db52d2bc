package tfvalue

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/attr/xattr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/gcpcanon/gcpcanon/equivalence"
)

var (
	_ basetypes.StringValuableWithSemanticEquals = Value{}
	_ xattr.ValidateableAttribute                = Value{}
)

// Value is a value of a [Type]. It keeps the text as it was written. The zero
// Value is null.
type Value struct {
	basetypes.StringValue
	typ Type
}

// Bytes returns the text, as the parsers take it.
func (v Value) Bytes() []byte { return []byte(v.ValueString()) }

// Type returns the value's [Type].
func (v Value) Type(context.Context) attr.Type { return v.typ }

// Equal reports whether both values have exactly the same text, as the
// framework requires. [Value.StringSemanticEquals] compares by meaning.
func (v Value) Equal(other attr.Value) bool {
	o, ok := other.(Value)
	return ok && v.typ.Equal(o.typ) && v.StringValue.Equal(o.StringValue)
}

// StringSemanticEquals reports whether the new value v means what prior does.
// Text that does not parse is just different: an error here would fail the
// whole refresh.
func (v Value) StringSemanticEquals(ctx context.Context, prior basetypes.StringValuable) (bool, diag.Diagnostics) {
	text, diags := prior.ToStringValue(ctx)
	return !diags.HasError() && v.typ.equivalent(v.StringValue, text), diags
}

// ValidateAttribute refuses a document that does not parse. The framework also
// calls it on state, so findings are left to [Type.Validator]: what someone
// else wrote to a live policy must not fail the refresh.
func (v Value) ValidateAttribute(_ context.Context, req xattr.ValidateAttributeRequest, resp *xattr.ValidateAttributeResponse) {
	kind, isDocument := v.typ.subject.(equivalence.Kind)
	if !isDocument || v.IsNull() || v.IsUnknown() {
		return
	}
	if _, err := kind.Canonical(v.Bytes()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, unreadable(kind), err.Error())
	}
}

func unreadable(subject equivalence.Subject) string {
	return "Unreadable " + subject.String() + " document"
}
