package doc_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// The order shapes canonical bytes, so it is pinned as well as total.
func TestCompareOrdersValues(t *testing.T) {
	ascending := append([]*doc.Node{nil}, doc.Pointers(readOne(`[{}, {"a":{}}, {"a":"1"}, {"a":"1","b":"1"}, {"a":"2"}, {"b":"1"},
		[], [[]], ["a"], ["a","a"], ["b"], "", "1", "B", "a", "null", "true", "é", 1, 1.0, 10, 9, false, true, null]`).Kids)...)
	for i, a := range ascending {
		for j, b := range ascending {
			if b != nil {
				b = new(b.Clone().As("another key"))
			}
			if got := doc.Compare(a, b); got < 0 != (i < j) || got > 0 != (i > j) {
				t.Errorf("comparing %s with %s gave %d", a.JSON(), b.JSON(), got)
			}
		}
	}
}

// The reader stores the children of many nodes side by side in one block.
func TestChangingOneNodeLeavesTheOthers(t *testing.T) {
	const text = `{"a":[1],"b":[2],"c":{"d":[3]}}`
	root := readOne(text)
	clone, rest := root.Clone(), root.Without("a")
	clone.Get("c", "d").Kids[0].Text = "4"
	rest.Set("b", doc.True())
	testutil.Equal(t, string(root.JSON()), text)
	root.Append("a", doc.Int(5))
	root.Ensure("c", "e").Set("f", doc.False())
	testutil.Equal(t, string(root.JSON()), `{"a":[1,5],"b":[2],"c":{"d":[3],"e":{"f":false}}}`)
}

func TestCleanIsWhatEncodingJSONSends(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := string(rapid.SliceOf(rapid.SampledFrom([]byte("a\xff\xc3\xa9\xe2\x80\xed\xa0"))).Draw(t, "text"))
		var sent string
		testutil.Must(0, json.Unmarshal(testutil.Must(json.Marshal(text)), &sent))
		testutil.Equal(t, doc.Clean(text), sent)
		built := doc.From([]string{text})
		testutil.Equal(t, built.Strings(), []string{sent})
	})
}

func TestIndentIsWhatEncodingJSONWrites(t *testing.T) {
	const compact = `{"a":[],"b":{"c":[1,{"d":"\",:[{"}],"e":{}}}`
	var want bytes.Buffer
	testutil.Must(0, json.Indent(&want, []byte(compact), "", "  "))
	testutil.Equal(t, string(doc.Indent([]byte(compact))), want.String()+"\n")
}

func TestAKeyCannotPassForTwoStepsOfAPath(t *testing.T) {
	var paths []string
	for _, key := range []string{"b", "b_1", "b.c", `b"]["c`, "", "1", "b\n", "é"} {
		paths = append(paths, doc.Field("a", key))
	}
	testutil.Equal(t, paths, []string{"a.b", "a.b_1", `a["b.c"]`, "a[`b\"][\"c`]", `a[""]`, `a["1"]`, `a["b\n"]`, `a["é"]`})
	testutil.Equal(t, doc.Quote("a"+strings.Repeat("é", 200)), `"a`+strings.Repeat("é", 149)+`"…`)
	testutil.Equal(t, slices.Contains([]byte(doc.Quote("\"\x1b")), 0x1b), false)
}
