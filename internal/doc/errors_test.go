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
)

// message returns the text of an error, or "" for nil.
func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// A refusal is a text and the whole error that Read gives for it. The parsers' own
// words are pinned too, because some advice is chosen by them.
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
	const stray = "bad syntax: invalid character "
	checkRefusals(t, []refusal{
		{"only a brace", "{", "line 1: bad syntax: the JSON ends before it is complete"},
		{"only brackets", "[\n[ {", "line 2: [0][0]: bad syntax: the JSON ends before it is complete"},
		{"cut short", "{\"a\":[1,\n{\"b\":", "line 2: a[1].b: bad syntax: the JSON ends before it is complete"},
		{"a broken word", "{\"a\":1,\n\n\"b\":\n tru}\n\n", "line 4: b: " + stray + "'}' in literal true (expecting 'e')"},
		{"a last comma", "{\"a\":1,\n}", "line 1: " + stray + "',' at start of value; JSON allows no comma after the last entry"},
		{"a missing comma", "{\"a\":1\n\"b\":2}", "line 2: " + stray + `'"' after object value (expecting ',' or '}')`},
		{"a first comment", "\n// mine\n{}", "line 2: " + stray + "'/' at start of value; JSON has no comments"},
		{"a YAML comment", `{"a":1 # mine`, "line 1: " + stray + "'#' after object value (expecting ',' or '}'); JSON has no comments"},
		{"a no-break space", "{\n\u00a0\"a\":1}", "line 2: " + stray + `'\u00a0' at start of value` + noBreak},
		{"Latin-1 in a string", "{\"a\":\"\xe9\"}", "line 1: a: bad syntax: invalid UTF-8" + notUTF8},
		{"Latin-1 outside one", "{\xa0}", "line 1: " + stray + `'\xa0' at start of value` + notUTF8},
		{"a quotation mark of Windows", "{\x93}", "line 1: " + stray + `'\x93' at start of value` + notUTF8},
		{"UTF-16 with no mark", "{\x00}\x00", "line 1: " + stray + `'\x00' at start of value` + notUTF8},
		{"a terminal's colours", "{\x1b[1m}", "line 1: " + stray + `'\x1b' at start of value`},
		{"a repeated key", "[0,{\"a\":1,\n\"b\":1,\n\"a\":2}]", "line 3: [1].a: " + repeated},
		{"a repeated key with an escape", `{"a":{"b":[{"c":1,"\u0063":2}]}}`, "line 1: a.b[0].c: " + repeated},
		{"a key that is no name", `{"a.b":tru}`, `line 1: ["a.b"]: ` + stray + "'}' in literal true (expecting 'e')"},
		{"a repeated key that is no name", `{"a.b":1,"a.b":2}`, `line 1: ["a.b"]: ` + repeated},
		{"a second list", "{}\n\n [1]\n", `line 3: data after the document: remove everything from "[1]\n" on`},
		{"a long tail", "[]\n0123456789abcdefghijklm", `line 2: data after the document: remove everything from "0123456789abcdefghij" on`},
		{"a broken second line", "{}\n{\"a\":\n\n}", "line 4: a: bad syntax: missing value after object name"},
	})
}

func TestBrokenYAMLIsRefusedWithItsLineAndLikelyFix(t *testing.T) {
	const (
		noToken = "bad syntax: found character that cannot start any token while scanning for the next token"
		noValue = "bad syntax: mapping values are not allowed in this context"
		quotes  = "; put a value that starts with * or ! in quotes"
		tag     = " as a tag; remove it, or put the value in quotes"
	)
	checkRefusals(t, []refusal{
		{"no advice", "a: 1\nb: c: d\ne: '*'\n\tf: 1", "line 2: " + noValue},
		{"lines that end in CR", "a: 1\rb: 2\rc: *x", "line 3: bad syntax: unknown anchor 'x' referenced" + quotes},
		{"a tab", "a:\n\tb: 2\n", "line 2: " + noToken + "; indent with spaces, not tabs"},
		{"a tab after spaces", "a:\n  b:\n \tc: 2\n", "line 3: " + noToken + "; indent with spaces, not tabs"},
		{"a closing fence", "a: 1\n```\n", "line 2: " + noToken + "; remove the Markdown fence"},
		{"only the first advice", "a:\n\tb: *c", "line 2: " + noToken + "; indent with spaces, not tabs"},
		{"a fence", "```yaml\na: 1\n```\n", "line 1: " + noToken + "; remove the Markdown fence"},
		{"a star after a key", "a: *x", "line 1: bad syntax: unknown anchor 'x' referenced" + quotes},
		{"a star after a dash", "- *x", "line 1: bad syntax: unknown anchor 'x' referenced" + quotes},
		{"a star after a bracket", "a: [*x]", "line 1: bad syntax: unknown anchor 'x' referenced" + quotes},
		{"a star after a comma", "a: [b, *x]", "line 1: bad syntax: unknown anchor 'x' referenced" + quotes},
		{"a sign one line up", "a: 1\nb: x, !y\nc: d: e", "line 3: " + noValue + quotes},
		{"a sign two lines up", "a: x, !y\nb: 1\nc: d: e", "line 3: " + noValue},
		{"a sign one line down", "c: d: e\na: x, !y\n", "line 1: " + noValue},
		{"a sign below the first character", "@\na: x, !y\n", "line 1: " + noToken},
		{"a no-break space nearby", "a.b/c:\u00a0d\ne: 1", "line 2: " + noValue + noBreak},
		{"Latin-1", "a: \xff\n", "bad syntax: invalid leading UTF-8 octet (value: 255)" + notUTF8},
		{"UTF-16 with no mark", "a\x00:\x00", "bad syntax: control characters are not allowed (value: 0)" + notUTF8},
		{"a control character", "a: \x01", "bad syntax: control characters are not allowed (value: 1)"},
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
		{"a broken second document", "a: 1\n---\nb: c: d", "line 3: " + noValue},
		{"an alias inside its anchor", "a: &a [*a]", tooLarge},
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
		{"after another fault", "a: b: c\n\u00a0d: 1", "line 1: bad syntax: mapping values are not allowed in this context"},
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
