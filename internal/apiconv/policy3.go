package apiconv

import (
	"bytes"
	"fmt"
	"reflect"

	"cloud.google.com/go/iam/apiv1/iampb"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// The Policy3 of cloud.google.com/go/iam is neither a REST struct nor a message. It
// has the bindings of an iampb.Policy, and an etag in a field that is not exported.
// Reflection may read that field but not set it, so a policy with an etag can only be
// written into the Policy3 that it was read from.

// policy3Version is the version with which a Policy3 is read and written.
const policy3Version = 3

// IsPolicy3 reports whether t is iam.Policy3.
func IsPolicy3(t reflect.Type) bool {
	return t.PkgPath() == "cloud.google.com/go/iam" && t.Name() == "Policy3"
}

// messageOfPolicy3 returns the message that a Policy3 would be sent as.
func messageOfPolicy3(policy reflect.Value) (*iampb.Policy, error) {
	etag, bindings := policy.FieldByName("etag"), policy.FieldByName("Bindings")
	isAsKnown := policy.NumField() == 2 && etag.IsValid() && bindings.IsValid() &&
		etag.Type() == reflect.TypeFor[[]byte]() && bindings.Type() == reflect.TypeFor[[]*iampb.Binding]()
	if !isAsKnown {
		return nil, fmt.Errorf("%w: this version of iam.Policy3 has other fields than an etag and bindings", gcpcanon.ErrLossy)
	}
	message := &iampb.Policy{Version: policy3Version, Etag: etag.Bytes()}
	reflect.ValueOf(&message.Bindings).Elem().Set(bindings)
	return message, nil
}

// IntoPolicy3 gives target, which must be a Policy3, the bindings of a policy's tree.
// It changes nothing if that would lose the etag or any other field.
func IntoPolicy3(target reflect.Value, policy *doc.Node, expendable ...string) error {
	current, err := messageOfPolicy3(target)
	if err != nil {
		return err
	}
	wanted, err := fromTree[iampb.Policy](policy, expendable...)
	switch {
	case err != nil:
		return err
	case len(wanted.GetAuditConfigs()) > 0:
		return fmt.Errorf("%w: iam.Policy3 has no place for auditConfigs", gcpcanon.ErrLossy)
	case len(wanted.GetEtag()) > 0 && !bytes.Equal(wanted.GetEtag(), current.GetEtag()):
		return fmt.Errorf("%w: the etag of an iam.Policy3 cannot be set; use iamapi.IntoPolicy3 with the one that the policy was read from", gcpcanon.ErrLossy)
	}
	target.FieldByName("Bindings").Set(reflect.ValueOf(wanted.GetBindings()))
	return nil
}

// intoCopy returns a copy of a Policy3, which has its etag, with the bindings of a tree.
func intoCopy[Policy3 any](original *Policy3, policy *doc.Node) (*Policy3, error) {
	target := *original
	if err := IntoPolicy3(reflect.ValueOf(&target).Elem(), policy); err != nil {
		return nil, err
	}
	return &target, nil
}
