package apiconv

import (
	"encoding/base64"
	"fmt"
	"reflect"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// The Policy3 of cloud.google.com/go/iam is neither a REST struct nor a message. It
// has the bindings of an iampb.Policy, and an etag in a field that is not exported.
// Reflection may read that field but not set it, so a policy with an etag can only be
// written into the Policy3 that it was read from. This file does not import iampb,
// which would bring gRPC into every program that converts anything.

// policy3Version is the version with which a Policy3 is read and written.
const policy3Version = 3

// IsPolicy3 reports whether t is iam.Policy3.
func IsPolicy3(t reflect.Type) bool {
	return t.PkgPath() == "cloud.google.com/go/iam" && t.Name() == "Policy3"
}

// partsOfPolicy3 returns the etag as JSON spells it, and the slice of messages.
func partsOfPolicy3(policy reflect.Value) (etag string, bindings reflect.Value, err error) {
	hidden, bindings := policy.FieldByName("etag"), policy.FieldByName("Bindings")
	isAsKnown := policy.NumField() == 2 && hidden.IsValid() && hidden.Type() == reflect.TypeFor[[]byte]() &&
		bindings.Kind() == reflect.Slice && bindings.Type().Elem().Implements(reflect.TypeFor[proto.Message]())
	if !isAsKnown {
		return "", bindings, fmt.Errorf("%w: this version of iam.Policy3 has other fields than an etag and bindings", gcpcanon.ErrLossy)
	}
	return base64.StdEncoding.EncodeToString(hidden.Bytes()), bindings, nil
}

// encodePolicy3 returns the JSON of the policy that a Policy3 would be sent as.
func encodePolicy3(policy reflect.Value) ([]byte, error) {
	etag, bindings, err := partsOfPolicy3(policy)
	if err != nil {
		return nil, err
	}
	root := doc.ObjectOf(doc.Int(policy3Version).As("version"), doc.Text(etag).As("etag"))
	for _, binding := range bindings.Seq2() {
		data, err := Encode(binding.Interface())
		if err != nil {
			return nil, err
		}
		tree, err := Tree(data)
		if err != nil {
			return nil, err
		}
		root.Append("bindings", *tree)
	}
	return root.JSON(), nil
}

// IntoPolicy3 gives target, which must be a Policy3, the bindings of a policy's tree.
// It changes nothing if that would lose the etag or any other field.
func IntoPolicy3(target reflect.Value, policy *doc.Node, expendable ...string) error {
	etag, bindings, err := partsOfPolicy3(target)
	if err != nil {
		return err
	}
	if wanted := policy.Str("etag"); wanted != "" && wanted != etag {
		return fmt.Errorf("%w: the etag of an iam.Policy3 cannot be set; use iamapi.IntoPolicy3 with the one that the policy was read from", gcpcanon.ErrLossy)
	}
	rest := policy.Without(append([]string{"version", "etag", "bindings"}, expendable...)...)
	if len(rest.Items("auditConfigs")) == 0 {
		rest.Delete("auditConfigs")
	}
	if len(rest.Kids) > 0 {
		return fmt.Errorf("%w: iam.Policy3 has no place for %s", gcpcanon.ErrLossy, doc.Field("", rest.Kids[0].Key))
	}
	converted := reflect.Zero(bindings.Type())
	for _, binding := range doc.Pointers(policy.Items("bindings")) {
		entry := reflect.New(bindings.Type().Elem().Elem())
		message, _ := reflect.TypeAssert[proto.Message](entry)
		if err := protojson.Unmarshal(binding.JSON(), message); err != nil {
			return fmt.Errorf("%w: iam.Policy3 cannot hold a binding: %w", gcpcanon.ErrLossy, err)
		}
		converted = reflect.Append(converted, entry)
	}
	bindings.Set(converted)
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
