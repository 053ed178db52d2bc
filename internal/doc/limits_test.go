package doc_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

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

func TestTheDeepestDocumentIsReadAndNoDeeper(t *testing.T) {
	nest := func(opening, closing string, depth int) string {
		return strings.Repeat(opening, depth) + "1" + strings.Repeat(closing, depth)
	}
	for name, build := range map[string]func(depth int) string{
		"JSON lists":         func(depth int) string { return "[\n" + nest("[", "]", depth-1) + "\n]" },
		"JSON objects":       func(depth int) string { return "[\n" + nest(`{"a":`, "}", depth-1) + "\n]" },
		"JSON with siblings": func(depth int) string { return "[\n" + nest(`{"a":1,"b":1,"c":`, "}", depth-1) + "\n]" },
		"YAML flow":          func(depth int) string { return "\n" + nest("{a: ", "}", depth) },
		"YAML blocks":        func(depth int) string { return "\n" + nest("- ", "", depth) },
		// The scanner counts blocks and brackets apart, so only the tree shows these two.
		"YAML objects in a block": func(depth int) string { return "\na: " + nest("{a: ", "}", depth-1) },
		"YAML lists in a block":   func(depth int) string { return "\n- " + nest("[", "]", depth-1) },
		"YAML through an alias": func(depth int) string {
			return "\n{a: &a [[1]], b: " + strings.Replace(nest("[", "]", depth-3), "1", "*a", 1) + "}"
		},
	} {
		t.Run(name, func(t *testing.T) {
			testutil.Equal(t, testutil.ErrorOf(doc.Read([]byte(build(gcpcanon.MaxDocumentDepth)))), nil)
			got := message(testutil.ErrorOf(doc.Read([]byte(build(gcpcanon.MaxDocumentDepth + 1)))))
			if !strings.HasPrefix(got, "line 2: ") || !strings.HasSuffix(got, tooDeep) {
				t.Errorf("got the error %q", got)
			}
		})
	}
}

// Reading stops at the text after the first document, which keeps this test quick.
func TestTheLargestFileIsReadAndNoLarger(t *testing.T) {
	data := make([]byte, gcpcanon.MaxDocumentSize+1)
	copy(data, "{} x")
	testutil.Fails(t, testutil.ErrorOf(doc.Read(data[:gcpcanon.MaxDocumentSize])), gcpcanon.ErrTrailingData)
	testutil.Equal(t, message(testutil.ErrorOf(doc.Read(data))), tooLarge)
}

// The parser refuses the first character, which shows whether it was started.
func TestYAMLIsParsedOnlyIfItsEstimateIsWithinTheLimit(t *testing.T) {
	data := []byte("@" + strings.Repeat(",", gcpcanon.MaxDocumentValues+1))
	testutil.Fails(t, testutil.ErrorOf(doc.Read(data[:len(data)-1])), gcpcanon.ErrSyntax)
	testutil.Fails(t, testutil.ErrorOf(doc.Read(data)), gcpcanon.ErrTooLarge)
}

func TestPiecesRefuseAnEndlessDocumentOnItsFirstLine(t *testing.T) {
	for start, line := range map[string]int{"": 1, "{}\n{}\n": 3} {
		endless := io.MultiReader(strings.NewReader(start+`{"a":"`), &repeater{text: strings.Repeat("x", chunk)})
		var errs []error
		size, _ := cost(1, func() {
			for _, err := range doc.Pieces(io.LimitReader(endless, gcpcanon.MaxDocumentSize+chunk)) {
				errs = append(errs, err)
			}
		})
		testutil.Equal(t, size < 4*gcpcanon.MaxDocumentSize, true)
		testutil.Equal(t, message(errors.Join(errs...)), fmt.Sprintf("line %d: %s", line, tooLarge))
	}
}

func TestTheYAMLDocumentsOfAFileShareOneLimit(t *testing.T) {
	// Each document expands to a little over half of the limit.
	half := "---\n- &a " + strings.Repeat("x", 1<<14) + "\n" + strings.Repeat("- *a\n", gcpcanon.MaxDocumentSize>>15)
	testutil.Fails(t, testutil.ErrorOf(doc.Read([]byte(half+half))), gcpcanon.ErrTooLarge)
	testutil.Equal(t, testutil.ErrorOf(streamed(strings.NewReader(half+half))), nil)
}
