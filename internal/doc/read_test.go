package doc_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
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
		return json.Number(rapid.SampledFrom([]string{"0", "-12", "1.5", "9007199254740993"}).Draw(t, "number"))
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
	for _, start := range []string{"", `{"a":1}`, "{\"a\":1}\n", `{"a":`, `[{"a":1},`, "a: 1\n", "a: 1\n---\nb: 2\n"} {
		_, err := streamed(io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken)))
		testutil.Fails(t, err, broken)
	}
	testutil.Fails(t, testutil.ErrorOf(streamed(strings.NewReader(`[{"a":1},{"a":2}`))), gcpcanon.ErrSyntax)
}

func TestStreamStopsWhenItsUserDoes(t *testing.T) {
	for _, text := range []string{"{} {} {", "[{},{},", "a: 1\n---\nb: 2\n---\n[", "- 1\n- 2"} {
		for _, err := range doc.Stream(strings.NewReader(text)) {
			testutil.Equal(t, err, nil)
			break
		}
	}
}

// A repeater gives one text for ever.
type repeater struct {
	text   string
	offset int
}

func (r *repeater) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.offset:])
	r.offset = (r.offset + n) % len(r.text)
	return n, nil
}

func TestStreamLimitsEachDocumentAndNotTheText(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	count := 0
	for _, err := range doc.Stream(&repeater{text: `{"a":"` + long + `"}`}) {
		count++
		if err != nil || count > gcpcanon.MaxDocumentSize>>20+2 {
			testutil.Equal(t, err, nil)
			break
		}
	}
	const valuesEach = 1000
	values := 0
	for _, err := range doc.Stream(&repeater{text: `{"a":[` + strings.Repeat("1,", valuesEach) + `1]}`}) {
		values += valuesEach
		if err != nil || values > gcpcanon.MaxDocumentValues {
			testutil.Equal(t, err, nil)
			break
		}
	}
	tooLong := io.LimitReader(&repeater{text: long}, gcpcanon.MaxDocumentSize+chunk)
	_, err := streamed(io.MultiReader(strings.NewReader(`{"a":"`), tooLong, strings.NewReader(`"}`)))
	testutil.Fails(t, err, gcpcanon.ErrTooLarge)
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // A pool lets go of what it holds only in the second collection.
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAShortStringDoesNotKeepItsSourceAlive(t *testing.T) {
	const size = 1 << 20
	for name, format := range map[string]string{"JSON": `{"a":[%s],"short":"kept","z":[%[1]s]}`, "YAML": "a: [%s]\nshort: kept\nz: [%[1]s]"} {
		for _, filler := range []string{`"` + strings.Repeat("x", size) + `"`, strings.Repeat(`"`+strings.Repeat("x", 97)+`",`, size/100) + "1"} {
			before := liveBytes()
			root := readOne(fmt.Sprintf(format, filler))
			key, text := root.Kids[1].Key, root.Kids[1].Text
			if held := liveBytes() - before; held > size/8 {
				t.Errorf("two short strings from %s hold %d bytes", name, held)
			}
			testutil.Equal(t, key+" "+text, "short kept")
			runtime.KeepAlive(filler)
		}
	}
}

func TestYAMLFarOverTheLimitIsRefusedBeforeItIsBuilt(t *testing.T) {
	for _, line := range []string{"- a: 1\n", "- - - a\n", "- [a,b]\n", "- {a,b}\n", "- ? a\n", "---\n"} {
		text := bytes.Repeat([]byte(line), 30_000_000/len(line))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := doc.Read(text)
		runtime.ReadMemStats(&after)
		testutil.Fails(t, err, gcpcanon.ErrTooLarge)
		if used := int(after.TotalAlloc - before.TotalAlloc); used > 4*len(text) {
			t.Errorf("30 MB of %q took %d MB to refuse", line, used/1e6)
		}
	}
}

func TestValuesAreCountedAfterAliasesExpand(t *testing.T) {
	const side = 2100 // Its square is just over the limit on values, and the text stays under that on size.
	text := "a: &a\n"
	for i := range side {
		text += fmt.Sprintf("  k%d: 1\n", i)
	}
	text += "b:\n" + strings.Repeat("- *a\n", side)
	testutil.Fails(t, testutil.ErrorOf(doc.Read([]byte(text))), gcpcanon.ErrTooLarge)
}

// A few keys are compared in pairs, and many through a map.
func TestARepeatedKeyIsFoundAmongAnyNumber(t *testing.T) {
	for count := 1; count < 20; count++ {
		var members []string
		for i := range count {
			members = append(members, fmt.Sprintf(`"k%d": 1`, i))
		}
		for _, join := range []func([]string) string{
			func(members []string) string { return "{" + strings.Join(members, ",") + "}" },
			func(members []string) string { return strings.Join(members, "\n") },
		} {
			testutil.Equal(t, len(readOne(join(members)).Kids), count)
			for _, repeat := range members {
				testutil.Fails(t, testutil.ErrorOf(doc.Read([]byte(join(append(members, repeat))))), gcpcanon.ErrDuplicateKey)
			}
		}
	}
}

func TestMergeKeysPreferTheMappingThenTheEarlierSource(t *testing.T) {
	root := readOne("a: &a {x: a, y: a}\nb: &b {x: b, y: b, z: b}\nc: {<<: [*a, *b], x: c}")
	testutil.Equal[any](t, plain(root.Get("c")), map[string]any{"x": "c", "y": "a", "z": "b"})
}
