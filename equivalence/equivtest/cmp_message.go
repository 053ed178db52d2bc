package equivtest

import (
	"reflect"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
	"github.com/gcpcanon/gcpcanon/internal/detect"
)

// equateMessages returns the part of Equate for protocol buffers.
//
// It has no transformer, because go-cmp panics if two apply to one value, and many
// tests pass protocmp's. Ignoring takes precedence over any transformer. So two messages
// that mean the same are ignored, and any others are left to protocmp or, without it,
// compared field by field.
func equateMessages(opts []gcpcanon.Option) cmp.Option {
	meanTheSame := func(a, b any) bool {
		first, second := meaningOf(a, opts), meaningOf(b, opts)
		return first.Canonical != nil && reflect.DeepEqual(first, second)
	}
	return cmp.Options{
		cmp.FilterPath(
			func(path cmp.Path) bool { return kindOf(path.Last().Type()) != 0 && holdsMessages(path.Last().Type()) },
			cmp.FilterValues(meanTheSame, cmp.Ignore())),
		cmp.FilterPath(isBookkeeping, cmp.Ignore()),
		// The fields that a message's package does not know are unexported, and count.
		cmp.Exporter(func(t reflect.Type) bool { return descriptorOf(t) != nil }),
	}
}

// isBookkeeping reports whether a path ends at a field of a message that holds no data.
func isBookkeeping(path cmp.Path) bool {
	field, isField := path.Last().(cmp.StructField)
	return isField && (field.Name() == "state" || field.Name() == "sizeCache") && descriptorOf(path.Index(-2).Type()) != nil
}

// holdsMessages reports whether t is a message, a pointer to one or a slice of them.
func holdsMessages(t reflect.Type) bool {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return descriptorOf(t) != nil
}

// descriptorOf returns the descriptor of a generated struct, or nil for any other type.
// A struct that only embeds a message has its methods, but not its first field.
func descriptorOf(t reflect.Type) protoreflect.MessageDescriptor {
	if t.Kind() != reflect.Struct || t.NumField() == 0 || t.Field(0).Name != "state" {
		return nil
	}
	message, isMessage := reflect.TypeAssert[proto.Message](reflect.Zero(reflect.PointerTo(t)))
	if !isMessage {
		return nil
	}
	return message.ProtoReflect().Descriptor()
}

// kindOfMessage returns 0 for a message that is no whole document.
func kindOfMessage(message protoreflect.MessageDescriptor) equivalence.Kind {
	detected := apiconv.KindOfMessage(message)
	if detected == detect.Config {
		return equivalence.Perimeter // encodeStruct puts a perimeter around it.
	}
	for _, kind := range equivalence.Kinds() {
		if marksOf(kind) == detected {
			return kind
		}
	}
	return 0
}
