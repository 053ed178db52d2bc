package celexpr_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	"github.com/gcpcanon/gcpcanon/internal/celexpr"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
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
	{"x.hasOnly(a) || x.hasOnly(b)", "x.hasOnly(a + b)"}, {"a ==", "a == "}, {"a ==", " a =="}, {"a.b", "a.B"}, {"a.`b`", "a.`b-c`"},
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

func TestKeyUnderLeavesTheTextIfAsked(t *testing.T) {
	testutil.Equal(t, celexpr.KeyUnder("b&&a", &option.Settings{}), "a && b")
	testutil.Equal(t, celexpr.KeyUnder("b&&a", &option.Settings{KeepExpressions: true}), "b&&a")
}

// Text that does not parse is compared exactly, so these limits shape canonical bytes.
func TestParseTakesTextUpToItsLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + "a" + strings.Repeat("]", depth) }
	for _, c := range []struct{ name, text, want string }{
		{"the longest", "a" + strings.Repeat(" ", 99_999), "<nil>"},
		{"too long", "a" + strings.Repeat(" ", 100_000), "it is longer than 100000 bytes"},
		{"too long in bytes", "'" + strings.Repeat("é", 50_000) + "'", "it is longer than 100000 bytes"},
		{"the deepest", nested(249), "<nil>"},
		{"too deep", nested(250), "at 1:1: expression recursion limit exceeded: 250"},
		{"a fault at the start", ")", "at 1:1: Syntax error: "},
		{"the first of two faults", "a &&\n  ) &&\n)", "at 2:3: Syntax error: "},
		{"two expressions", "a b", "at 1:3: Syntax error: unexpected token after expression"},
		{"an optional field", "a.?b", "at 1:2: unsupported syntax"},
		{"an escaped name", "a.`b`", "at 1:3: "},
	} {
		if got := fmt.Sprint(testutil.ErrorOf(celexpr.Parse(c.text))); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want it to start with %q", c.name, got, c.want)
		}
	}
	_, err := celexpr.Parse("a.f(b " + strings.Repeat("b", 300))
	testutil.Equal(t, len(err.Error()), len("at 1:7: ")+200)
}

func TestAChainIsOneCall(t *testing.T) {
	testutil.Equal(t, len(testutil.Must(celexpr.Parse("a && b && c")).AsCall().Args()), 3)
}

func TestWhatATreeHoldsAtItsTop(t *testing.T) {
	type top struct {
		Operator, Name, Text string
		IsText               bool
		LogicOperators       int
	}
	for text, want := range map[string]top{
		"a":                       {Name: "a"},
		"a.b.c":                   {Name: "a.b.c"},
		".a.b":                    {Name: ".a.b"},
		"f(a).b":                  {},
		"f(a)":                    {Operator: "f"},
		"has(a.b)":                {Operator: "has"},
		"a.f(b || c)":             {LogicOperators: 1},
		"'a'":                     {Text: "a", IsText: true},
		"''":                      {IsText: true},
		"b'a'":                    {},
		"a + b == '&&'":           {Operator: operators.Equals},
		"a && b && !(c || d)":     {Operator: operators.LogicalAnd, LogicOperators: 3},
		"a || [b && c] || d || e": {Operator: operators.LogicalOr, LogicOperators: 4},
	} {
		e := testutil.Must(celexpr.Parse(text))
		literal, isText := celexpr.Text(e)
		testutil.Equal(t, top{celexpr.Operator(e), celexpr.Name(e), literal, isText, celexpr.LogicOperators(e)}, want)
	}
}

// shape writes a tree out in full, with none of the printer's cleverness.
func shape(e ast.Expr) string {
	var parts []string
	operator := celexpr.Operator(e)
	if operator == operators.LogicalAnd || operator == operators.LogicalOr {
		parts = operandShapes(e, operator)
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

// operandShapes returns the shape of each operand of a chain, however it is grouped.
func operandShapes(e ast.Expr, operator string) (shapes []string) {
	if celexpr.Operator(e) != operator {
		return []string{shape(e)}
	}
	for _, operand := range e.AsCall().Args() {
		shapes = append(shapes, operandShapes(operand, operator)...)
	}
	return shapes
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
