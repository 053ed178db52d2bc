package doc_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAYAMLScalarKeepsItsSpellingUntilItIsSettled(t *testing.T) {
	for _, c := range []struct {
		typed   string
		read    doc.Node
		settled string
	}{
		{"word", doc.Node{Kind: doc.String, Text: "word", Bare: true}, `"word"`},
		{"yes", doc.Node{Kind: doc.String, Text: "yes", Bare: true}, `"yes"`},
		{"2031-01-01", doc.Node{Kind: doc.String, Text: "2031-01-01", Bare: true}, `"2031-01-01"`},
		{"'1'", doc.Node{Kind: doc.String, Text: "1"}, `"1"`},
		{`"true"`, doc.Node{Kind: doc.String, Text: "true"}, `"true"`},
		{"!!str 1", doc.Node{Kind: doc.String, Text: "1"}, `"1"`},
		{"|\n  1\n", doc.Node{Kind: doc.String, Text: "1\n"}, `"1\n"`},
		{">-\n  on\n", doc.Node{Kind: doc.String, Text: "on"}, `"on"`},
		{"' A '", doc.Node{Kind: doc.String, Text: " A "}, `" A "`},
		{"''", doc.Node{Kind: doc.String}, `""`},
		{"'null'", doc.Node{Kind: doc.String, Text: "null"}, `"null"`},
		{"~", doc.Node{Kind: doc.Null, Text: "null", Bare: true}, "null"},
		{"", doc.Node{Kind: doc.Null, Text: "null", Bare: true}, "null"},
		{"TRUE", doc.Node{Kind: doc.Bool, Text: "TRUE", Bare: true}, "true"},
		{"False", doc.Node{Kind: doc.Bool, Text: "False", Bare: true}, "false"},
		{"1.50", doc.Node{Kind: doc.Number, Text: "1.50", Bare: true}, "1.50"},
		{"0x1f", doc.Node{Kind: doc.Number, Text: "0x1f", Bare: true}, "31"},
		{"0444", doc.Node{Kind: doc.Number, Text: "0444", Bare: true}, "292"},
		{"+9007199254740993", doc.Node{Kind: doc.Number, Text: "+9007199254740993", Bare: true}, "9007199254740993"},
		{".123456789012", doc.Node{Kind: doc.Number, Text: ".123456789012", Bare: true}, "0.123456789012"},
		{"+1e30", doc.Node{Kind: doc.Number, Text: "+1e30", Bare: true}, "1e+30"},
		{".inf", doc.Node{Kind: doc.Number, Text: ".inf", Bare: true}, `".inf"`},
		{".nan", doc.Node{Kind: doc.Number, Text: ".nan", Bare: true}, `".nan"`},
	} {
		n := readOne("a: " + c.typed).Kids[0]
		c.read.Key, c.read.Line = "a", 1
		testutil.Equal(t, n, c.read)
		n.SettleBare()
		testutil.Equal(t, string(n.JSON()), c.settled)
		testutil.Equal(t, n.Bare, false)
	}
}

// Another version of the YAML library may take more words for flags and numbers.
func TestAWordThatJSONLacksSettlesAsText(t *testing.T) {
	for word, kind := range map[string]doc.Kind{"yes": doc.Bool, "inf": doc.Number, "-inf": doc.Number, "nan": doc.Number, "null": doc.Number, "+": doc.Number, "0x1p2": doc.Number} {
		n := doc.Node{Kind: kind, Text: word, Bare: true}
		n.SettleBare()
		testutil.Equal(t, n, doc.Text(word))
	}
}

func TestAliasesAndMergesExpand(t *testing.T) {
	const anchors = "a: &a {x: a, y: a}\nb: &b {x: b, y: b, z: b}\nk: &k key\nc: "
	for typed, want := range map[string]string{
		"[*a, *k]":              `[{"x":"a","y":"a"},"key"]`,
		"{*k : 1}":              `{"key":1}`,
		"{<<: *a, y: c}":        `{"y":"c","x":"a"}`,
		"{<<: [*a, *b], x: c}":  `{"x":"c","y":"a","z":"b"}`,
		"{<<: *b, y: c, z: c}":  `{"y":"c","z":"c","x":"b"}`,
		"{<<: [*b, *a]}":        `{"x":"b","y":"b","z":"b"}`,
		"{<<: [], x: c}":        `{"x":"c"}`,
		"{<<: [{x: ~}, *a]}":    `{"x":null,"y":"a"}`,
		`{"<<": *a}`:            `{"<<":{"x":"a","y":"a"}}`,
		"{<<: *a, x: ~, y: ''}": `{"x":null,"y":""}`,
		"{<<: {<<: *b, x: d}}":  `{"x":"d","y":"b","z":"b"}`,
		"{'<<': *a, other: <<}": `{"<<":{"x":"a","y":"a"},"other":"<<"}`,
	} {
		testutil.Equal(t, string(readOne(anchors+typed).Get("c").JSON()), want)
	}
}

func TestAYAMLMemberHasTheLineOfItsKeyAndAnAliasItsOwn(t *testing.T) {
	root := readOne("\na:\n  &k b\nc:\n- 1\n- *k\n*k : 1")
	lines := []int32{root.Line, root.Get("a").Line, root.Get("c").Line, root.Items("c")[0].Line, root.Items("c")[1].Line, root.Get("b").Line}
	testutil.Equal(t, lines, []int32{2, 2, 4, 5, 6, 7})
}

// Two numbers that were rounded to one would make different documents equal.
func TestANumberIsSettledWithoutRounding(t *testing.T) {
	for typed, want := range map[string]string{
		"+18446744073709551614":           "18446744073709551614",
		"+18446744073709551615":           "18446744073709551615",
		"0xFFFFFFFFFFFFFFFF":              "18446744073709551615",
		"-9_223_372_036_854_775_809":      "-9223372036854775809",
		"+123456789012345678901234567890": "123456789012345678901234567890",
		"09007199254740993":               "9007199254740993",
		"+9007199254740993.":              "9007199254740993",
		"+0.10000000000000000001":         "0.10000000000000000001",
		"-.10000000000000000001E+5":       "-0.10000000000000000001E+5",
		"1_000.000_000_000_000_000_1":     "1000.0000000000000001",
		"+1e-999":                         "1e-999",
		// These lose nothing in the shortest spelling of a float.
		"+1.50": "1.5", "-.50": "-0.5", "-00.00001": "-1e-05", "-.05": "-0.05", "+100.": "100", "+0.0": "0", "+12E1": "120", "09": "9", "1_0.5": "10.5",
	} {
		n := readOne("a: " + typed).Kids[0]
		n.SettleBare()
		testutil.Equal(t, string(n.JSON()), want)
	}
}
