package equivtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
	"github.com/gcpcanon/gcpcanon/internal/detect"
)

// Equate returns a go-cmp option that compares by meaning, wherever they stand
// inside a larger value, this library's models and Google's own structs: the IAM
// policy of any service, perimeters and their configurations, rules and slices
// of rules, and the other kinds of document. A nil pointer differs from an
// empty struct.
//
// It does the same for an iam.Policy3 and for the protocol buffers of those
// documents, and compares any other message, such as a request, field by field. It
// may be combined with protocmp.Transform. Where two messages differ in meaning, the
// report shows all that differs between them; [AssertEqual] shows only what counts.
func Equate(opts ...gcpcanon.Option) cmp.Option {
	return cmp.Options{
		cmp.FilterPath(
			func(path cmp.Path) bool { return kindOf(path.Last().Type()) != 0 && !holdsMessages(path.Last().Type()) },
			cmp.Transformer("gcpcanon", func(value any) meaning { return meaningOf(value, opts) })),
		cmp.FilterPath(
			func(path cmp.Path) bool { return isModel(path.Last().Type()) },
			cmp.Transformer("gcpcanon", func(m model) string { return string(m.Canonical(opts...)) })),
		equateMessages(opts),
	}
}

type model interface {
	Canonical(opts ...gcpcanon.Option) []byte
}

// isModel reports whether a type is one of this library's models. It is false
// for a pointer, which may be nil, and for a type that only embeds a model.
func isModel(t reflect.Type) bool {
	return t != nil && strings.HasPrefix(t.PkgPath(), reflect.TypeFor[gcpcanon.Diff]().PkgPath()+"/") &&
		!strings.HasSuffix(t.PkgPath(), "_test") && t.Implements(reflect.TypeFor[model]())
}

// encodeStruct returns the JSON of a model or one of Google's structs, and adds
// what only the Go type shows, such as the API version.
func encodeStruct(value any) ([]byte, error) {
	data, err := apiconv.Encode(value)
	if err != nil || string(data) == "null" {
		return data, err
	}
	t := reflect.Indirect(reflect.ValueOf(value)).Type()
	root, _ := decode(data).(object)
	message := descriptorOf(t)
	name, isRunV2 := strings.CutPrefix(t.Name(), "GoogleCloudRunV2")
	switch {
	case message != nil && (kindOf(t) == equivalence.CloudRun || kindOf(t) == equivalence.Function):
		root["@type"] = apiconv.TypeURL(message)
	case isRunV2:
		root["@type"] = detect.RunV2TypePrefix + name
	case kindOf(t) == equivalence.CloudRun:
		root["kind"] = name
	case kindOf(t) == equivalence.Function && name == "Function":
		root["@type"] = detect.FunctionV2Type
	case name == "ServicePerimeterConfig":
		root = object{"title": name, "status": root}
	default:
		return data, nil
	}
	return encode(root), nil
}

// A meaning is a canonical form, as a tree that go-cmp can report on.
type meaning struct {
	Canonical any
	// Unreadable holds the JSON of a value that has no canonical form, which is
	// then compared exactly.
	Unreadable string
}

func meaningOf(value any, opts []gcpcanon.Option) meaning {
	v := reflect.ValueOf(value)
	kind := kindOf(v.Type())
	switch {
	case v.Kind() == reflect.Pointer && v.IsNil():
		return meaning{}
	case v.Kind() == reflect.Slice && v.Len() == 0:
		return meaning{Canonical: []any{}}
	case v.Kind() == reflect.Struct: // a protobuf message is one only by pointer
		pointer := reflect.New(v.Type())
		pointer.Elem().Set(v)
		value = pointer.Interface()
	}
	data, err := encodeStruct(value)
	if err != nil {
		return meaning{Unreadable: fmt.Sprintf("%v: %+v", err, value)}
	}
	canonical, err := kind.Canonical(data, opts...)
	if err != nil {
		return meaning{Unreadable: string(data)}
	}
	return meaning{Canonical: decode(canonical)}
}

// kindOf knows Google's types by name, so that a test imports only the API
// packages that it uses. It returns 0 for any other type.
func kindOf(t reflect.Type) equivalence.Kind {
	if t == nil {
		return 0
	}
	if t.Kind() == reflect.Slice {
		if kind := kindOf(t.Elem()); t.Elem().Kind() != reflect.Slice && (kind == equivalence.IngressRules || kind == equivalence.EgressRules) {
			return kind
		}
		return 0
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if message := descriptorOf(t); message != nil {
		return kindOfMessage(message)
	}
	if apiconv.IsPolicy3(t) {
		return equivalence.IAMPolicy
	}
	api, isREST := strings.CutPrefix(t.PkgPath(), "google.golang.org/api/")
	if t.Kind() != reflect.Struct || !isREST {
		return 0
	}
	_, hasBindings := t.FieldByName("Bindings")
	if _, hasEtag := t.FieldByName("Etag"); hasBindings && hasEtag && strings.HasSuffix(t.Name(), "Policy") {
		return equivalence.IAMPolicy
	}
	for _, kind := range equivalence.Kinds() {
		if slices.Contains(marksOf(kind).Structs, api+"."+t.Name()) {
			return kind
		}
	}
	return 0
}

// decode reads valid JSON, and keeps numbers as they are written.
func decode(data []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		panic("equivtest: the document is not JSON: " + err.Error())
	}
	return value
}
