// Package tfblock converts between models and the nested blocks of a Terraform
// provider that is written with SDKv2. It replaces the expand and flatten functions
// of such a provider, and does not import the SDK.
//
// A block is a map[string]any, as ResourceData's Get returns and its Set takes. Its
// keys are the API's field names in snake_case, and an object inside it is a list of
// one block. Where your schema has another name for a field, rename that key.
//
// Neither direction drops a field silently. What has no place on the other side gives
// [gcpcanon.ErrLossy], with its path.
package tfblock

import (
	"encoding/json"
	"fmt"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// Model is the constraint that admits the models that can be one block.
//
// Cloud Run workloads and functions are not among them. In those an explicit zero can
// differ from an unset field, as a job's maxRetries does, and SDKv2 reports both alike.
type Model interface {
	iampolicy.Policy | iampolicy.Binding | role.Role |
		deny.Policy | deny.Rule | dataset.AccessList | dataset.Entry |
		perimeter.Perimeter | perimeter.Config | perimeter.IngressRule | perimeter.EgressRule |
		level.Level | level.Condition
	json.Marshaler
}

// Expand returns the model that a block describes. The block is a map of attributes,
// or what Get returns for a nested block: a list or *schema.Set that holds one block,
// or none for the empty model. Sets may stand for lists at any depth.
//
// An attribute that is empty or zero is unset. Any other attribute for which the model
// has no field gives [gcpcanon.ErrLossy], so leave out those that only address the
// resource, such as its parent. A value of the wrong type gives [gcpcanon.ErrWrongType].
func Expand[M Model](block any) (M, error) { return expand[M](blockShape[M](), block) }

// ExpandRules is [Expand] for a list or *schema.Set of blocks that are each a rule.
func ExpandRules[R perimeter.RuleType](blocks any) (perimeter.Rules[R], error) {
	return expand[perimeter.Rules[R]](schema.List(blockShape[R]()), blocks)
}

// Flatten returns the attributes of a live model, each ready for Set.
//
// prior is what the state holds, in any form that [Expand] takes, or nil. Whatever has
// not changed keeps prior's order and spelling, so that a plan shows only the real
// change. Every attribute of prior that the model has a field for is in the result, and
// is empty if live lacks it, so that setting it clears the old value. Fields that are
// never compared, such as the etag, are not taken from live; set those yourself.
//
// A field that this library does not know gives [gcpcanon.ErrLossy], unless you pass
// [gcpcanon.IgnoreUnknownFields], which is the only option that has an effect here. A
// policy with hidden conditions gives [gcpcanon.ErrHiddenCondition].
func Flatten[M Model](live M, prior any, opts ...gcpcanon.Option) (map[string]any, error) {
	shape := blockShape[M]()
	aligned, before, err := align(shape, live, prior, opts)
	if err != nil {
		return nil, err
	}
	block, err := flattener{}.block(shape, "", aligned)
	if err != nil {
		return nil, err
	}
	clearMissing(shape, block, before)
	return block, nil
}

// FlattenRules is [Flatten] for a list of blocks that are each a rule. The result is
// ready for Set, whether the attribute is a list or a set.
func FlattenRules[R perimeter.RuleType](live perimeter.Rules[R], prior any, opts ...gcpcanon.Option) ([]any, error) {
	shape := schema.List(blockShape[R]())
	aligned, _, err := align(shape, live, prior, opts)
	if err != nil {
		return nil, err
	}
	return flattener{}.list(shape, "", aligned)
}

func blockShape[M any]() *schema.Type { return binder.For[M]().Models()[0].Type }

func expand[M any](shape *schema.Type, value any) (M, error) {
	tree, err := treeOf(shape, value)
	if err != nil {
		var none M
		return none, err
	}
	return binder.For[M]().Bind(fileOf(tree))
}

// fileOf returns a copy of the tree, since binding changes it.
func fileOf(tree *doc.Node) doc.File { return doc.FileOf(tree.Clone()) }

// align returns the tree of live in prior's order and spelling, and the tree of prior.
func align[M json.Marshaler](shape *schema.Type, live M, prior any, opts []gcpcanon.Option) (aligned, before *doc.Node, err error) {
	known, err := knownPart(shape, live, option.Apply(opts))
	if err != nil {
		return nil, nil, err
	}
	before, err = treeOf(shape, prior)
	if err != nil {
		return nil, nil, fmt.Errorf("the prior value: %w", err)
	}
	aligned, err = binder.For[M]().AlignTrees(fileOf(before), fileOf(known))
	return aligned, before, err
}

// knownPart returns the tree of all of a model that a block can hold. It fails if
// that is not the whole model, unless the settings allow it.
func knownPart(shape *schema.Type, model json.Marshaler, s *option.Settings) (*doc.Node, error) {
	data, err := model.MarshalJSON()
	if err != nil {
		return nil, err
	}
	file, err := doc.Read(data)
	if err != nil {
		return nil, err
	}
	attribute, err := flattener{dropsUnknown: s.IgnoreUnknownFields}.attribute(shape, "", &file.Roots[0])
	if err != nil {
		return nil, err
	}
	return treeOf(shape, attribute)
}
