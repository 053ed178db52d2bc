package schema_test

import (
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// A depot is a made-up kind with one list for each way in which entries are told apart.
// The tests of diffs, alignment, edits and writes share it.
func depotShape() *schema.Type {
	lock := schema.Object(schema.Fields{"code": schema.Text})
	area := schema.Object(schema.Fields{"code key etag": schema.Text, "lock": lock})
	box := schema.Object(schema.Fields{"name image port etag": schema.Text, "probe": lock})
	grade := schema.Enum("NO_GRADE", "HIGH", "LOW")
	return schema.Object(schema.Fields{
		"name etag note":   schema.Text,
		"maxSize":          schema.Int,
		"open":             schema.Bool,
		"grade":            grade,
		"grades":           schema.List(grade),
		"extra":            schema.Any,
		"tags steps zones": schema.Texts,
		"labels":           schema.TextMap,
		"gate yard status": area,
		"boxes":            schema.List(box).Matched(matchDepotBoxes),
		"crates":           schema.List(box),
		"mounts":           schema.List(schema.Object(schema.Fields{"mountPath source port": schema.Text})),
		"rules":            schema.List(schema.Object(schema.Fields{"title from": schema.Text, "to": schema.Texts})),
		"routes":           schema.List(schema.Object(schema.Fields{"name share tag": schema.Text})),
		"pins":             schema.List(schema.Object(schema.Fields{"host port": schema.Text})),
		"grants":           schema.List(schema.Object(schema.Fields{"role when": schema.Text, "heldBy": schema.Texts})),
	})
}

func depotRules() []schema.Rule {
	lowerCase := schema.Spelled("lower case", func(text string, _ *option.Settings) string { return strings.ToLower(text) })
	return []schema.Rule{
		{In: ". gate yard boxes crates", Fields: "etag", Is: schema.Ignored},
		{Fields: "status", Is: schema.Ignored},
		{In: "labels", Fields: "stamp", Is: schema.Ignored},
		{Fields: "note", Is: schema.Descriptive},
		{Fields: "maxSize", Is: schema.Default("9")},
		{Fields: "zones", Is: schema.Default(`["main"]`)},
		{Fields: "routes", Is: schema.Default(`[{"share":"all"}]`)},
		{In: "routes", Fields: "name", Is: schema.Default(`"main"`)},
		{In: ". boxes crates", Fields: "gate probe", Is: schema.Present},
		{Fields: "tags zones pins", Is: schema.Set()},
		{Fields: "rules", Is: schema.Set("title")},
		{Fields: "mounts", Is: schema.Keyed("mountPath")},
		{In: "rules grants", Fields: "to heldBy", Is: schema.Set()},
		{Fields: "grants", Is: schema.Set("role")},
		{Fields: "grants", Is: schema.Joined("heldBy")},
		{In: ". rules grants", Fields: "tags to heldBy", Is: lowerCase},
		{In: "routes", Fields: "name", Is: lowerCase},
		{In: ". boxes crates mounts pins", Fields: "name open port", Is: schema.Chosen},
		{In: "labels", Fields: "tier", Is: schema.Chosen},
		{In: "gate yard yard.lock", Fields: "code", Is: schema.ChosenAs("auto")},
	}
}

// matchDepotBoxes pairs boxes by name and then by image, and gives up if they have moved.
func matchDepotBoxes(p *schema.Pairing) []schema.Match {
	p.By(func(box schema.Value) string { return box.Str("name") })
	p.By(func(box schema.Value) string { return box.Str("image") })
	if p.Reordered() {
		return nil
	}
	return p.Matches(func(m schema.Match) string { return m.Shared("name") })
}

func depotModel(shape *schema.Type, rules ...schema.Rule) *schema.Model {
	for i := range rules {
		rules[i].Why = "It is a test."
	}
	return &schema.Model{Kind: &detect.Kind{Noun: "a depot"}, Type: shape.Ruled(rules)}
}

var (
	depot         = depotModel(depotShape(), depotRules()...)
	verbatimDepot = depotModel(depotShape().Verbatim(), depotRules()...)
)

// depotFile reads a value in YAML's flow style, which is JSON without the quotes.
func depotFile(flow string) doc.File { return testutil.Must(doc.Read([]byte("---\n" + flow))) }

// depotJSON returns a value in flow style as JSON, with its keys in the order given.
func depotJSON(flow string) string { return string(depotFile(flow).Roots[0].JSON()) }

// depotIn binds the fields of an object, which are given without their braces.
func depotIn(model *schema.Model, fields string) schema.Value {
	return testutil.Must(model.BindOne(depotFile("{" + fields + "}")))
}

func depotOf(fields string) schema.Value { return depotIn(depot, fields) }

// depotHas fails the test unless the object has exactly these fields, in this order.
func depotHas(t testutil.T, got schema.Value, fields string) {
	t.Helper()
	testutil.Equal(t, string(got.JSON()), depotJSON("{"+fields+"}"))
}

// depotIgnoring sets aside paths that are separated by spaces.
func depotIgnoring(paths string) []gcpcanon.Option {
	return []gcpcanon.Option{func(s *option.Settings) {
		for path := range strings.FieldsSeq(paths) {
			s.Paths = append(s.Paths, testutil.Must(option.ParsePath(path)))
		}
	}}
}
