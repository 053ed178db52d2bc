package doc_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

const (
	tooLarge = "document too large: the limit is 32 MiB and 4194304 values, after YAML aliases expand"
	tooDeep  = "document nested too deeply: the limit is 128 levels"
	empty    = "empty document: it holds no value; check that the command which wrote it succeeded"
	repeated = "repeated key: one value would hide the other; keep one"
	notUTF8  = "; the file is not UTF-8 text, so save it as UTF-8"
	noBreak  = "; replace each no-break space with a plain one"

	noComma    = "; JSON allows no comma after the last entry"
	noComments = "; JSON has no comments"
	noTabs     = "; indent with spaces, not tabs"
	noFence    = "; remove the Markdown fence"
	quotes     = "; put a value that starts with * or ! in quotes"
)

// message returns the text of an error, or "" for nil.
func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// A refusal is a text and the whole error that Read gives for it, in our own words.
type refusal struct{ name, text, want string }

func checkRefusals(t *testing.T, cases []refusal) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			file, err := doc.Read([]byte(c.text))
			testutil.Equal(t, message(err), c.want)
			testutil.Equal(t, file, doc.File{})
		})
	}
}

// A syntaxFault is a text that a parser refuses in its own words, which may change with its version.
// The hint is what we add to those, or "".
type syntaxFault struct {
	name, text string
	line       int
	path, hint string
}

func checkSyntaxFaults(t *testing.T, cases []syntaxFault) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			refused, ok := errors.AsType[*gcpcanon.ParseError](testutil.ErrorOf(doc.Read([]byte(c.text))))
			if !ok {
				t.Fatal("want a ParseError")
			}
			testutil.Fails(t, refused, gcpcanon.ErrSyntax)
			testutil.Equal(t, refused.Line, c.line)
			testutil.Equal(t, refused.Path, c.path)
			for _, hint := range []string{notUTF8, noBreak, noComma, noComments, noTabs, noFence, quotes} {
				if strings.Contains(refused.Detail, hint) != (hint == c.hint) {
					t.Errorf("want the hint %q alone, got %q", c.hint, refused.Detail)
				}
			}
		})
	}
}

func TestTextWithNoDocumentIsRefused(t *testing.T) {
	checkRefusals(t, []refusal{
		{"nothing", "", empty},
		{"blank lines", " \r\n\n", empty},
		{"null", "null", empty},
		{"a comment", "---\n# none\n", empty},
		{"gcloud's error", "ERROR: (gcloud.iam) denied \n", `line 1: saved API error: the call failed with "(gcloud.iam) denied"; fetch the document again`},
		{"an error of two lines", "ERROR: a\nb", `line 1: saved API error: the call failed with "a\nb"; fetch the document again`},
	})
}

func TestBrokenJSONIsRefusedWithItsLineAndLikelyFix(t *testing.T) {
	checkRefusals(t, []refusal{
		{"only a brace", "{", "line 1: bad syntax: the JSON ends before it is complete"},
		{"only brackets", "[\n[ {", "line 2: [0][0]: bad syntax: the JSON ends before it is complete"},
		{"cut short", "{\"a\":[1,\n{\"b\":", "line 2: a[1].b: bad syntax: the JSON ends before it is complete"},
		{"a repeated key", "[0,{\"a\":1,\n\"b\":1,\n\"a\":2}]", "line 3: [1].a: " + repeated},
		{"a repeated key with an escape", `{"a":{"b":[{"c":1,"\u0063":2}]}}`, "line 1: a.b[0].c: " + repeated},
		{"a repeated key that is no name", `{"a.b":1,"a.b":2}`, `line 1: ["a.b"]: ` + repeated},
		{"a second list", "{}\n\n [1]\n", `line 3: data after the document: remove everything from "[1]\n" on`},
		{"a long tail", "[]\n0123456789abcdefghijklm", `line 2: data after the document: remove everything from "0123456789abcdefghij" on`},
	})
	checkSyntaxFaults(t, []syntaxFault{
		{"a broken word", "{\"a\":1,\n\n\"b\":\n tru}\n\n", 4, "b", ""},
		{"a last comma", "{\"a\":1,\n}", 1, "", noComma},
		{"a missing comma", "{\"a\":1\n\"b\":2}", 2, "", ""},
		{"a first comment", "\n// mine\n{}", 2, "", noComments},
		{"a YAML comment", `{"a":1 # mine`, 1, "", noComments},
		{"a no-break space", "{\n\u00a0\"a\":1}", 2, "", noBreak},
		{"Latin-1 in a string", "{\"a\":\"\xe9\"}", 1, "a", notUTF8},
		{"Latin-1 outside one", "{\xa0}", 1, "", notUTF8},
		{"a quotation mark of Windows", "{\x93}", 1, "", notUTF8},
		{"UTF-16 with no mark", "{\x00}\x00", 1, "", notUTF8},
		{"a terminal's colours", "{\x1b[1m}", 1, "", ""},
		{"a key that is no name", `{"a.b":tru}`, 1, `["a.b"]`, ""},
		{"a broken second line", "{}\n{\"a\":\n\n}", 4, "a", ""},
	})
}

func TestBrokenYAMLIsRefusedWithItsLineAndLikelyFix(t *testing.T) {
	const tag = " as a tag; remove it, or put the value in quotes"
	checkRefusals(t, []refusal{
		{"a negation", "a:\n- 1\n- ! (b || c)", `line 3: a[1]: bad syntax: YAML reads "!"` + tag},
		{"a named tag", "a: !b c", `line 1: a: bad syntax: YAML reads "!b"` + tag},
		{"a key that is no name", "a.b: !c d", `line 1: ["a.b"]: bad syntax: YAML reads "!c"` + tag},
		{"a standard tag", "a: !!int 1", `line 1: a: bad syntax: YAML reads "!!int"` + tag},
		{"a list tagged as text", "a: !!str [b]", `line 1: a: bad syntax: YAML reads "!!str"` + tag},
		{"a tagged object", "a: !b {c: 1}", `line 1: a: bad syntax: YAML reads "!b"` + tag},
		{"an object tagged as text", "a: !!str {c: 1}", `line 1: a: bad syntax: YAML reads "!!str"` + tag},
		{"a tagged key", "a: 1\n!b c: 1", `line 2: bad syntax: YAML reads "!b"` + tag},
		{"a template", "a: 1\nb: {{ c }}", "line 2: b: bad syntax: a key must be text; is this an unfilled template?"},
		{"a repeated key", "a:\n  b: 1\n  b:\n    c: 1", "line 3: a.b: " + repeated},
		{"a repeated key beside a merge", "<<: {a: 1}\nb: 1\nb: 2", "line 3: b: " + repeated},
		{"two merges", "<<: {a: 1}\n<<: {a: 2}", "line 2: repeated key: << is given twice; list its sources, as in <<: [*a, *b]"},
		{"a merge of text", "a:\n  <<:\n  - {}\n  - b", "line 4: a: wrong type: << merges objects, not text"},
		{"an alias inside its anchor", "a: &a [*a]", tooLarge},
	})
	checkSyntaxFaults(t, []syntaxFault{
		{"no advice", "a: 1\nb: c: d\ne: '*'\n\tf: 1", 2, "", ""},
		{"lines that end in CR", "a: 1\rb: 2\rc: *x", 3, "", quotes},
		{"a tab", "a:\n\tb: 2\n", 2, "", noTabs},
		{"a tab after spaces", "a:\n  b:\n \tc: 2\n", 3, "", noTabs},
		{"a closing fence", "a: 1\n```\n", 2, "", noFence},
		{"only the first advice", "a:\n\tb: *c", 2, "", noTabs},
		{"a fence", "```yaml\na: 1\n```\n", 1, "", noFence},
		{"a star after a key", "a: *x", 1, "", quotes},
		{"a star after a dash", "- *x", 1, "", quotes},
		{"a star after a bracket", "a: [*x]", 1, "", quotes},
		{"a star after a comma", "a: [b, *x]", 1, "", quotes},
		{"a sign one line up", "a: 1\nb: x, !y\nc: d: e", 3, "", quotes},
		{"a sign two lines up", "a: x, !y\nb: 1\nc: d: e", 3, "", ""},
		{"a sign one line down", "c: d: e\na: x, !y\n", 1, "", ""},
		{"a sign below the first character", "@\na: x, !y\n", 1, "", ""},
		{"a no-break space nearby", "a.b/c:\u00a0d\ne: 1", 2, "", noBreak},
		{"Latin-1", "a: \xff\n", 0, "", notUTF8},
		{"UTF-16 with no mark", "a\x00:\x00", 0, "", notUTF8},
		{"a control character", "a: \x01", 0, "", ""},
		{"a broken second document", "a: 1\n---\nb: c: d", 3, "", ""},
	})
}

// The parser stumbles over some of these lines only much later, and over the last not at all.
func TestANoBreakSpaceInTheLayoutOfYAMLIsBlamedOnItsOwnLine(t *testing.T) {
	const want = "bad syntax: YAML reads a no-break space as text" + noBreak
	lines := []string{"a:", "  - b: 1", "    c:", "      - d", "      - e", "    f:", "      g: 1", "  - h: 1", "    i: 1"}
	for i, line := range lines {
		if i == 0 {
			continue
		}
		typed := strings.Join(lines[:i], "\n") + "\n\u00a0" + line[1:] + "\n" + strings.Join(lines[i+1:], "\n")
		refused, ok := errors.AsType[*gcpcanon.ParseError](testutil.ErrorOf(doc.Read([]byte(typed))))
		if !ok || refused.Line != i+1 || !strings.HasSuffix(refused.Error(), want) {
			t.Errorf("for line %d the error is %v", i+1, refused)
		}
	}
	checkRefusals(t, []refusal{
		{"on the first line", "\u00a0a\nb: 1", "line 1: " + want},
		{"after a key", "a: 1\nb:\u00a0c\n\n\nd: 1", "line 2: " + want},
		{"after a dash", "a:\n-\u00a0b: 1", "line 2: " + want},
		{"after a dash, with no key", "a:\n  - b\n-\u00a0c\n\n\nd: 1", "line 3: " + want},
	})
	checkSyntaxFaults(t, []syntaxFault{
		{"after another fault", "a: b: c\n\u00a0d: 1", 1, "", ""},
	})
	meant := readOne("'\u00a0a': \u00a0b\nc\u00a0d: |\n  \u00a0e")
	testutil.Equal(t, string(meant.JSON()), "{\"\u00a0a\":\"\u00a0b\",\"c\u00a0d\":\"\u00a0e\"}")
	testutil.Equal(t, readOne("--\u00a0a: 1").Kids[0].Key, "--\u00a0a")
}

func TestAPathIsBuiltFromTheInsideOut(t *testing.T) {
	fault := func() error { return doc.Errorf(&doc.Node{Line: 7}, gcpcanon.ErrWrongType, "want %d", 1) }
	name := strings.Repeat("n", 99)
	for want, err := range map[string]error{
		"a.b":                                 doc.Within("a", doc.Within("b", fault())),
		`a[2][1].b["c.d"]`:                    doc.Within("a", doc.WithinEntry(2, doc.WithinEntry(1, doc.Within("b", doc.Within("c.d", fault()))))),
		name + "a." + name:                    doc.Within(name+"a", doc.Within(name, fault())),
		name + "a." + name + "…":              doc.Within(name+"a", doc.Within(name+"z", fault())),
		`["a` + strings.Repeat("é", 98) + "…": doc.Within("a"+strings.Repeat("é", 100), fault()),
	} {
		testutil.Equal(t, message(err), "line 7: "+want+": wrong type: want 1")
	}
	other := errors.New("the disk failed")
	testutil.Fails(t, doc.Within("a", doc.WithinEntry(0, other)), other)
	testutil.Equal(t, doc.Within("a", nil), nil)
}
