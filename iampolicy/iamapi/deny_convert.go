package iamapi

import (
	iam "google.golang.org/api/iam/v2"

	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
)

// DenyFromAPI converts a deny policy. It refuses an entry of a list answer, as
// [deny.Parse] does.
func DenyFromAPI(policy *iam.GoogleIamV2Policy) (deny.Policy, error) { return DenyFromAny(policy) }

// DenyToAPI converts to Google's struct. It fails with [gcpcanon.ErrLossy] if that has
// no place for a field.
func DenyToAPI(policy deny.Policy) (*iam.GoogleIamV2Policy, error) {
	return DenyToAny[iam.GoogleIamV2Policy](policy)
}

// DenyFromAny is [DenyFromAPI] for any of Google's types for a deny policy, such as
// the protobuf message of cloud.google.com/go/iam/apiv2.
func DenyFromAny[T any](policy *T) (deny.Policy, error) { return apiconv.From[deny.Policy](policy) }

// DenyToAny is [DenyToAPI] for any such type.
func DenyToAny[T any](policy deny.Policy) (*T, error) { return apiconv.To[T](policy) }

// AlignDeny is [Align] for deny policies. The result has all that the server set in live.
func AlignDeny[T any](prior, live *T) (*T, error) {
	return apiconv.Align[deny.Policy](prior, live, "etag", "uid", "kind", "createTime", "updateTime")
}
