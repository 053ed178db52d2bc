package pbconv_test

import (
	"errors"
	"strings"
	"testing"

	"cloud.google.com/go/iam/admin/apiv1/adminpb"
	"cloud.google.com/go/iam/apiv1/iampb"
	"google.golang.org/protobuf/encoding/protowire"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/equivalence/pbconv"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// The messages of other modules are tested in examples/provider, so that this module
// need not require them.

func TestMain(m *testing.M) { testutil.Seeded(m) }

func must[T any](value T, err error) T { return testutil.Must(value, err) }

func TestRolesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := equivtest.Roles().Draw(t, "role")
		message, err := pbconv.To[adminpb.Role](want)
		hasUnknownField := strings.Contains(want.String(), `"future`)
		testutil.Equal(t, errors.Is(err, gcpcanon.ErrLossy), hasUnknownField)
		if !hasUnknownField {
			testutil.Equal(t, must(pbconv.From[role.Role](message)), want)
		}
	})
}

func TestOnlyFieldsThatNoRequestSetsAreDropped(t *testing.T) {
	bucket := must(iampolicy.Parse([]byte(`{"kind":"storage#policy","resourceId":"projects/_/buckets/b","etag":"CAE="}`)))
	testutil.Equal(t, must(pbconv.To[iampb.Policy](bucket)).GetEtag(), []byte{8, 1})

	future := must(iampolicy.Parse([]byte(`{"bindings":[{"role":"r","members":["allUsers"],"future":false}]}`)))
	testutil.Fails(t, testutil.ErrorOf(pbconv.To[iampb.Policy](future)), gcpcanon.ErrLossy)

	binding := &iampb.Binding{Role: "r"}
	binding.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	testutil.Fails(t, testutil.ErrorOf(pbconv.From[iampolicy.Policy](&iampb.Policy{Bindings: []*iampb.Binding{binding}})), gcpcanon.ErrLossy)
}

func TestRefusals(t *testing.T) {
	update := func(body string, mask ...string) error {
		_, _, err := pbconv.ToUpdate[adminpb.Role](gcpcanon.Patch{Body: []byte(body), Mask: mask})
		return err
	}
	testutil.Fails(t, testutil.ErrorOf(pbconv.From[role.Role](nil)), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(pbconv.From[role.Role]((*adminpb.Role)(nil))), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(pbconv.From[iampolicy.Policy](&adminpb.Role{})), gcpcanon.ErrWrongKind)
	testutil.Fails(t, testutil.ErrorOf(pbconv.From[iampolicy.Policy](&iampb.SetIamPolicyRequest{})), gcpcanon.ErrWrongKind)
	testutil.Fails(t, testutil.ErrorOf(pbconv.To[iampb.Policy](cloudrun.Workload{})), gcpcanon.ErrWrongKind)
	testutil.Fails(t, update(`{"title":"t"}`), gcpcanon.ErrInvalid)
	testutil.Fails(t, update(`{"title":"t"}`, "future"), gcpcanon.ErrLossy)
	testutil.Fails(t, update(`{"title":"t"}`, "title.inner"), gcpcanon.ErrLossy)
	testutil.Fails(t, update(`{"title":"t","future":1}`, "title"), gcpcanon.ErrLossy)
	testutil.Fails(t, update(`{"name":"accessPolicies/1/accessLevels/a","title":"t"}`, "title"), gcpcanon.ErrWrongKind)
}
