package schema_test

import (
	"fmt"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// everyTypeModel has a field of each type, named after it.
func everyTypeModel() *schema.Model {
	block := schema.Object(schema.Fields{"text": schema.Text, "maxSize": schema.Int})
	enum := schema.Enum("NONE", "ONE", "", "THREE")
	return tinyModel(schema.Fields{
		"text": schema.Text, "int maxSize": schema.Int, "long": schema.Int64, "float": schema.Float, "bool": schema.Bool,
		"duration": schema.Duration, "any": schema.Any, "enum": enum, "named": schema.NamedEnum("NONE", "ONE"),
		"texts set sent": schema.Texts, "ints": schema.List(schema.Int), "bools": schema.List(schema.Bool), "enums": schema.List(enum),
		"labels": schema.TextMap, "block present": block, "blocks": schema.List(block),
	},
		schema.Rule{Fields: "set", Is: schema.Set()},
		schema.Rule{Fields: "sent", Is: schema.SentEmpty},
		schema.Rule{Fields: "present", Is: schema.Present},
		schema.Rule{In: "labels", Fields: "madeBy", Is: schema.Ignored},
	)
}

func TestBindingSpellsValuesAsTheAPIDoes(t *testing.T) {
	model := everyTypeModel()
	for _, c := range []struct{ name, text, want string }{
		{"keys are camelCase and sorted", `{"text":"a","max_size":1,"block":{"text":"b","max_size":2}}`, `{"block":{"maxSize":2,"text":"b"},"maxSize":1,"text":"a"}`},
		{"only a 64-bit number is text", `{"int":"-3","long":9223372036854775807,"ints":["1",2]}`, `{"int":-3,"ints":[1,2],"long":"9223372036854775807"}`},
		{"a leading zero is octal only where YAML says so", `ints: [010, '010', 0x10]`, `{"ints":[8,10,16]}`},
		{"a bare number may have a base or underscores", "ints: [0o17, 0X1F, 0b11, 1_000, 1_0]", `{"ints":[15,31,3,1000,10]}`},
		{"a fraction has its shortest spelling", `{"float":"0.50"}`, `{"float":0.5}`},
		{"a fraction keeps all its digits", `{"float":0.1234567890123}`, `{"float":0.1234567890123}`},
		{"a huge fraction has an exponent", `{"float":1E30}`, `{"float":1e+30}`},
		{"YAML has six truth values", `bools: [false, true, no, yes, off, on, No, TRUE]`, `{"bools":[false,true,false,true,false,true,false,true]}`},
		{"bare YAML in a text field stays as it is typed", `texts: [1.10, 010, True, yes]`, `{"texts":["1.10","010","True","yes"]}`},
		{"a number of seconds is a duration", `{"duration":1.5}`, `{"duration":"1.5s"}`},
		{"a duration stays as it is written", `{"duration":"1.500s"}`, `{"duration":"1.500s"}`},
		{"only an enum's known numbers become names", `{"enums":[0,1,2,3,4,-1,"1","NEW"]}`, `{"enums":["NONE","ONE",2,"THREE",4,-1,"1","NEW"]}`},
		{"an unknown number is written as JSON", `enums: [+7, 1.5]`, `{"enums":[7,"1.5"]}`},
		{"an empty entry of a list of enums is the first value", `{"enums":["","ONE"]}`, `{"enums":["NONE","ONE"]}`},
		{"an enum without numbers keeps a number", `{"named":1}`, `{"named":1}`},
		{"zeros are dropped", `{"text":"","int":0,"long":"0","float":0.0,"bool":false,"enum":"NONE","named":0,"texts":[],"labels":{},"block":{"text":""}}`, `{}`},
		{"a duration or an opaque value is never zero", `{"duration":"0s","any":0}`, `{"any":0,"duration":"0s"}`},
		{"Terraform's unset values are dropped", `{"int":"","float":"","bool":"","enum":"","duration":"","text":null,"any":null,"present":[],"sent":null}`, `{}`},
		{"rules keep empty values", `{"present":{},"sent":[]}`, `{"present":{},"sent":[]}`},
		{"a block loses its list", `{"block":[{"text":"a"}],"present":[null]}`, `{"block":{"text":"a"},"present":{}}`},
		{"lists keep their empty entries", `{"texts":[""],"ints":[0],"blocks":[{"text":""}]}`, `{"blocks":[{}],"ints":[0],"texts":[""]}`},
		{"only a set is sorted, and it keeps repeats", `{"set":["b","a","b"],"texts":["b","a"]}`, `{"set":["a","b","b"],"texts":["b","a"]}`},
		{"a map keeps its keys and empty values", `{"labels":{"made_by":"","madeBy":"","MadeBy":"1"}}`, `{"labels":{"MadeBy":"1","madeBy":"","made_by":""}}`},
		{"an opaque value has only its keys sorted", `{"any":{"b_c":[2,1,{"z":0,"y":null}],"a":""}}`, `{"any":{"a":"","b_c":[2,1,{"y":null,"z":0}]}}`},
		{"unknown fields are opaque", `{"text":"a","zed":null,"future":{"b":[],"a":0}}`, `{"future":{"a":0,"b":[]},"text":"a","zed":null}`},
		{"opaque YAML is written as JSON", "any: [0x10, '0x10', 1.10, True]\nfuture: 0x11", `{"any":[16,"0x10",1.10,true],"future":17}`},
	} {
		t.Run(c.name, func(t *testing.T) { testutil.Equal(t, string(bind(model, c.text).JSON()), c.want) })
	}
}

func TestBindingGivesNumbersAndTruthValuesTheirJSONTypes(t *testing.T) {
	value := bind(everyTypeModel(), `{"bool":true,"float":"0.5","int":"1","long":1}`)
	var kinds []doc.Kind
	for _, field := range value.Items() {
		kinds = append(kinds, field.Raw().Kind)
	}
	testutil.Equal(t, kinds, []doc.Kind{doc.Bool, doc.Number, doc.Number, doc.String})
}

func TestAVerbatimShapeKeepsZerosAndTheOrderOfSets(t *testing.T) {
	value := bind(verbatimClub, `{"teams":[{"sport":"b"},{"players":["b","a"]}],"open":false,"hall":[{"code":""}],"max_size":"","note":null}`)
	testutil.Equal(t, string(value.JSON()), `{"hall":{"code":""},"open":false,"teams":[{"sport":"b"},{"players":["b","a"]}]}`)
}

func TestBindingSaysWhatDoesNotFitAndWhere(t *testing.T) {
	model := everyTypeModel()
	wrongType, null := gcpcanon.ErrWrongType, gcpcanon.ErrNullEntry
	const nullInList = "a list cannot hold null; remove the entry"
	for _, c := range []struct {
		text         string
		cause        error
		line         int
		path, detail string
	}{
		{`{"int":1.5}`, wrongType, 1, "int", "want a whole number, got 1.5"},
		{`{"int":"0x10"}`, wrongType, 1, "int", `want a whole number, got "0x10"`},
		{`{"long":9223372036854775808}`, wrongType, 1, "long", "want a whole number, got 9223372036854775808"},
		{`int: {a: 1}`, wrongType, 1, "int", "want a whole number, got an object"},
		{`{"int":" "}`, wrongType, 1, "int", `want a whole number, got " "`},
		{`{"labels":{"madeBy":1}}`, wrongType, 1, "labels.madeBy", "want text, got 1; put it in quotes"},
		{`{"float":"NaN"}`, wrongType, 1, "float", `want a number, got "NaN"`},
		{`{"float":"-Infinity"}`, wrongType, 1, "float", `want a number, got "-Infinity"`},
		{`{"float":"half"}`, wrongType, 1, "float", `want a number, got "half"`},
		{`{"bool":"true"}`, wrongType, 1, "bool", `want true or false, got "true"`},
		{`bool: maybe`, wrongType, 1, "bool", `want true or false, got "maybe"`},
		{`{"text":7}`, wrongType, 1, "text", "want text, got 7; put it in quotes"},
		{`{"enum":true}`, wrongType, 1, "enum", "want text, got true; put it in quotes"},
		{`{"enum":1.5}`, wrongType, 1, "enum", "want text, got 1.5; put it in quotes"},
		{`{"duration":{}}`, wrongType, 1, "duration", "want text, got an object"},
		{`text: [a]`, wrongType, 1, "text", "want text, got a list"},
		{"texts:\n- a\n- user: b", wrongType, 3, "texts[1]", "want text, got an object; remove the space after the colon, or put the value in quotes"},
		{`{"texts":"a"}`, wrongType, 1, "texts", `want a list, got "a"`},
		{`{"labels":[]}`, wrongType, 1, "labels", "want an object, got a list"},
		{`{"block":[{},{}]}`, wrongType, 1, "block", "want an object, got a list"},
		{`{"block":["a"]}`, wrongType, 1, "block", `want an object, got "a"`},
		{`{"blocks":["a"]}`, wrongType, 1, "blocks[0]", `want an object, got "a"`},
		{"blocks:\n- text: a\n- max_size: big", wrongType, 3, "blocks[1].max_size", `want a whole number, got "big"`},
		{`{"labels":{"a.b":null}}`, null, 1, `labels["a.b"]`, `give it a value, such as "", or remove it`},
		{"texts:\n- a\n- null", null, 3, "texts[1]", nullInList},
		{`{"enums":[null]}`, null, 1, "enums[0]", nullInList},
		{`{"ints":[""]}`, null, 1, "ints[0]", nullInList},
		{"maxSize: null\nmax_size: 1", gcpcanon.ErrDuplicateKey, 2, "max_size", "maxSize is given in two spellings; keep one"},
		{"maxSize: 1\nmax_size: null", gcpcanon.ErrDuplicateKey, 2, "max_size", "maxSize is given in two spellings; keep one"},
		{"text: a\nMaxSize: 1", gcpcanon.ErrSyntax, 2, "MaxSize", `keys are matched exactly; write "maxSize"`},
		{"text: a\nmax-size: 1", gcpcanon.ErrSyntax, 2, `["max-size"]`, `keys are matched exactly; write "maxSize"`},
		{`{"unrelated":1,"other":2}`, gcpcanon.ErrWrongKind, 1, "", `want a club, which has no field "unrelated"`},
		{`[{"unrelated":1}]`, gcpcanon.ErrWrongKind, 1, "[0]", `want a club, which has no field "unrelated"`},
		{`[{"int":true}]`, wrongType, 1, "[0].int", "want a whole number, got true"},
		{`[{},{}]`, wrongType, 1, "", "want a club, got a list of 2"},
	} {
		value, err := model.BindOne(fileOfText(c.text))
		want := &gcpcanon.ParseError{Cause: c.cause, Line: c.line, Path: c.path, Detail: c.detail}
		testutil.Fails(t, err, c.cause)
		testutil.Equal(t, fmt.Sprint(err), want.Error())
		testutil.Equal(t, value.Exists(), false)
	}
}

func TestAFieldThatNeverCountsIsStillMatchedExactly(t *testing.T) {
	testutil.Fails(t, testutil.ErrorOf(depot.BindOne(depotFile("{name: a, ETag: e}"))), gcpcanon.ErrSyntax)
}

// Code may put a list together from the fields of an object, whose nodes still carry their keys.
func TestTheEntriesOfAListAreNeverTakenForFields(t *testing.T) {
	model := everyTypeModel()
	fields := bind(model, `{"present":{},"text":"z","block":{"text":"a"}}`)
	blocks := model.At("blocks").Build(doc.ListOf(fields.Get("present").Raw().Clone(), fields.Get("block").Raw().Clone()))
	testutil.Equal(t, string(blocks.Canonical(nil).JSON()), `[{},{"text":"a"}]`)
	opaque := schema.Any.Build(doc.ListOf(*fields.Get("text").Raw(), *fields.Get("present").Raw()))
	testutil.Equal(t, string(opaque.JSON()), `["z",{}]`)
}
