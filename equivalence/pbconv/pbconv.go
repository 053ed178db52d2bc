// Package pbconv converts between models and the protocol buffers of Google's Cloud
// Client Libraries. It knows the messages by name, so a program imports only the
// packages that it uses.
//
//	Package                 Message                               Model
//	iampb (apiv1)           Policy, Binding                       iampolicy.Policy, Binding
//	iampb (apiv2)           Policy, PolicyRule                    deny.Policy, Rule
//	adminpb                 Role                                  role.Role
//	accesscontextmanagerpb  ServicePerimeter                      perimeter.Perimeter
//	                        ServicePerimeterConfig                perimeter.Config
//	                        ServicePerimeterConfig_IngressPolicy  perimeter.IngressRule
//	                        ServicePerimeterConfig_EgressPolicy   perimeter.EgressRule
//	                        AccessLevel, Condition                level.Level, Condition
//	runpb (apiv2)           Service, Job, WorkerPool              cloudrun.Workload
//	functionspb (apiv1)     CloudFunction                         function.Function
//	functionspb (apiv2)     Function                              function.Function
//
// Any other pair gives [gcpcanon.ErrWrongKind]. An iam.Policy3 is no message, and
// package iamapi converts it.
//
// Generated packages lag behind the APIs, so a conversion that would drop a field gives
// [gcpcanon.ErrLossy]. That needs a client that uses gRPC, which keeps the fields that
// it does not know. A client from NewRESTClient has discarded them before this package
// sees the message.
package pbconv

import (
	"encoding/json"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// Model is the constraint that admits the models for which Google has a message.
type Model interface {
	iampolicy.Policy | iampolicy.Binding | deny.Policy | deny.Rule | role.Role |
		perimeter.Perimeter | perimeter.Config | perimeter.IngressRule | perimeter.EgressRule |
		level.Level | level.Condition | cloudrun.Workload | function.Function
	json.Marshaler
}

// Message is the constraint that admits a pointer to the generated type T. The
// compiler infers it.
type Message[T any] interface {
	*T
	proto.Message
}

// From converts a message to a model:
//
//	workload, err := pbconv.From[cloudrun.Workload](service)
//
// It fails with [gcpcanon.ErrLossy] if the message holds a field that its generated
// package does not know, and with [gcpcanon.ErrInvalid] if it is nil.
func From[M Model](message proto.Message) (M, error) {
	var none M
	if message == nil || !message.ProtoReflect().IsValid() {
		return none, fmt.Errorf("%w: a nil message", gcpcanon.ErrInvalid)
	}
	descriptor := message.ProtoReflect().Descriptor()
	b := binder.For[M]()
	if apiconv.KindOfMessage(descriptor) != b.Kind {
		return none, errMismatch(descriptor, b.Kind.Noun)
	}
	data, err := apiconv.Encode(message)
	if err != nil {
		return none, err
	}
	file, err := doc.Read(data)
	if err != nil {
		return none, err
	}
	model, err := b.Bind(file.Clone())
	if b.Kind != detect.CloudRun && b.Kind != detect.Function || err == nil && checkFit(descriptor, model) == nil {
		return model, err
	}
	// The fields of a sparse workload or function do not tell its kind and version.
	file.Roots[0].Set("@type", doc.Text(apiconv.TypeURL(descriptor)))
	return b.Bind(file)
}

// To converts a model to a message:
//
//	service, err := pbconv.To[runpb.Service](workload)
//
// It fails with [gcpcanon.ErrLossy] if the message has no place for a field or for the
// value of an enum. That includes an etag, without which a write is not guarded.
func To[T any, P Message[T], M Model](model M) (*T, error) {
	descriptor := descriptorOf[T, P]()
	if kind := binder.For[M]().Kind; apiconv.KindOfMessage(descriptor) != kind {
		return nil, errMismatch(descriptor, kind.Noun)
	}
	if err := checkFit(descriptor, model); err != nil {
		return nil, err
	}
	return apiconv.To[T](model, expendable(descriptor)...)
}

// ToUpdate converts a patch to the message and the field mask of an update request.
// The patch is the result of a PlanUpdate, or the Patch field of a plan:
//
//	body, mask, err := pbconv.ToUpdate[functionspb.Function](plan.Patch)
//
// It fails as [To] does, and also if the mask names a field that the message lacks. An
// empty patch gives [gcpcanon.ErrInvalid], since an empty mask asks most APIs to replace
// every field.
func ToUpdate[T any, P Message[T]](patch gcpcanon.Patch) (*T, *fieldmaskpb.FieldMask, error) {
	if patch.IsEmpty() {
		return nil, nil, fmt.Errorf("%w: the patch is empty, so there is nothing to send", gcpcanon.ErrInvalid)
	}
	descriptor := descriptorOf[T, P]()
	if err := checkBody(descriptor, patch.Body); err != nil {
		return nil, nil, err
	}
	mask, err := apiconv.FieldMask(descriptor, patch.Mask)
	if err != nil {
		return nil, nil, err
	}
	message, err := apiconv.Unmarshal[T](patch.Body, expendable(descriptor)...)
	if err != nil {
		return nil, nil, err
	}
	return message, mask, nil
}

func descriptorOf[T any, P Message[T]]() protoreflect.MessageDescriptor {
	return P(new(T)).ProtoReflect().Descriptor()
}

// expendable returns the fields that the message lacks and can do without. Operations,
// exports, Cloud Storage and Terraform add them to a document, and no request sets them.
func expendable(message protoreflect.MessageDescriptor) []string {
	added := []string{"@type", "kind", "resourceId", "createTime", "updateTime", "groupName", "groupTitle"}
	return slices.DeleteFunc(added, func(name string) bool { return message.Fields().ByJSONName(name) != nil })
}

// checkBody fails unless the body of a patch is a document for the message.
func checkBody(message protoreflect.MessageDescriptor, body []byte) error {
	switch kind := apiconv.KindOfMessage(message); kind {
	case nil:
		return errMismatch(message, "any resource that this library plans an update for")
	case detect.CloudRun:
		return checkParsed(message, body, cloudrun.Parse)
	case detect.Function:
		return checkParsed(message, body, function.Parse)
	default:
		file, err := doc.Read(body)
		if err != nil {
			return err
		}
		_, err = kind.One(file)
		return err
	}
}

func checkParsed[M Model](message protoreflect.MessageDescriptor, body []byte, parse func([]byte) (M, error)) error {
	model, err := parse(body)
	if err != nil {
		return err
	}
	return checkFit(message, model)
}

// checkFit fails if a workload or function is of another kind or API version than the
// message. Each other model has only one message.
func checkFit[M Model](message protoreflect.MessageDescriptor, model M) error {
	typeURL := apiconv.TypeURL(message)
	switch model := any(model).(type) {
	case cloudrun.Workload:
		if model.API() != cloudrun.V2 || typeURL != detect.RunV2TypePrefix+string(model.Kind()) {
			return errMismatch(message, fmt.Sprintf("a %s %s", model.API(), model.Kind()))
		}
	case function.Function:
		if (model.API() == cloudrun.V1) != (typeURL == detect.FunctionV1Type) {
			return errMismatch(message, fmt.Sprintf("a %s function", model.API()))
		}
	}
	return nil
}

func errMismatch(message protoreflect.MessageDescriptor, noun string) error {
	return fmt.Errorf("%w: the message %s does not hold %s", gcpcanon.ErrWrongKind, message.FullName(), noun)
}
