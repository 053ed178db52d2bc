package schema_test

import (
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// A depotMaker makes values from so few choices that two are often alike in part.
type depotMaker struct{ *rand.Rand }

func (m depotMaker) pick(choices ...any) any { return choices[m.IntN(len(choices))] }

func (m depotMaker) value(typ *schema.Type) any {
	switch typ.Describe().Kind {
	case "object":
		fields := object{}
		for _, name := range typ.FieldNames() {
			if m.IntN(3) > 0 {
				fields[name] = m.value(typ.At(name))
			}
		}
		if m.IntN(6) == 0 {
			fields["future"] = m.pick(nil, 1, object{})
		}
		return fields
	case "list":
		entries := []any{}
		for range m.IntN(4) {
			entries = append(entries, m.value(typ.Elem()))
		}
		return entries
	case "map":
		return m.pick(object{}, object{"a": ""}, object{"a": "a", "tier": "b"}, object{"b": "a", "stamp": "a"})
	case "enum":
		return m.pick("NO_GRADE", "HIGH", "NEW")
	case "int32":
		return m.pick(0, 1, 9)
	case "bool":
		return m.pick(false, true)
	}
	return m.pick("", "a", "A", "b", "main")
}

// edited returns a copy of a value in which a few parts are made anew, dropped or moved.
func (m depotMaker) edited(typ *schema.Type, value any) any {
	if m.IntN(8) == 0 {
		return m.value(typ)
	}
	switch value := value.(type) {
	case object:
		fields := maps.Clone(value)
		for _, name := range typ.FieldNames() {
			if fields[name] != nil {
				fields[name] = m.edited(typ.At(name), fields[name])
			}
			if m.IntN(12) == 0 {
				delete(fields, name)
			}
		}
		return fields
	case []any:
		entries := []any{}
		for _, entry := range value {
			for range m.pick(1, 1, 1, 1, 1, 1, 0, 2).(int) {
				entries = append(entries, m.edited(typ.Elem(), entry))
			}
		}
		if m.IntN(4) == 0 {
			slices.Reverse(entries)
		}
		return entries
	}
	return value
}

// forDepotPairs tries a law on depots that have one field, and on an edit of each.
func forDepotPairs(t *testing.T, law func(t *testing.T, field string, a, b object)) {
	for _, field := range depot.FieldNames() {
		t.Run(field, func(t *testing.T) {
			m, typ := depotMaker{rand.New(rand.NewPCG(1, 2))}, depot.At(field)
			tries := 10
			if typ.Elem() != nil || len(typ.FieldNames()) > 0 {
				tries = 40
			}
			for range tries {
				a := object{field: m.value(typ)}
				b, _ := m.edited(schema.Object(schema.Fields{field: typ}), a).(object)
				delete(b, "future")
				law(t, field, a, b)
				if t.Failed() {
					t.Fatalf("with %s and %s", encode(a), encode(b))
				}
			}
		})
	}
}

// pathsInto returns some paths that lead into a field of a depot.
func pathsInto(field string) []string {
	return strings.Fields(map[string]string{
		"labels": `labels["a*"] labels.tier`,
		"gate":   "gate.key gate.lock.code",
		"yard":   "yard.key yard.lock",
		"boxes":  `boxes.image boxes["b"]`,
		"crates": "crates.image crates.probe.code",
		"mounts": `mounts.port mounts["a"].source`,
		"routes": "routes.tag",
		"rules":  `rules["a"] rules.from`,
		"pins":   "pins.port",
	}[field] + " note")
}

func TestEveryWayToCompareSetsAsideTheSamePaths(t *testing.T) {
	forDepotPairs(t, func(t *testing.T, field string, a, b object) {
		x, y := bind(verbatimDepot, encode(a)), bind(verbatimDepot, encode(b))
		opts, oneByOne := []gcpcanon.Option{gcpcanon.IgnoreUnknownFields()}, x
		for _, path := range pathsInto(field) {
			opts = append(opts, depotIgnoring(path)...)
			oneByOne = oneByOne.Compared(option.Apply(append(depotIgnoring(path), opts[0]))).Value
		}
		restX, restY := x.Compared(option.Apply(opts)), y.Compared(option.Apply(opts))
		testutil.Equal(t, string(restX.JSON()), string(oneByOne.JSON()))
		testutil.Equal(t, x.Equal(y, opts), restX.Same(restY.Value))
		testutil.Equal(t, x.Changes("", y, opts).String(), restX.Diff("", restY).String())
	})
}

func TestAWriteChangesAllButWhatIsSetAside(t *testing.T) {
	forDepotPairs(t, func(t *testing.T, field string, a, b object) {
		desired, live := bind(verbatimDepot, encode(a)), bind(verbatimDepot, encode(b))
		opts := depotIgnoring(strings.Join(pathsInto(field), " "))
		kept, err := desired.KeepSetAside(live, option.Apply(opts))
		isSettled := desired.Equal(live, opts)
		if !isSettled && errors.Is(err, gcpcanon.ErrConflict) {
			return
		}
		testutil.Equal(t, testutil.Must(kept, err).Changes("", desired, opts).String(), "")
		if isSettled {
			testutil.Equal(t, kept.Changes("", live, nil).String(), "")
		}
	})
}

func TestNoCallChangesTheValuesThatItIsGiven(t *testing.T) {
	forDepotPairs(t, func(t *testing.T, field string, a, b object) {
		x, y := bind(verbatimDepot, encode(a)), bind(verbatimDepot, encode(b))
		wasX, wasY := x.Raw().Clone(), y.Raw().Clone()
		opts := depotIgnoring(strings.Join(pathsInto(field), " "))
		x.Changes("", y, opts)
		scribble(x.Fill(y).Raw())
		scribble(x.KeepAllUnknown(y).Raw())
		x.WithUnknownOf(y)
		testutil.Equal(t, x.KeepAllUnknown(y).Equal(x, []gcpcanon.Option{gcpcanon.IgnoreUnknownFields()}), true)
		if kept, err := x.KeepSetAside(y, option.Apply(opts)); err == nil {
			scribble(kept.Raw())
		}
		testutil.Equal(t, reflect.DeepEqual(*x.Raw(), wasX) && reflect.DeepEqual(*y.Raw(), wasY), true)
	})
}

// scribble spoils every node of a tree, and so shows what else shares them.
func scribble(n *doc.Node) {
	n.Text = "spoilt"
	for i := range n.Kids {
		scribble(&n.Kids[i])
	}
}

// asTerraform returns a value in snake_case, with a list around each block. It leaves what is
// written so already.
func asTerraform(typ *schema.Type, value any) any {
	switch value := value.(type) {
	case []any:
		if typ.Elem() != nil {
			typ = typ.Elem()
		}
		entries := []any{}
		for _, entry := range value {
			entries = append(entries, asTerraform(typ, entry))
		}
		return entries
	case object:
		if typ.Describe().Kind != "object" {
			return value
		}
		fields := maps.Clone(value)
		for _, name := range typ.FieldNames() {
			for _, key := range []string{name, schema.SnakeCase(name)} {
				field, isSet := value[key]
				if !isSet {
					continue
				}
				if _, isBare := field.(object); isBare && typ.At(name).Describe().Kind == "object" {
					field = []any{field}
				}
				delete(fields, key)
				fields[schema.SnakeCase(name)] = asTerraform(typ.At(name), field)
			}
		}
		return fields
	}
	return value
}

func TestAlignWritesWhatLiveMeansInOneDialect(t *testing.T) {
	forDepotPairs(t, func(t *testing.T, _ string, a, b object) {
		prior, _ := asTerraform(depot.Type, a).(object)
		prior["status"] = []any{}
		live := bind(verbatimDepot, encode(b))
		aligned := testutil.Must(verbatimDepot.Align(live, fileOfText(encode(prior))))
		testutil.Equal(t, aligned == nil, bind(verbatimDepot, encode(a)).Equal(live, nil))
		if aligned == nil {
			return
		}
		testutil.Equal(t, bind(verbatimDepot, string(aligned.JSON())).Changes("", live, nil).String(), "")
		var written any
		testutil.Fails(t, json.Unmarshal(aligned.JSON(), &written), nil)
		testutil.Equal(t, encode(written), encode(asTerraform(depot.Type, written)))
	})
}

func TestWhatIsTakenFromAnotherValueIsCopiedAtEveryDepth(t *testing.T) {
	const fields = "future: {a: [1]}, steps: [a]"
	model := depotModel(depotShape(), schema.Rule{Fields: "steps", Is: schema.Chosen})
	empty, source := depotIn(model, ""), depotIn(model, fields)
	scribble(empty.Fill(source).Raw())
	scribble(empty.KeepAllUnknown(source).Raw())
	scribble(empty.Edit(func(draft schema.Value) { draft.PutUnknownFields(source) }).Raw())
	depotHas(t, source, fields)
}

func TestWorkGrowsInStepWithTheLengthOfAList(t *testing.T) {
	settings := option.Apply(depotIgnoring("rules.from mounts.port crates.port"))
	allocations := func(length int) float64 {
		document := func(edit string) string {
			var rules, mounts, crates, grants []any
			for i := range length {
				name := strconv.Itoa(i)
				rules = append(rules, object{"title": name, "to": []string{edit}, "future": edit})
				mounts = append(mounts, object{"mountPath": name, "source": edit})
				crates = append(crates, object{"name": name, "image": edit, "port": "p", "etag": "e", "probe": object{}})
				grants = append(grants, object{"role": "r", "heldBy": []string{name + edit}})
			}
			return encode(object{"rules": rules, "mounts": mounts, "crates": crates, "grants": grants})
		}
		prior := fileOfText(document("a"))
		a, b := testutil.Must(depot.BindOne(prior.Clone())), bind(depot, document("b"))
		return testing.AllocsPerRun(1, func() {
			testutil.Must(depot.Align(b, prior.Clone()))
			testutil.Must(a.KeepSetAside(b, settings))
			a.Fill(b).KeepAllUnknown(b).WithUnknownOf(b).Changes("", b, nil)
		})
	}
	short, long := allocations(20), allocations(200)
	if long > 15*short {
		t.Errorf("20 entries take %v allocations, and 200 take %v", short, long)
	}
}

func TestAPackedValueOpensAsItWas(t *testing.T) {
	var unpacker schema.Unpacker
	forDepotPairs(t, func(t *testing.T, _ string, a, b object) {
		b["name"], b["future"] = "b", object{strings.Repeat("long", 5000): []any{object{"name": nil}, "\x00é"}}
		var packed []schema.Packed
		for _, fields := range []object{a, b} {
			value := bind(depot, encode(fields))
			packed = append(packed, schema.Packed(value.AppendPacked(nil)))
			opened := unpacker.Open(depot.Type, packed[len(packed)-1])
			testutil.Equal(t, string(opened.JSON()), string(value.JSON()))
			testutil.Equal(t, string(opened.Canonical(nil).JSON()), string(value.Canonical(nil).JSON()))
			testutil.Equal(t, opened.HasUnknown(), value.HasUnknown())
		}
		testutil.Equal(t, packed[0] == packed[1], false)
	})
}
