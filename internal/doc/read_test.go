package doc_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

// chunk is how much the reader takes at a time.
const chunk = 4096

// plain returns a tree as encoding/json would decode it, which is the reader's
// slow and obvious counterpart.
func plain(n *doc.Node) any {
	switch n.Kind {
	case doc.Object:
		members := map[string]any{}
		for i := range n.Kids {
			members[n.Kids[i].Key] = plain(&n.Kids[i])
		}
		return members
	case doc.List:
		entries := []any{}
		for i := range n.Kids {
			entries = append(entries, plain(&n.Kids[i]))
		}
		return entries
	case doc.Number:
		return json.Number(n.Text)
	case doc.Bool:
		return n.Text == "true"
	case doc.Null:
		return nil
	default:
		return n.Text
	}
}

func drawText(t *rapid.T) string {
	word := rapid.StringOfN(rapid.RuneFrom([]rune("ab \"\\/\n\té😀{}[],:-\x7f")), 0, 6, -1).Draw(t, "word")
	// Some texts are longer than a chunk, and a few longer than several.
	return word + strings.Repeat("x", rapid.SampledFrom([]int{0, 0, 0, 0, 0, 0, 0, 0, 900, chunk, 5 * chunk}).Draw(t, "padding"))
}

func drawValue(t *rapid.T, depth int) any {
	switch choice := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case choice == 0:
		return []any{nil, true, false}[rapid.IntRange(0, 2).Draw(t, "word")]
	case choice == 1:
		return json.Number(rapid.SampledFrom([]string{"0", "-12", "1.5", "1E+2", "-0", "1.0", "9007199254740993"}).Draw(t, "number"))
	case choice == 2 || depth == 0:
		return drawText(t)
	case choice == 3:
		entries := []any{}
		for range rapid.IntRange(0, 4).Draw(t, "entries") {
			entries = append(entries, drawValue(t, depth-1))
		}
		return entries
	}
	return drawObject(t, depth)
}

func drawObject(t *rapid.T, depth int) map[string]any {
	members := map[string]any{}
	for range rapid.IntRange(0, 4).Draw(t, "members") {
		members[drawText(t)] = drawValue(t, depth-1)
	}
	return members
}

func readOne(text string) *doc.Node { return &testutil.Must(doc.Read([]byte(text))).Roots[0] }

func TestReadAndWriteAgreeWithEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want any = drawObject(t, 4)
		root := readOne(string(testutil.Must(json.MarshalIndent(want, "", rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent")))))
		testutil.Equal(t, plain(root), want)
		for _, written := range [][]byte{root.JSON(), doc.Indent(root.JSON())} {
			decoder := json.NewDecoder(bytes.NewReader(written))
			decoder.UseNumber()
			var got any
			testutil.Must(0, decoder.Decode(&got))
			testutil.Equal(t, got, want)
		}
	})
}

func streamed(input io.Reader) (values []any, err error) {
	for d, err := range doc.Stream(input) {
		if err != nil {
			return values, err
		}
		values = append(values, plain(&d.Root))
	}
	return values, nil
}

func TestStreamYieldsEachDocumentHoweverTheTextArrives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want []any
		var lines, documents []byte
		for range rapid.IntRange(1, 4).Draw(t, "documents") {
			value := map[string]any{"value": drawText(t), "more": []any{drawText(t), "---", "\n--- \n"}}
			want = append(want, value)
			lines = append(append(lines, testutil.Must(json.Marshal(value))...), '\n')
			documents = append(documents, "---\nvalue: "...)
			documents = fmt.Appendf(documents, "%s\nmore: %s", asciiJSON(value["value"]), "\n- "+asciiJSON(value["more"].([]any)[0]))
			documents = append(documents, "\n- '---'\n- |2\n\n  --- \n"...)
		}
		for _, text := range [][]byte{lines, documents, testutil.Must(json.Marshal(want))} {
			for _, input := range []io.Reader{bytes.NewReader(text), iotest.HalfReader(bytes.NewReader(text)), iotest.DataErrReader(bytes.NewReader(text))} {
				testutil.Equal(t, testutil.Must(streamed(input)), want)
			}
		}
	})
}

// asciiJSON quotes text so that YAML reads it as JSON does.
func asciiJSON(text any) string {
	return string(testutil.Must(yaml.Marshal(&yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: fmt.Sprint(text)})))
}

// TestEveryByteCanEndAChunk slides a text over the end of the first chunk.
func TestEveryByteCanEndAChunk(t *testing.T) {
	for _, text := range []string{
		"{\"k\\n\" :\n[-1.5e3, true,null,\"é\\u00e9😀\"]}\r\n{\"b\":\n{}}",
		"a: é😀\n---\nb: [1]\n----: x\n--- \nc: 1\n---",
		"{\"a\":1}\n{\"b\":\n\n tru}", "{\"a\":1}\n\n oops", "a: 1\n---\nb: 1\nb: 2",
	} {
		var want string
		for padding := chunk - len(text) - 2; padding < chunk+2; padding++ {
			var got strings.Builder
			for d, err := range doc.Stream(strings.NewReader(strings.Repeat(" ", padding) + "\n" + text)) {
				if refusal, ok := errors.AsType[*gcpcanon.ParseError](err); ok {
					fmt.Fprintln(&got, refusal.Cause, refusal.Line, refusal.Path)
					continue
				}
				fmt.Fprintln(&got, d.Root, err)
			}
			if want == "" {
				want = got.String()
			}
			testutil.Equal(t, got.String(), want)
		}
	}
}

func TestEachValueKnowsItsLine(t *testing.T) {
	const entries = 3000
	var jsonText, yamlText, yamlStream strings.Builder
	for line := 1; line <= entries; line++ {
		fmt.Fprintf(&jsonText, "%d,\r\n", line)
		fmt.Fprintf(&yamlText, "- %d\n", line)
		fmt.Fprintf(&yamlStream, "--- %d\n", line)
	}
	for _, text := range []string{"[" + strings.TrimSuffix(jsonText.String(), ",\r\n") + "]", yamlText.String(), yamlStream.String()} {
		count := 0
		for d, err := range doc.Stream(strings.NewReader(text)) {
			count++
			if err != nil || fmt.Sprint(d.Root.Line) != d.Root.Text || d.InList && d.Index != count-1 {
				t.Fatalf("document %d is %+v, with the error %v", count, d, err)
			}
		}
		testutil.Equal(t, count, entries)
	}
}

func TestAFailedReadIsNeverTheEndOfTheText(t *testing.T) {
	broken := errors.New("the disk failed")
	// A YAML document is whole only once the next has begun.
	for start, whole := range map[string]int{"": 0, `{"a":1}`: 1, "{\"a\":1}\n": 1, `{"a":`: 0, `[{"a":1},`: 1, "a: 1\n": 0, "a: 1\n---\nb: 2\n": 1} {
		values, err := streamed(io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken)))
		testutil.Equal(t, len(values), whole)
		testutil.Fails(t, err, broken)
	}
	testutil.Fails(t, testutil.ErrorOf(streamed(strings.NewReader(`[{"a":1},{"a":2}`))), gcpcanon.ErrSyntax)
}

func TestStreamStopsWhenItsUserDoes(t *testing.T) {
	for _, text := range []string{"{} {} {", "[{},{},", "a: 1\n---\nb: 2\n---\n[", "- 1\n- 2", "- 1\n---\n- 2", "[1] {}"} {
		for _, err := range doc.Stream(strings.NewReader(text)) {
			testutil.Equal(t, err, nil)
			break
		}
	}
}

// A few keys are compared in pairs, and many through a map.
func TestARepeatedKeyIsFoundAmongAnyNumber(t *testing.T) {
	key := func(i int) string { return fmt.Sprintf("%c%d", "kK"[i%2], i/2) }
	for count := 1; count < 20; count++ {
		var members []string
		for i := range count {
			members = append(members, fmt.Sprintf(`"%s": 1`, key(i)))
		}
		for _, join := range []func([]string) string{
			func(members []string) string { return "{" + strings.Join(members, ",\n") + "}" },
			func(members []string) string { return strings.Join(members, "\n") },
		} {
			testutil.Equal(t, len(readOne(join(members)).Kids), count)
			for i, repeat := range members {
				_, err := doc.Read([]byte(join(append(members, repeat))))
				testutil.Equal(t, message(err), fmt.Sprintf("line %d: %s: %s", count+1, key(i), repeated))
			}
		}
	}
}

func TestTheFirstCharactersPickTheSyntax(t *testing.T) {
	for text, isYAML := range map[string]bool{
		`{"a":1}`: false, " \t\r\n[ {\n\"a\":1}]": false, "[1]": false, "[-1]": false, "{}": false, "[[]]": false,
		"{a: 1}": true, "{z: 1}": true, "[ {\nA: 1}]": true, "[Z]": true, "{'a': 1}": true, "[ # mine\n1]": true,
		"a: 1": true, `"a": 1`: true, "- 1": true, "1": true, "ERROR:x: 1": true,
	} {
		if file, err := doc.Read([]byte(text)); err != nil || file.IsYAML != isYAML {
			t.Errorf("%q is YAML: %t, with the error %v", text, file.IsYAML, err)
		}
	}
	// These follow or precede the letters in ASCII, and YAML would take some for text.
	for _, text := range []string{"[@]", "[`]", "[|]", `[\]`, "[é]"} {
		if got := message(testutil.ErrorOf(doc.Read([]byte(text)))); !strings.Contains(got, "invalid character") {
			t.Errorf("%q was not refused as JSON: %s", text, got)
		}
	}
}

func TestAFileHoldsEveryDocumentThatIsNotNull(t *testing.T) {
	for text, want := range map[string]string{
		"[1,null] {\"a\":true}\n{}":           `[[1,null],{"a":true},{}]`,
		"- 1\n- ~\n---\n---\na: true\n--- {}": `[[1,null],{"a":true},{}]`,
		"%YAML 1.1\n---\na: 1\n":              `[{"a":1}]`,
		"{} {} {}":                            `[{},{},{}]`,
		"[1E+2,-0,1.0,1e-2]":                  `[[1E+2,-0,1.0,1e-2]]`,
		"--- {}\n--- {}\n--- []\n--- ''":      `[{},{},[],""]`,
		`{"a":1,"A":2,"a ":3,"\"\n":4}`:       `[{"a":1,"A":2,"a ":3,"\"\n":4}]`,
		"\ufeff{\"é\":1}":                     `[{"é":1}]`,
		"\xff\xfe[\x001\x00]\x00":             `[[1]]`,
		"\xfe\xff\x00-\x00 \x001":             `[[1]]`,
		"é: 1":                                `[{"é":1}]`,
	} {
		roots := doc.ListOf(testutil.Must(doc.Read([]byte(text))).Roots...)
		testutil.Equal(t, string(roots.JSON()), want)
	}
}

func TestJSONIsReadIntoWholeNodes(t *testing.T) {
	testutil.Equal(t, *readOne("\n{\"a\\u0062\"\t:\n[null,\r\ntrue\n,false, -1.50,\n\"\\n\"]}"), doc.Node{Line: 2, Kids: []doc.Node{
		{Key: "ab", Kind: doc.List, Line: 3, Kids: []doc.Node{
			{Kind: doc.Null, Text: "null", Line: 3},
			{Kind: doc.Bool, Text: "true", Line: 4},
			{Kind: doc.Bool, Text: "false", Line: 5},
			{Kind: doc.Number, Text: "-1.50", Line: 5},
			{Kind: doc.String, Text: "\n", Line: 6},
		}},
	}})
}

func TestAFileKeepsItsSyntaxWhenItIsCopied(t *testing.T) {
	file := testutil.Must(doc.Read([]byte("a: [1]\n---\nb: 2")))
	clone := file.Clone()
	testutil.Equal(t, clone, file)
	clone.Roots[0].Items("a")[0].Text = "3"
	testutil.Equal(t, file.Roots[0].Strings("a"), []string{"1"})

	one := []doc.Node{doc.True()}
	testutil.Equal(t, doc.FileOf(doc.True()), doc.File{Roots: one})
	testutil.Equal(t, doc.Document{Root: doc.True()}.File(), doc.File{Roots: one})
	testutil.Equal(t, doc.Document{Root: doc.True(), IsYAML: true}.File(), doc.File{Roots: one, IsYAML: true})
}

// The YAML parser would take these too, but by YAML's rules for bare values.
func TestJSONWithAByteOrderMarkIsStillJSON(t *testing.T) {
	for _, text := range []string{"\ufeff{}", "\xff\xfe{\x00}\x00", "\xfe\xff\x00{\x00}"} {
		testutil.Equal(t, testutil.Must(doc.Read([]byte(text))).IsYAML, false)
	}
}
