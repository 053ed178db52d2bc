package iamapi

import (
	iam "google.golang.org/api/iam/v2"

	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
)

// DenyFromAPI converts a deny policy. It refuses an entry of a list answer, as
// [deny.Parse] does.
func DenyFromAPI(policy *iam.GoogleIamV2Policy) (deny.Policy, error) {
	return apiconv.From[deny.Policy](policy)
}

// DenyToAPI converts to Google's struct. It fails with [gcpcanon.ErrLossy] if that has
// no place for a field.
func DenyToAPI(policy deny.Policy) (*iam.GoogleIamV2Policy, error) {
	return apiconv.To[iam.GoogleIamV2Policy](policy)
}

// AlignDeny is [Align] for deny policies. The fields that the server sets, such
// as the etag, come from live.
func AlignDeny(prior, live *iam.GoogleIamV2Policy) (*iam.GoogleIamV2Policy, error) {
	return apiconv.Align[deny.Policy](prior, live, "etag", "uid", "kind", "createTime", "updateTime")
}
