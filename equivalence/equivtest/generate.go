package equivtest

import (
	"encoding/json"
	"fmt"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

// The generators build plain JSON and call no model, so that a property cannot pass
// by sharing a model's mistakes.
type object = map[string]any

// A generator holds what the property tests need to know about one kind of
// document. They derive everything else from the kind's shapes and rules.
type generator struct {
	// document draws a document in which Check finds no error. Over many draws it
	// must emit every field of the shapes that is not ignored.
	document func(d drawer) any
	// isPartial says that document need not emit every field. It is for a kind
	// that grants nothing and has hundreds of settings. The test that every field
	// counts fills in the missing ones from the shapes.
	isPartial bool

	// The two remaining fields are needed only for a kind with rules that span
	// several fields, since its table of rules cannot express those.

	// scramble rewrites a document in ways that such rules ignore.
	scramble func(d drawer, root object)
	// mayNotCount reports whether such rules may set aside a change of one field.
	mayNotCount func(at site, field string) bool
}

var generators = map[equivalence.Kind]generator{
	equivalence.IAMPolicy:    {document: func(d drawer) any { return d.policy() }},
	equivalence.Perimeter:    {document: func(d drawer) any { return d.perimeter() }},
	equivalence.IngressRules: {document: func(d drawer) any { return d.rules("ingress", 1) }},
	equivalence.EgressRules:  {document: func(d drawer) any { return d.rules("egress", 1) }},
	equivalence.CloudRun:     {document: func(d drawer) any { return d.workload() }, isPartial: true, scramble: drawer.renameInWorkload, mayNotCount: isLocalName},
	equivalence.Function:     {document: func(d drawer) any { return d.function() }, isPartial: true},
	equivalence.DenyPolicy:   {document: func(d drawer) any { return d.denyPolicy() }},
	equivalence.Dataset:      {document: func(d drawer) any { return d.dataset() }, scramble: drawer.respellAccess},
	equivalence.Role:         {document: func(d drawer) any { return d.role() }},
	equivalence.Level:        {document: func(d drawer) any { return d.level() }},
}

func generatorOf(kind equivalence.Kind) generator {
	g, exists := generators[kind]
	if !exists {
		panic(fmt.Sprintf("equivtest: no generator makes documents of the kind %s", kind))
	}
	return g
}

// Documents generates API JSON of one kind that Check finds no error in. It is
// awkward on purpose: one role under several conditions, mixed case, repeats,
// two copies of one rule, aliases that shadow local secrets, and unknown
// fields.
func Documents(kind equivalence.Kind) *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte { return encode(generatorOf(kind).document(drawer{t})) })
}

// Policies generates the policies of [Documents].
func Policies() *rapid.Generator[iampolicy.Policy] {
	return parsed(equivalence.IAMPolicy, iampolicy.Parse)
}

// Perimeters generates the perimeters of [Documents].
func Perimeters() *rapid.Generator[perimeter.Perimeter] {
	return parsed(equivalence.Perimeter, perimeter.Parse)
}

// IngressRules generates single rules of [Documents].
func IngressRules() *rapid.Generator[perimeter.IngressRule] {
	return rapid.Map(parsed(equivalence.IngressRules, perimeter.ParseRules[perimeter.IngressRule]), first)
}

// EgressRules generates single rules of [Documents].
func EgressRules() *rapid.Generator[perimeter.EgressRule] {
	return rapid.Map(parsed(equivalence.EgressRules, perimeter.ParseRules[perimeter.EgressRule]), first)
}

// Workloads generates the workloads of [Documents].
func Workloads() *rapid.Generator[cloudrun.Workload] {
	return parsed(equivalence.CloudRun, cloudrun.Parse)
}

// Functions generates the functions of [Documents].
func Functions() *rapid.Generator[function.Function] {
	return parsed(equivalence.Function, function.Parse)
}

func first[R perimeter.RuleType](rules perimeter.Rules[R]) R { return rules.Slice()[0] }

func parsed[M any](kind equivalence.Kind, parse func([]byte) (M, error)) *rapid.Generator[M] {
	return rapid.Custom(func(t *rapid.T) M {
		model, err := parse(Documents(kind).Draw(t, kind.String()))
		if err != nil {
			t.Fatalf("a generated document does not parse: %v", err)
		}
		return model
	})
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// A drawer makes the random choices of one document.
type drawer struct{ t *rapid.T }

func (d drawer) between(least, most int) int { return rapid.IntRange(least, most).Draw(d.t, "n") }

// oneIn is true once in n draws. It becomes false as rapid shrinks a failing
// case, so that optional parts drop out of that case.
func (d drawer) oneIn(n int) bool { return d.between(1, n) == n }

func (d drawer) pick(choices ...string) string { return rapid.SampledFrom(choices).Draw(d.t, "choice") }

func (d drawer) some(least, most int, draw func() any) []any {
	list := []any{}
	for range d.between(least, most) {
		list = append(list, draw())
	}
	return list
}

func (d drawer) picks(least, most int, choices ...string) []any {
	return d.some(least, most, func() any { return d.pick(choices...) })
}

// sometimes sets a field in one object of n.
func (d drawer) sometimes(n int, o object, key string, draw func() any) {
	if d.oneIn(n) {
		o[key] = draw()
	}
}

func (d drawer) sometimesOf(n int, o object, key string, choices ...string) {
	d.sometimes(n, o, key, func() any { return d.pick(choices...) })
}

// withFuture sometimes adds a field that no API has, to stand for one that
// Google may add.
func (d drawer) withFuture(o object) object {
	d.sometimes(8, o, "futureField", func() any {
		return []any{"x", []any{"b", "a"}, object{"z": 1, "a": nil}, object{}, false}[d.between(0, 4)]
	})
	return o
}
