// Package apiconv converts between JSON and Google's generated types, and
// refuses to lose a field on the way.
package apiconv

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// Marshal returns the JSON that a client would send for a REST struct, a
// protobuf message or an iam.Policy3.
func Marshal[T any](value *T) ([]byte, error) {
	if value == nil {
		return nil, fmt.Errorf("%w: a nil %T", gcpcanon.ErrInvalid, value)
	}
	return Encode(value)
}

// Encode is Marshal for a value whose type is known only at run time.
func Encode(value any) ([]byte, error) {
	if v := reflect.Indirect(reflect.ValueOf(value)); v.IsValid() && IsPolicy3(v.Type()) {
		return encodePolicy3(v)
	}
	message, isProto := value.(proto.Message)
	if !isProto {
		return json.Marshal(value)
	}
	if hasUnknownBytes(message.ProtoReflect()) {
		return nil, fmt.Errorf("%w: the %T holds fields that its generated code does not know; update that package", gcpcanon.ErrLossy, value)
	}
	return protojson.Marshal(message)
}

func hasUnknownBytes(message protoreflect.Message) (found bool) {
	_ = protorange.Range(message, func(v protopath.Values) error { // fails only if this does
		found = found || v.Index(-1).Step.Kind() == protopath.UnknownAccessStep
		return nil
	})
	return found
}

// Read returns the raw tree of one of Google's values.
func Read[T any](value *T) (doc.File, error) {
	data, err := Marshal(value)
	if err != nil {
		return doc.File{}, err
	}
	return doc.Read(data)
}

// From converts one of Google's values to a model.
func From[M, T any](value *T) (M, error) {
	file, err := Read(value)
	if err != nil {
		var none M
		return none, err
	}
	return binder.For[M]().Bind(file)
}

// To converts a model to one of Google's types; see Unmarshal.
func To[T any](model json.Marshaler, expendable ...string) (*T, error) {
	data, err := model.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return Unmarshal[T](data, expendable...)
}

// Unmarshal decodes JSON into one of Google's types, and marks each explicit
// zero so that Google's client sends it too. It fails if the type has no place
// for a field, unless that is a top-level field listed in expendable.
func Unmarshal[T any](data []byte, expendable ...string) (*T, error) {
	wanted, err := Tree(data)
	if err != nil {
		return nil, err
	}
	return fromTree[T](wanted, expendable...)
}

func fromTree[T any](wanted *doc.Node, expendable ...string) (*T, error) {
	needed := wanted.Without(expendable...)
	value := new(T)
	if IsPolicy3(reflect.TypeFor[T]()) {
		return intoCopy(value, &needed)
	}
	var err error
	message, isProto := any(value).(proto.Message)
	if isProto {
		err = protojson.Unmarshal(needed.JSON(), message) // which refuses what it does not know
	} else {
		err = json.Unmarshal(wanted.JSON(), value)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %T cannot hold the value: %w", gcpcanon.ErrLossy, value, err)
	}
	if isProto {
		return value, nil
	}
	forceZeros(reflect.ValueOf(value), wanted)
	kept, err := Read(value)
	if err != nil {
		return nil, err
	}
	if path := firstLost("", &needed, &kept.Roots[0]); path != "" {
		return nil, fmt.Errorf("%w: %T has no place for %s", gcpcanon.ErrLossy, value, path)
	}
	return value, nil
}

// Tree reads JSON that this module or a generated type wrote.
func Tree(data []byte) (*doc.Node, error) {
	file, err := doc.Read(data)
	if err != nil {
		return nil, err
	}
	return &file.Roots[0], nil
}

// firstLost returns the path of a value in wanted that kept lacks, or "".
func firstLost(path string, wanted, kept *doc.Node) string {
	byKey := make(map[string]*doc.Node, len(kept.Kids))
	for _, kid := range doc.Pointers(kept.Kids) {
		byKey[kid.Key] = kid
	}
	for i, kid := range doc.Pointers(wanted.Kids) {
		at, match := doc.Field(path, kid.Key), byKey[kid.Key]
		if wanted.Kind == doc.List {
			at = fmt.Sprintf("%s[%d]", path, i)
			if i >= len(kept.Kids) {
				return at
			}
			match = &kept.Kids[i]
		}
		// Dropping an empty list at the top loses nothing. The wire form has it
		// only so that gcloud will clear the field.
		if match == nil && (path != "" || kid.Kind != doc.List || len(kid.Kids) > 0) {
			return at
		}
		if match != nil && len(kid.Kids) > 0 {
			if lost := firstLost(at, kid, match); lost != "" {
				return lost
			}
		}
	}
	return ""
}

// forceZeros names in ForceSendFields each field that the JSON sets to zero.
func forceZeros(value reflect.Value, n *doc.Node) {
	value = reflect.Indirect(value)
	switch value.Kind() {
	case reflect.Slice:
		for i := range min(value.Len(), len(n.Kids)) {
			forceZeros(value.Index(i), &n.Kids[i])
		}
	case reflect.Struct:
		forced := value.FieldByName("ForceSendFields")
		for field, fieldValue := range value.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			kid := n.Get(key)
			if kid == nil || !forced.IsValid() {
				continue
			}
			if field.Type.Kind() != reflect.Pointer && (fieldValue.IsZero() || kid.Text == "" && len(kid.Kids) == 0) {
				forced.Set(reflect.Append(forced, reflect.ValueOf(field.Name)))
			}
			forceZeros(fieldValue, kid)
		}
	default:
	}
}

// Align returns live in the order and spelling of prior, by converting both to
// the model M. The named top-level fields, such as the etag, always come from
// live.
func Align[M, T any](prior, live *T, fromLive ...string) (*T, error) {
	liveFile, err := Read(live)
	if err != nil {
		return nil, err
	}
	liveRoot := &liveFile.Roots[0]
	convert := func(tree *doc.Node) (*T, error) { return fromTree[T](tree) }
	if IsPolicy3(reflect.TypeFor[T]()) {
		convert = func(tree *doc.Node) (*T, error) { return intoCopy(live, tree) }
	}
	if prior == nil {
		return convert(liveRoot)
	}
	priorFile, err := Read(prior)
	if err != nil {
		return nil, err
	}
	aligned, err := binder.For[M]().AlignTrees(priorFile, liveFile.Clone())
	if err != nil {
		return nil, err
	}
	for _, key := range fromLive {
		aligned.Delete(key)
		if value := liveRoot.Get(key); value != nil {
			aligned.Set(key, *value)
		}
	}
	return convert(aligned)
}
