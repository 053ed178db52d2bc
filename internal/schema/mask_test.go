package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func depotMask(old, new string, whole ...string) ([]string, error) {
	return depotOf(old).Canonical(nil).Mask(depotOf(new).Canonical(nil), whole...)
}

func TestAMaskIsAsNarrowAsItCanBe(t *testing.T) {
	for _, c := range []struct{ name, old, new, whole, want string }{
		{"nothing that is set aside", "etag: a, maxSize: 9, name: a", "etag: b, name: a", "", ""},
		{"changed, cleared and added fields", "grade: LOW, name: a, note: a", "grade: LOW, name: b, open: true", "", "name note open"},
		{"fields of blocks at any depth", "yard: {code: c, key: a}", "yard: {code: c, key: b, lock: {code: c}}", "", "yard.key yard.lock.code"},
		{"the fields of a cleared block", "yard: {code: c, key: k}", "", "", "yard.code yard.key"},
		{"a whole list, map or value of any type", "extra: {a: 1}, labels: {a: v}, crates: [{name: a}]", "extra: {a: 2}, labels: {a: w}, crates: [{name: b}]", "", "crates extra labels"},
		{"an added block whose presence counts", "", "gate: {key: k}", "", "gate"},
		{"such a block when it is removed", "gate: {key: k}", "", "", "gate"},
		{"a field of such a block that both have", "gate: {}", "gate: {key: k}", "", "gate.key"},
		{"the blocks that are to be whole", "gate: {}", "gate: {key: k, lock: {code: c}}, yard: {key: k}", "yard gate.lock", "gate.key gate.lock yard"},
		{"no whole block that is unchanged", "yard: {key: k}", "yard: {key: k}", "yard", ""},
		{"an unknown field that is set or changed", "name: a, edited: {a: 1}", "name: a, edited: {a: 2}, yard: {added: 1}", "", "edited yard.added"},
		{"no unknown field that is cleared or unchanged", "name: a, gone: 1, a.b: 1, c.d: 1, yard: {gone: 1}", "name: a, c.d: 1", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			testutil.Equal(t, testutil.Must(depotMask(c.old, c.new, strings.Fields(c.whole)...)), strings.Fields(c.want))
		})
	}
}

func TestAWholeBlockIsNotTakenForAnotherOfItsName(t *testing.T) {
	model := tinyModel(schema.Fields{"lock": depot.At("yard", "lock"), "yard": depot.At("yard")})
	new := bind(model, "lock: {code: c}\nyard: {lock: {code: c}}").Canonical(nil)
	testutil.Equal(t, testutil.Must(bind(model, `{}`).Canonical(nil).Mask(new, "lock")), []string{"lock", "yard.lock.code"})
}

func TestAMaskRefusesWhatItCannotName(t *testing.T) {
	_, err := depotMask("", "yard: {'a,name': 1, key: k, lock: {code: c}}")
	testutil.Fails(t, err, gcpcanon.ErrInvalid)
	testutil.Equal(t, fmt.Sprint(err), gcpcanon.ErrInvalid.Error()+`: the field "a,name" cannot be named in an update mask`)
	testutil.Panics(t, `"typo"`, func() { testutil.Must(depotMask("", "", "yard", "gate.typo")) })
}

func TestASparseBodyHoldsTheMaskedFieldsAlone(t *testing.T) {
	for _, c := range []struct{ name, fields, mask, want string }{
		{"no mask", "name: a", "", "{}"},
		{"values at any depth", "name: a, note: b, future: 1, yard: {code: c, key: k, lock: {code: d}}", "future name yard.lock.code yard.key",
			"{future: 1, name: a, yard: {lock: {code: d}, key: k}}"},
		{"a cleared list or flag is spelled out", "", "open tags", "{open: false, tags: []}"},
		{"any other cleared field is left out", "", "gate labels maxSize name yard.key", "{}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			testutil.Equal(t, string(depotOf(c.fields).SparseJSON(strings.Fields(c.mask))), depotJSON(c.want))
		})
	}
	nested := schema.Object(schema.Fields{"inner": depotShape()}).View(schema.Tree{})
	testutil.Equal(t, string(nested.SparseJSON([]string{"inner.open", "inner.tags"})), depotJSON("{inner: {open: false, tags: []}}"))
}
