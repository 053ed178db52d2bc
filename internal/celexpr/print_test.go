package celexpr_test

import (
	"fmt"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/celexpr"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func printed(text string) string { return celexpr.Print(testutil.Must(celexpr.Parse(text))) }

// The spelling is part of canonical bytes, so it must never change.
func TestPrintHasOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"c&&(b&&a)&&b":                "a && b && b && c",
		"f(z, c||(b&&a), y)":          "f(z, (a && b) || c, y)",
		"c&&(b||a)":                   "(a || b) && c",
		"(b==c)&&(a<d)":               "a < d && b == c",
		"(b||a)?(d||c):(e?f:g)":       "a || b ? c || d : e ? f : g",
		"(a?b:c)?(d?e:f):g":           "(a ? b : c) ? (d ? e : f) : g",
		"!(a.b)":                      "!a.b",
		"!(-a)":                       "!(-a)",
		"-(a*b)":                      "-(a * b)",
		"(-a)*(!b)":                   "-a * !b",
		"(-a).b":                      "(-a).b",
		"(a+b).f( c,d )":              "(a + b).f(c, d)",
		"(!a)[(b?c:d)]":               "(!a)[b ? c : d]",
		"(!a).f()":                    "(!a).f()",
		"(a[b]).c":                    "a[b].c",
		"[1 .f(), 1u .f(), 1.5.f()]":  "[(1).f(), (1u).f(), (1.5).f()]",
		"(2)*(3)":                     "2 * 3",
		"[('a').f(), (true).f(), []]": `["a".f(), true.f(), []]`,
		"{(b||a):(c?d:e),(f?g:h):{}}": "{a || b: c ? d : e, (f ? g : h): {}}",
		"p.T{b:(c?d:e),a:1,}":         "p.T{b: c ? d : e, a: 1}",
		"[0x1F,-12,0x1FU,false,null]": "[31, -12, 31u, false, null]",
		"[1e0,1e30,.123456789012]":    "[1.0, 1e+30, 0.123456789012]",
		"e.f+2e0":                     "e.f + 2.0",
		"b||B||a||A":                  "A || B || a || b",
		"{c:1,b:2,a:3,a:3}":           "{c: 1, b: 2, a: 3, a: 3}",
		".p.T{c:1,b:2,a:3}":           ".p.T{c: 1, b: 2, a: 3}",
		"f(c,b,a,a)==[c,b,a,a]":       "f(c, b, a, a) == [c, b, a, a]",
		"(1)[a]":                      "(1)[a]",
		"f((a?b:c), [(d?e:g)])":       "f(a ? b : c, [d ? e : g])",
		"(a||b)?(c&&d):(e&&f)":        "a || b ? c && d : e && f",
		"[0x7fffffffffffffff,-0x8000000000000000,0xffffffffffffffffu]": "[9223372036854775807, -9223372036854775808, 18446744073709551615u]",
		`'"\\\'\n\x1f ~\x7f\u0080é'`:                                   `"\"\\'\x0a\x1f ~\x7f` + "\u0080é\"",
		`b'"\x1f ~\x7f\x80é'`:                                          `b"\"\x1f ~\x7f\x80\xc3\xa9"`,
	} {
		testutil.Equal(t, printed(text), want)
	}
}

func TestPrintKeepsOnlyTheParenthesesThatOperatorsNeed(t *testing.T) {
	binds := map[string]int{"==": 1, "!=": 1, "<": 1, "<=": 1, ">": 1, ">=": 1, "in": 1, "+": 2, "-": 2, "*": 3, "/": 3, "%": 3}
	for outer := range binds {
		for inner := range binds {
			bare := "a " + inner + " b"
			grouped := "(" + bare + ")"
			left, right := grouped, grouped
			if binds[inner] >= binds[outer] {
				left = bare
			}
			if binds[inner] > binds[outer] {
				right = bare
			}
			testutil.Equal(t, printed(grouped+outer+grouped), left+" "+outer+" "+right)
		}
		testutil.Equal(t, printed("(a && b)"+outer+"(c || d)"), "(a && b) "+outer+" (c || d)")
	}
}

func TestEachByteOfALiteralHasOneSpelling(t *testing.T) {
	for c := range rune(256) {
		escape, want := fmt.Sprintf(`\x%02x`, c), string(c)
		switch {
		case c < ' ' || c == 0x7f:
			want = escape
		case c == '"' || c == '\\':
			want = `\` + want
		}
		testutil.Equal(t, printed("'"+escape+"'"), `"`+want+`"`)
		if c > 0x7f {
			want = escape
		}
		testutil.Equal(t, printed("b'"+escape+"'"), `b"`+want+`"`)
	}
}
