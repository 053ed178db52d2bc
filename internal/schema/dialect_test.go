package schema_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func dialectsModel() *schema.Model {
	block := schema.Object(schema.Fields{"code pinCode": schema.Text, "lock": schema.Object(schema.Fields{"keyName": schema.Text})})
	model := tinyModel(schema.Fields{
		"name fullName": schema.Text, "maxSize": schema.Int, "tags keptTags": schema.Texts, "labels": schema.TextMap,
		"door hall newRoom": block, "rooms": schema.List(block), "mark": schema.Bool,
	},
		schema.Rule{Fields: "keptTags", Is: schema.Present},
		schema.Rule{In: "labels", Fields: "madeBy", Is: schema.Descriptive},
	)
	model.Mark = doc.False().As("mark")
	return model
}

func alignedInDialect(model *schema.Model, prior, live string) string {
	return string(testutil.Must(model.Align(bind(model, live), fileOfText(prior))).JSON())
}

func TestANewFieldIsWrittenInTheDialectOfThePriorDocument(t *testing.T) {
	const (
		api         = `"newRoom":{"lock":{"keyName":"k"},"pinCode":"1"}`
		export      = `"new_room":{"lock":{"key_name":"k"},"pin_code":"1"}`
		terraform   = `"new_room":[{"lock":[{"key_name":"k"}],"pin_code":"1"}]`
		camelBlocks = `"newRoom":[{"lock":[{"keyName":"k"}],"pinCode":"1"}]`
	)
	model := dialectsModel()
	for _, c := range []struct{ name, prior, want string }{
		{"one word tells nothing", `"name":"n"`, api},
		{"camelCase", `"maxSize":1`, api},
		{"snake_case", `"max_size":1,"name":"n"`, export},
		{"snake_case in an early entry", `"rooms":[{"pin_code":"1"},{}]`, export},
		{"snake_case in a list", `"rooms":[{},{"pin_code":"1"}]`, export},
		{"snake_case in an object", `"door":{"pin_code":"1"}`, export},
		{"snake_case and then camelCase", `"max_size":1,"fullName":"n"`, api},
		{"camelCase in a later entry", `"rooms":[{"pin_code":"1"},{"pinCode":"1"}]`, api},
		{"camelCase and then snake_case", `"fullName":"n","max_size":1`, api},
		{"a block implies snake_case", `"door":[{"code":"1"}]`, terraform},
		{"an absent block", `"door":[]`, terraform},
		{"a block and then null", `"door":[{}],"hall":null`, terraform},
		{"a block and camelCase", `"door":[{}],"maxSize":1`, camelBlocks},
		{"camelCase in a block", `"door":[{"pinCode":"1"}]`, camelBlocks},
		{"a block and then an object", `"door":[{}],"hall":{}`, api},
		{"an object and then a block", `"hall":{},"door":[{}]`, api},
		{"a block and an object in snake_case", `"door":[{"lock":{}}],"max_size":1`, export},
		{"a block as an entry of a list", `"rooms":[[{"pin_code":"1"}]]`, export},
		{"a list is no block", `"tags":["a"],"rooms":[{}]`, api},
		{"a map is no object, and its keys tell nothing", `"door":[{}],"labels":{"madeBy":"me"}`, terraform},
		{"an unknown field tells nothing", `"door":[{}],"newField":{"maxSize":1}`, terraform},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := strings.Replace(alignedInDialect(model, "{"+c.prior+"}", "{"+c.prior+","+api+"}"), `"mark":false,`, "", 1)
			testutil.Equal(t, got, "{"+c.prior+","+c.want+"}")
		})
	}
}

func TestChangesAreWrittenAsTerraformWould(t *testing.T) {
	model := dialectsModel()
	for _, c := range []struct{ name, prior, live, want string }{
		{
			"the entries of a new list are not wrapped", `{"door":[]}`,
			`{"rooms":[{"pinCode":"1"},{"lock":{"keyName":"k"}}],"tags":["a"]}`,
			`{"door":[],"rooms":[{"pin_code":"1"},{"lock":[{"key_name":"k"}]}],"tags":["a"]}`,
		},
		{"nor is a new entry", `{"door":[],"rooms":[]}`, `{"rooms":[{"pinCode":"1"}]}`, `{"door":[],"rooms":[{"pin_code":"1"}]}`},
		{"an absent block is filled", `{"door":[]}`, `{"door":{"pinCode":"1"}}`, `{"door":[{"pin_code":"1"}]}`},
		{"a new map keeps its keys", `{"door":[]}`, `{"labels":{"madeBy":"me"}}`, `{"door":[],"labels":{"madeBy":"me"}}`},
		{"so does a map that grows", `{"door":[],"labels":{}}`, `{"labels":{"madeBy":"me"}}`, `{"door":[],"labels":{"madeBy":"me"}}`},
		{"an unknown field stays as it is", `{"door":[]}`, `{"hall":{"newField":{"pinCode":"1"}}}`, `{"door":[],"hall":[{"newField":{"pinCode":"1"}}]}`},
		{
			"what is gone is an empty list or null", `{"door":[{"code":"1"}],"tags":["a"],"kept_tags":["a"],"labels":{"a":"1"},"max_size":1}`, `{}`,
			`{"door":[],"tags":[],"kept_tags":null,"labels":null,"max_size":null}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) { testutil.Equal(t, alignedInDialect(model, c.prior, c.live), c.want) })
	}
}

func TestAnEditedEntryOfAnyListIsWrittenInTheDialect(t *testing.T) {
	for _, order := range []schema.Effect{schema.Descriptive, schema.Set("code"), schema.Keyed("code")} {
		model := tinyModel(schema.Fields{"rooms": dialectsModel().At("rooms")}, schema.Rule{Fields: "rooms", Is: order})
		got := alignedInDialect(model, `{"rooms":[{"code":"1","lock":[]}]}`, `{"rooms":[{"code":"1","lock":{"keyName":"k"},"pinCode":"2"}]}`)
		testutil.Equal(t, got, `{"rooms":[{"code":"1","lock":[{"key_name":"k"}],"pin_code":"2"}]}`)
	}
}

func TestEveryDocumentOfAListTellsTheDialect(t *testing.T) {
	model := dialectsModel()
	live := model.SetOf("name").ListOf([]schema.Value{bind(model, `{"name":"a","maxSize":1}`), bind(model, `{"name":"b","fullName":"n"}`)})
	got := alignedText(model, live, "[{name: a}, {name: b, full_name: n}]")
	testutil.Equal(t, got, depotJSON("[{name: a, max_size: 1}, {name: b, full_name: n}]"))
}

func TestTheDialectOfABareListIsThatOfItsEntries(t *testing.T) {
	condition := schema.Object(schema.Fields{"regions ipSubnetworks": schema.Texts, "devicePolicy": schema.Object(schema.Fields{"requireScreenlock": schema.Bool})})
	model := tinyModel(schema.Fields{"basic": schema.Object(schema.Fields{"conditions": schema.List(condition)})})
	model.Kind = detect.Level
	got := alignedInDialect(model, `[{"regions":["CH"],"device_policy":[]}]`, `[{"regions":["CH"],"devicePolicy":{"requireScreenlock":true}}]`)
	testutil.Equal(t, got, `[{"regions":["CH"],"device_policy":[{"require_screenlock":true}]}]`)
}
