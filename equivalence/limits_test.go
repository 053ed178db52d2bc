package equivalence_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// These tests cap memory by counting the bytes allocated, which also tracks the
// work done and does not depend on the machine. .ci/run caps their time.

func allocatedBy(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func aliasBomb(leaf string) string {
	bomb := "etag: x\na0: &a0 [" + leaf + "]\n"
	for level := 1; level < 40; level++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", level, level-1)
	}
	return bomb
}

func TestLimitsRefuseQuickly(t *testing.T) {
	nested := func(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
	deepAliases := "etag: x\na0: &a0 []\n"
	for level := 1; level < 130; level++ {
		deepAliases += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", level, level-1)
	}
	for name, c := range map[string]struct {
		text  string
		cause error
	}{
		"size":         {`{"etag":"` + strings.Repeat("x", gcpcanon.MaxDocumentSize) + `"}`, gcpcanon.ErrTooLarge},
		"JSON depth":   {`{"etag":"x","a":` + nested(gcpcanon.MaxDocumentDepth) + `}`, gcpcanon.ErrTooDeep},
		"JSON abyss":   {`{"a":` + nested(1e6) + `}`, gcpcanon.ErrTooDeep},
		"YAML abyss":   {"a: " + nested(1e6), gcpcanon.ErrTooDeep},
		"YAML blocks":  {strings.Repeat("- ", 1e6), gcpcanon.ErrTooDeep},
		"alias depth":  {deepAliases, gcpcanon.ErrTooDeep},
		"alias bomb":   {aliasBomb(""), gcpcanon.ErrTooLarge},
		"text bomb":    {aliasBomb(strings.Repeat("x", 1e5)), gcpcanon.ErrTooLarge},
		"YAML values":  {"a: [" + strings.Repeat("1,", gcpcanon.MaxDocumentValues+1) + "]", gcpcanon.ErrTooLarge},
		"alias circle": {"etag: x\na: &a [*a]", gcpcanon.ErrTooLarge},
	} {
		doc := []byte(c.text)
		if used := allocatedBy(func() { testutil.Fails(t, testutil.ErrorOf(equivalence.IAMPolicy.Check(doc)), c.cause) }); used > 16<<20 {
			t.Errorf("%s took %d MiB to refuse", name, used>>20)
		}
	}
	must(equivalence.IAMPolicy.Check([]byte(`{"etag":"x","a":` + nested(gcpcanon.MaxDocumentDepth-1) + `}`)))
}

func TestLimitsKeepTheWireFormReadable(t *testing.T) {
	doc := []byte(`{"etag":"x","a":` + strings.Repeat("[", 120) + strings.Repeat("1,", 150_000) + "1" + strings.Repeat("]", 120) + "}")
	testutil.Equal(t, must(equivalence.IAMPolicy.Equal(doc, must(equivalence.IAMPolicy.Format(doc)))), true)
}

func conditional(expression string) []byte {
	return fmt.Appendf(nil, `{"bindings":[{"role":"roles/a","members":["user:ana@example.com"],"condition":{"title":"t","expression":%s}}]}`,
		must(json.Marshal(expression)))
}

func TestLimitsOnNestedCEL(t *testing.T) {
	for _, expression := range []string{
		strings.Repeat("(", 40_000) + "a" + strings.Repeat(")", 40_000),
		strings.Repeat("!(a || ", 10_000) + "a" + strings.Repeat(")", 10_000),
		strings.Repeat("[", 1e6),
		"a" + strings.Repeat(".b", 40_000),
		"a" + strings.Repeat("+b", 40_000),
		strings.Repeat("a?b:", 20_000) + "c",
	} {
		a, b := conditional(expression), conditional(expression+" && x")
		used := allocatedBy(func() {
			testutil.Equal(t, len(must(equivalence.IAMPolicy.Diff(a, b))), 1)
			testutil.Equal(t, must(equivalence.IAMPolicy.CompareAccess(a, b)).Relation(), gcpcanon.Unknown)
		})
		if used > 200<<20 {
			t.Errorf("%.20s… took %d MiB", expression, used>>20)
		}
	}
}

func TestLimitsWorkGrowsLinearly(t *testing.T) {
	policies := func(bindings, members int) (old, new []byte) {
		changed := largePolicy(2, bindings, members)
		for _, binding := range changed.Bindings {
			binding.Members[0] = "user:new@example.com"
		}
		return must(json.Marshal(largePolicy(1, bindings, members))), must(json.Marshal(changed))
	}
	for name, c := range map[string]struct {
		kind  equivalence.Kind
		build func(tenths int) (old, new []byte)
	}{
		"5,000 members in one binding":  {equivalence.IAMPolicy, func(tenths int) (old, new []byte) { return policies(1, 500*tenths) }},
		"5,000 members in 500":          {equivalence.IAMPolicy, func(tenths int) (old, new []byte) { return policies(50*tenths, 10) }},
		"1,000 untitled, changed rules": {equivalence.Perimeter, func(tenths int) (old, new []byte) { return everyRuleChanged(100*tenths, 3) }},
	} {
		cost := func(tenths int) int {
			old, new := c.build(tenths)
			return allocatedBy(func() {
				testutil.Equal(t, must(c.kind.Equal(old, new)), false)
				must(c.kind.Diff(old, new))
				must(c.kind.Check(new))
				must(c.kind.Align(old, new))
				testutil.Equal(t, must(c.kind.CompareAccess(old, new)).IsSafe(), false)
			})
		}
		cost(1) // The tables are built at first use.
		if small, large := cost(1), cost(10); large > 15*small {
			t.Errorf("%s: ten times the input took %d KiB against %d KiB", name, large>>10, small>>10)
		}
	}
}
