package celexpr_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	"github.com/gcpcanon/gcpcanon/internal/celexpr"
)

var same = [][2]string{
	{"a&&b", " b  &&\n\ta // why\n"}, {"a || (b || c)", "(c || a) || b"}, {"((a)) && (b || c)", "(c || b) && a"},
	{`x == 'a"b'`, `x == "a\"b"`}, {`x == r'\n'`, `x == """\\n"""`}, {`x == "\u00e9"`, `x == 'é'`}, {"x == 0x10", "x == 16"},
	{"f(a && b).g([c || d])", "f(b && a).g([d || c,])"},
}

var different = [][2]string{
	{"(-a).b", "-a.b"}, {"!(a == b)", "!a == b"}, {"a - (b - c)", "a - b - c"}, {"(a || b) && c", "a || b && c"},
	{"(a ? b : c) ? d : e", "a ? b : c ? d : e"}, {"a ? b : false", "a && b"}, {"a || !a", "true"}, {"a == a", "true"},
	{"a < b", "a <= b"}, {"a == b", "b == a"}, {"a + b", "b + a"}, {"[a, b]", "[b, a]"}, {"f(a, b)", "a.f(b)"}, {".a", "a"},
	{"1", "1u"}, {"1", "1.0"}, {"0.0", "-0.0"}, {"'1'", "b'1'"}, {"'1'", "1"}, {"'null'", "null"}, {`b'\xff'`, `b'\u00ff'`},
	{"'a b'", "'a  b'"}, {"'a'", "'A'"}, {"'// x'", "''"}, {`a == "b" && c`, `a == 'b" && c'`}, {"T{a: 1}", "{a: 1}"},
	{"x.hasOnly(a) || x.hasOnly(b)", "x.hasOnly(a + b)"}, {"a ==", "a == "}, {"a.`b`", "a.`b-c`"},
}

func TestKey(t *testing.T) {
	for _, pair := range same {
		if a, b := celexpr.Key(pair[0]), celexpr.Key(pair[1]); a != b {
			t.Errorf("%q and %q have the keys %q and %q", pair[0], pair[1], a, b)
		}
	}
	for _, pair := range different {
		if celexpr.Key(pair[0]) == celexpr.Key(pair[1]) {
			t.Errorf("%q and %q have one key", pair[0], pair[1])
		}
	}
}

// shape writes a tree out in full, with none of the printer's cleverness.
func shape(e ast.Expr) string {
	var parts []string
	operator := celexpr.Operator(e)
	if operator == operators.LogicalAnd || operator == operators.LogicalOr {
		for _, operand := range celexpr.Operands(e, operator) {
			parts = append(parts, shape(operand))
		}
		slices.Sort(parts)
		return operator + "(" + strings.Join(parts, ",") + ")"
	}
	for _, child := range ast.NavigateExpr(ast.NewAST(e, nil), e).Children() {
		parts = append(parts, shape(child))
	}
	var own any
	switch e.Kind() {
	case ast.LiteralKind:
		own = fmt.Sprintf("%T %#v", e.AsLiteral(), e.AsLiteral().Value())
	case ast.IdentKind:
		own = e.AsIdent()
	case ast.SelectKind:
		own = e.AsSelect().FieldName()
	case ast.CallKind:
		own = []any{e.AsCall().FunctionName(), e.AsCall().IsMemberFunction()}
	case ast.StructKind:
		own = e.AsStruct().TypeName()
	default:
	}
	return fmt.Sprintf("%d%q(%s)", e.Kind(), fmt.Sprint(own), strings.Join(parts, ","))
}

// FuzzKey holds that a key parses back to the tree it came from, so two trees
// never share one.
func FuzzKey(f *testing.F) {
	for _, pair := range slices.Concat(same, different) {
		f.Add(pair[0])
		f.Add(pair[1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		key := celexpr.Key(text)
		if again := celexpr.Key(key); again != key {
			t.Fatalf("the key of %q is %q, whose key is %q", text, key, again)
		}
		tree, err := celexpr.Parse(text)
		if err != nil || key == text {
			if key != text {
				t.Fatalf("%q is not CEL, but has the key %q", text, key)
			}
			return
		}
		if back, err := celexpr.Parse(key); err != nil || shape(back) != shape(tree) {
			t.Fatalf("%q has the key %q, which is another expression (%v)", text, key, err)
		}
	})
}
