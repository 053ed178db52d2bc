package iamapi

import (
	"fmt"
	"reflect"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
)

// IntoPolicy3 replaces the bindings of an iam.Policy3, which the handles of
// cloud.google.com/go/iam read and write. That type hides its etag, so a new
// one cannot be given an etag. To keep the write guarded, pass the same value
// that you read and gave to [FromAny].
//
// It fails with [gcpcanon.ErrLossy] if the policy has audit configs, an unknown
// field or the etag of another read, and with [gcpcanon.ErrInvalid] if read is
// nil or of another type. On an error, read is unchanged.
func IntoPolicy3[Policy3 any](read *Policy3, policy iampolicy.Policy) error {
	if read == nil || !apiconv.IsPolicy3(reflect.TypeFor[Policy3]()) {
		return fmt.Errorf("%w: want an *iam.Policy3 that is not nil, got %T", gcpcanon.ErrInvalid, read)
	}
	data, err := policy.MarshalJSON()
	if err != nil {
		return err
	}
	tree, err := apiconv.Tree(data)
	if err != nil {
		return err
	}
	return apiconv.IntoPolicy3(reflect.ValueOf(read).Elem(), tree, "kind", "resourceId")
}
