// Package iamapi connects package iampolicy to Google's APIs: it converts
// policies to and from the generated types, and updates them without losing
// anyone's write.
//
// It has been tested against a fake that follows Google's documentation, and
// not against Google.
package iamapi

import (
	"reflect"

	crm "google.golang.org/api/cloudresourcemanager/v1"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
)

// FromAny converts the policy type of any service: a struct of
// google.golang.org/api, a protobuf message such as iampb.Policy, or an iam.Policy3.
func FromAny[T any](policy *T) (iampolicy.Policy, error) {
	return apiconv.From[iampolicy.Policy](policy)
}

// ToAny converts to the policy type of any service:
//
//	policy, err := iamapi.ToAny[storage.Policy](p)
//
// It fails with [gcpcanon.ErrLossy] if the type has no place for a field, as
// storage.Policy has none for audit configs, and with
// [gcpcanon.ErrHiddenCondition] for a policy that must not be written. An
// iam.Policy3 cannot be given an etag; see [IntoPolicy3].
func ToAny[T any](policy iampolicy.Policy) (*T, error) {
	return apiconv.To[T](policy, "kind", "resourceId")
}

// ToAPI is [ToAny] for Resource Manager's v1 type, which providers use most.
func ToAPI(policy iampolicy.Policy) (*crm.Policy, error) { return ToAny[crm.Policy](policy) }

// FromAPI is [FromAny] for Resource Manager's v1 type. It reads the bindings
// directly, and is several times as fast.
func FromAPI(policy *crm.Policy) (iampolicy.Policy, error) {
	if policy == nil || !hasKnownFields {
		return FromAny(policy)
	}
	bindings := make([]iampolicy.Binding, len(policy.Bindings))
	for i, binding := range policy.Bindings {
		condition, ok := conditionOf(binding)
		if !ok {
			return FromAny(policy)
		}
		bindings[i] = iampolicy.NewBinding(iampolicy.Role(binding.Role), condition, iampolicy.MembersOf(binding.Members...)...)
	}
	rest := *policy
	rest.Bindings = nil
	converted, err := FromAny(&rest)
	if err != nil {
		return iampolicy.Policy{}, err
	}
	return converted.WithBindings(bindings...), nil
}

// conditionOf returns the condition of a binding. It reports false for a nil
// binding and for a condition that is present but blank, which the caller must
// leave to the general reader.
func conditionOf(binding *crm.Binding) (iampolicy.Condition, bool) {
	if binding == nil || binding.Condition == nil {
		return iampolicy.Condition{}, binding != nil
	}
	e := binding.Condition
	condition := iampolicy.Condition{Title: e.Title, Description: e.Description, Expression: e.Expression, Location: e.Location}
	return condition, condition != iampolicy.Condition{}
}

// hasKnownFields reports whether Google's structs have only the fields that
// FromAPI copies. A later google.golang.org/api may add one, which copying them
// directly would lose.
var hasKnownFields = reflect.TypeFor[crm.Binding]().NumField() == 5 && reflect.TypeFor[crm.Expr]().NumField() == 6

// Align returns a policy equal to live, with live's etag and version, in which
// all that did not change keeps prior's order and spelling. A provider flattens
// it into nested blocks so that a plan shows only the real change. T is as for
// [FromAny]. With a nil prior it returns a copy of live.
func Align[T any](prior, live *T) (*T, error) {
	return apiconv.Align[iampolicy.Policy](prior, live, "etag", "version")
}
