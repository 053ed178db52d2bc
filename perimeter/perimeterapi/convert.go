// Package perimeterapi connects package perimeter to Access Context Manager: it
// converts perimeters and rules to and from the generated types, and updates
// them without losing anyone's write.
//
// A conversion to a generated type fails with [gcpcanon.ErrLossy] if the type
// has no place for a field.
//
// It has been tested against a fake that follows Google's documentation, and
// not against Google.
package perimeterapi

import (
	acm "google.golang.org/api/accesscontextmanager/v1"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

// FromAPI converts a perimeter from Google's type.
func FromAPI(p *acm.ServicePerimeter) (perimeter.Perimeter, error) {
	return apiconv.From[perimeter.Perimeter](p)
}

// ToAPI converts a perimeter to Google's type.
func ToAPI(p perimeter.Perimeter) (*acm.ServicePerimeter, error) {
	return apiconv.To[acm.ServicePerimeter](p, "createTime", "updateTime")
}

// IngressFromAPI converts an ingress rule from Google's type.
func IngressFromAPI(rule *acm.IngressPolicy) (perimeter.IngressRule, error) {
	return apiconv.From[perimeter.IngressRule](rule)
}

// IngressToAPI converts an ingress rule to Google's type.
func IngressToAPI(rule perimeter.IngressRule) (*acm.IngressPolicy, error) {
	return apiconv.To[acm.IngressPolicy](rule)
}

// EgressFromAPI converts an egress rule from Google's type.
func EgressFromAPI(rule *acm.EgressPolicy) (perimeter.EgressRule, error) {
	return apiconv.From[perimeter.EgressRule](rule)
}

// EgressToAPI converts an egress rule to Google's type.
func EgressToAPI(rule perimeter.EgressRule) (*acm.EgressPolicy, error) {
	return apiconv.To[acm.EgressPolicy](rule)
}

// PatchToAPI returns the body of a patch for Google's own client, with
// ForceSendFields set so that cleared lists and a false flag are sent. The patch
// must not be empty.
func PatchToAPI(patch gcpcanon.Patch) (*acm.ServicePerimeter, error) {
	return apiconv.Unmarshal[acm.ServicePerimeter](patch.Body)
}

// Align returns a perimeter equal to live, with live's etag, in which all that
// did not change keeps prior's order and spelling. A provider flattens it into
// nested blocks so that a plan shows only the real change. With a nil prior it
// returns a copy of live.
func Align(prior, live *acm.ServicePerimeter) (*acm.ServicePerimeter, error) {
	return apiconv.Align[perimeter.Perimeter](prior, live, "etag")
}

// AlignIngress is [Align] for ingress rules. For one rule, pass lists of one.
func AlignIngress(prior, live []*acm.IngressPolicy) ([]*acm.IngressPolicy, error) {
	return alignRules[perimeter.IngressRule](prior, live)
}

// AlignEgress is [Align] for egress rules. For one rule, pass lists of one.
func AlignEgress(prior, live []*acm.EgressPolicy) ([]*acm.EgressPolicy, error) {
	return alignRules[perimeter.EgressRule](prior, live)
}

func alignRules[R perimeter.RuleType, T any](prior, live []*T) ([]*T, error) {
	prior, live = append([]*T{}, prior...), append([]*T{}, live...) // nil would encode as null
	aligned, err := apiconv.Align[perimeter.Rules[R]](&prior, &live)
	if err != nil {
		return nil, err
	}
	return *aligned, nil
}
