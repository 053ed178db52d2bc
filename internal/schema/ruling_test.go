package schema_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func ruledShapes() []schema.Shape {
	door := schema.Object(schema.Fields{"code key": schema.Text})
	room := schema.Object(schema.Fields{"code": schema.Text, "door backdoor": door})
	return []schema.Shape{
		{Names: "full all", Type: schema.Object(schema.Fields{"code": schema.Text, "door": door, "rooms": schema.List(room)})},
		{Names: "bare all", Type: door},
	}
}

// ignoredPaths returns the path of each field in a type that a rule has ignored.
func ignoredPaths(path string, typ *schema.Type) []string {
	if typ.Describe().Ignored {
		return []string{path}
	}
	if typ.Elem() != nil {
		typ = typ.Elem()
	}
	var paths []string
	for _, name := range typ.FieldNames() {
		paths = append(paths, ignoredPaths(path+"."+name, typ.At(name))...)
	}
	return paths
}

func TestARuleReachesOnlyItsOwnShapesAndPlaces(t *testing.T) {
	for _, c := range []struct {
		rule schema.Rule
		want string
	}{
		{schema.Rule{For: "full", Fields: "code"}, "full.code"},
		{schema.Rule{For: "bare", In: ".", Fields: "code key"}, "bare.code bare.key"},
		{schema.Rule{For: "all", Fields: "code key"}, "full.code bare.code bare.key"},
		{schema.Rule{For: "bare full", In: ". rooms", Fields: "code"}, "full.code full.rooms.code bare.code"},
		{schema.Rule{For: "full", In: "door", Fields: "code"}, "full.door.code"},
		{schema.Rule{For: "full", In: "rooms.door", Fields: "key"}, "full.rooms.door.key"},
		{schema.Rule{For: "full", In: "*.door", Fields: "key"}, "full.door.key full.rooms.door.key"},
		{schema.Rule{For: "full", In: "*.rooms", Fields: "code"}, "full.rooms.code"},
	} {
		c.rule.Is, c.rule.Why = schema.Ignored, "It is a test."
		shapes := ruledShapes()
		types := schema.Apply([]schema.Rule{c.rule}, shapes...)
		got := slices.Concat(ignoredPaths("full", types[0]), ignoredPaths("bare", types[1]), ignoredPaths("declared", shapes[0].Type))
		testutil.Equal(t, strings.Join(got, " "), c.want)
	}
}

func TestEveryWordOfARuleMustHaveAnEffect(t *testing.T) {
	const why = "It is a test."
	const incomplete = " needs fields and a reason, and For if there are several shapes"
	sound := schema.Rule{For: "all", Fields: "code", Is: schema.Ignored, Why: why}
	for message, rule := range map[string]schema.Rule{
		`in the rule for "code typo" in ".", the field "typo" has no effect`:       {For: "all", In: ".", Fields: "code typo", Why: why},
		`in the rule for "code" in "door *.typo", the path "*.typo" has no effect`: {For: "full", In: "door *.typo", Fields: "code", Why: why},
		`in the rule for "code" in "*.oor", the path "*.oor" has no effect`:        {For: "full", In: "*.oor", Fields: "code", Why: why},
		`in the rule for "key" in "door rooms", the path "rooms" has no effect`:    {For: "full", In: "door rooms", Fields: "key", Why: why},
		`in the rule for "door" in "", the shape "bare all" has no effect`:         {For: "all", Fields: "door", Why: why},
		`no shape is named "ful"`:                    {For: "bare ful", Fields: "code", Why: why},
		`the rule for "code" in "door"` + incomplete: {In: "door", Fields: "code", Why: why},
		`the rule for "key" in "door"` + incomplete:  {For: "full", In: "door", Fields: "key"},
		`the rule for "" in "door"` + incomplete:     {For: "full", In: "door", Why: why},
	} {
		rule.Is = schema.Ignored
		testutil.Panics(t, "gcpcanon: "+message, func() { schema.Apply([]schema.Rule{sound, rule}, ruledShapes()...) })
	}
	testutil.Panics(t, incomplete, func() { schema.Apply([]schema.Rule{sound}, ruledShapes()[0]) })
}

func TestALaterRuleForOneFieldHasTheLastWord(t *testing.T) {
	for in, path := range map[string][]string{".": {"name"}, "labels": {"labels", "name"}} {
		model := tinyModel(schema.Fields{"name": schema.Text, "labels": schema.TextMap},
			schema.Rule{In: in, Fields: "name", Is: schema.Default(`"first"`)},
			schema.Rule{In: in, Fields: "name", Is: schema.Default(`"last"`)},
		)
		testutil.Equal(t, string(model.At(path...).Describe().Default), `"last"`)
	}
}

func TestRulesForAKeyOfAMapReachThatKeyAlone(t *testing.T) {
	labels := tinyModel(schema.Fields{"labels": schema.TextMap},
		schema.Rule{In: "labels", Fields: "first second", Is: schema.Descriptive},
		schema.Rule{In: "labels", Fields: "first", Is: schema.Ignored},
	).At("labels")
	testutil.Equal(t, labels.FieldNames(), []string{"first", "second"})
	testutil.Equal(t, labels.At("first").Describe(), schema.Description{Kind: "text", Present: true, Descriptive: true, Ignored: true})
	testutil.Equal(t, labels.At("second").Describe(), schema.Description{Kind: "text", Present: true, Descriptive: true})
	testutil.Equal(t, labels.At("other").Describe(), schema.Description{Kind: "text"})
}
