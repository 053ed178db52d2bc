// Package condition decides whether some request satisfies one set of IAM
// conditions and not another.
//
// A condition is true, false or an error, and an attribute can be missing.
// Each attribute gets a few values that stand for all of them, which makes the
// question a finite search.
package condition

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/gcpcanon/gcpcanon/internal/celexpr"
)

// A logic is a condition as && , || and ! over tests. An empty && is true.
type logic struct {
	operator string // "" for a test
	operands []*logic
	test     *test
}

// A test is a question about one variable. It is an error if that is missing.
type test struct {
	variable  variable
	holds     func(value) bool
	constants []value // where the answer can change
	affix     string  // "startsWith" or "endsWith" if the constant is one
}

// size is the price of handling the test's text once, in steps of the budget.
func (t *test) size() int {
	const bytesPerStep = 16
	size := len(t.variable.attribute) + len(t.variable.entry)
	for _, c := range t.constants {
		size += bytesPerStep + len(c.text)
	}
	return size / bytesPerStep
}

type sort uint8

const (
	textSort sort = iota
	intSort
	timeSort
	levelSort // whether the request has one access level
	tagSort   // the value of one tag
	truthSort // the result of an expression that is not understood
)

// A variable is an attribute of the request, or one entry of it.
type variable struct {
	sort      sort
	attribute string
	entry     string
	// opaque marks one that is computed from the request. It may take any value
	// in a proof, but no witness may depend on it.
	opaque bool
}

type value struct {
	missing bool
	text    string
	number  int64 // also seconds of an instant, and 1 for true
	nanos   int
}

func (v value) compare(other value) int {
	return cmp.Or(strings.Compare(v.text, other.text), cmp.Compare(v.number, other.number), cmp.Compare(v.nanos, other.nanos))
}

func instantValue(t time.Time) value { return value{number: t.Unix(), nanos: t.Nanosecond()} }

var attributes = map[string]sort{
	"resource.name": textSort, "resource.type": textSort, "resource.service": textSort,
	"request.host": textSort, "request.path": textSort, "destination.ip": textSort,
	"destination.port": intSort, "request.time": timeSort,
}

const (
	accessLevels = "request.auth.access_levels"
	tags         = "resource.tags"
	tagIDs       = "resource.tagIds"
)

var timeGetters = []string{"getFullYear", "getMonth", "getDate", "getDayOfMonth", "getDayOfYear", "getDayOfWeek",
	"getHours", "getMinutes", "getSeconds", "getMilliseconds"}

func opaque(name string) *logic {
	return &logic{test: &test{variable: variable{sort: truthSort, attribute: name, opaque: true}, holds: isTrue}}
}

func isTrue(v value) bool { return v.number == 1 }

func translate(e ast.Expr) *logic {
	switch operator := celexpr.Operator(e); operator {
	case operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot:
		node := &logic{operator: operator}
		for _, operand := range e.AsCall().Args() {
			node.operands = append(node.operands, translate(operand))
		}
		return node
	}
	if truth, isBool := literal[types.Bool](e); isBool && bool(truth) {
		return &logic{operator: operators.LogicalAnd}
	} else if isBool {
		return &logic{operator: operators.LogicalOr}
	}
	if e.Kind() == ast.CallKind {
		if t := testOf(e.AsCall()); t != nil {
			return &logic{test: t}
		}
	}
	return opaque(celexpr.Print(e))
}

func literal[T types.Bool | types.String | types.Int](e ast.Expr) (value T, ok bool) {
	if e.Kind() == ast.LiteralKind {
		value, ok = any(e.AsLiteral()).(T)
	}
	return value, ok
}

// testOf returns nil for a call that is not understood.
func testOf(call ast.CallExpr) *test {
	args := call.Args()
	if call.IsMemberFunction() {
		return methodTest(celexpr.Print(call.Target()), call.FunctionName(), args)
	}
	if call.FunctionName() == operators.In {
		return membership(args[0], args[1])
	}
	accepts, isComparison := map[string][]int{
		operators.Equals: {0}, operators.NotEquals: {-1, 1},
		operators.Less: {-1}, operators.LessEquals: {-1, 0},
		operators.Greater: {1}, operators.GreaterEquals: {0, 1},
	}[call.FunctionName()]
	if !isComparison {
		return nil
	}
	isOrdering := call.FunctionName() != operators.Equals && call.FunctionName() != operators.NotEquals
	for side, sign := range []int{1, -1} {
		v, isVariable := variableOf(args[side])
		if !isVariable || isOrdering && v.sort == textSort {
			continue
		}
		if constant, ok := constantOf(v.sort, args[1-side]); ok {
			return &test{variable: v, constants: []value{constant},
				holds: func(x value) bool { return slices.Contains(accepts, sign*x.compare(constant)) }}
		}
	}
	return nil
}

func variableOf(e ast.Expr) (variable, bool) {
	name := celexpr.Print(e)
	if s, known := attributes[name]; known {
		return variable{sort: s, attribute: name}, true
	}
	isGetter := e.Kind() == ast.CallKind && e.AsCall().IsMemberFunction() && slices.Contains(timeGetters, e.AsCall().FunctionName())
	return variable{sort: intSort, attribute: name, opaque: true}, isGetter
}

func constantOf(s sort, e ast.Expr) (value, bool) {
	switch s {
	case textSort:
		text, ok := literal[types.String](e)
		return value{text: string(text)}, ok
	case intSort:
		number, ok := literal[types.Int](e)
		return value{number: int64(number)}, ok
	default:
		instant, ok := instantOf(e)
		return instantValue(instant), ok && isInRange(instant)
	}
}

func membership(item, list ast.Expr) *test {
	if level, ok := literal[types.String](item); ok && celexpr.Print(list) == accessLevels {
		return &test{variable: variable{sort: levelSort, attribute: accessLevels, entry: string(level)}, holds: isTrue}
	}
	v, isVariable := variableOf(item)
	// Against an empty list, evaluators differ on whether an error spreads.
	if !isVariable || list.Kind() != ast.ListKind || list.AsList().Size() == 0 {
		return nil
	}
	t, listed := &test{variable: v}, map[value]bool{}
	for _, element := range list.AsList().Elements() {
		constant, ok := constantOf(v.sort, element)
		if !ok {
			return nil
		}
		t.constants, listed[constant] = append(t.constants, constant), true
	}
	t.holds = func(x value) bool { return listed[x] }
	return t
}

func methodTest(receiver, method string, args []ast.Expr) *test {
	var texts []string
	for _, arg := range args {
		text, ok := literal[types.String](arg)
		if !ok {
			return nil
		}
		texts = append(texts, string(text))
	}
	if s, known := attributes[receiver]; known && s == textSort && len(texts) == 1 {
		has, ok := map[string]func(s, affix string) bool{"startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix}[method]
		if !ok {
			return nil
		}
		return &test{variable: variable{attribute: receiver}, affix: method, constants: []value{{text: texts[0]}},
			holds: func(x value) bool { return has(x.text, texts[0]) }}
	}
	attribute := tags
	if name, byID := strings.CutSuffix(method, "Id"); byID {
		attribute, method = tagIDs, name
	}
	switch {
	case receiver != "resource":
		return nil
	case method == "hasTagKey" && len(texts) == 1:
		return &test{variable: variable{sort: tagSort, attribute: attribute, entry: texts[0]}, holds: isTrue}
	case method == "matchTag" && len(texts) == 2:
		tagged := value{text: texts[1], number: 1}
		return &test{variable: variable{sort: tagSort, attribute: attribute, entry: texts[0]}, constants: []value{tagged},
			holds: func(x value) bool { return x == tagged }}
	}
	return nil
}

// rfc3339 is stricter than time.Parse, which takes spellings that CEL does not.
var rfc3339 = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`)

func isInRange(t time.Time) bool { return t.UTC().Year() >= 1 && t.UTC().Year() <= 9999 }

// instantOf evaluates timestamp, date, and either plus or minus durations.
func instantOf(e ast.Expr) (time.Time, bool) {
	if text, ok := stringArgument(e, "timestamp"); ok {
		instant, err := time.Parse(time.RFC3339Nano, text)
		return instant, err == nil && rfc3339.MatchString(text)
	}
	if text, ok := stringArgument(e, "date"); ok {
		instant, err := time.Parse(time.DateOnly, text)
		return instant, err == nil
	}
	operator := celexpr.Operator(e)
	if operator != operators.Add && operator != operators.Subtract {
		return time.Time{}, false
	}
	base, offset := e.AsCall().Args()[0], e.AsCall().Args()[1]
	if operator == operators.Add && celexpr.Operator(base) == "duration" {
		base, offset = offset, base
	}
	text, _ := stringArgument(offset, "duration")
	duration, err := time.ParseDuration(text)
	if err != nil || duration == -duration && duration != 0 {
		return time.Time{}, false
	}
	if operator == operators.Subtract {
		duration = -duration
	}
	instant, ok := instantOf(base)
	return instant.Add(duration), ok && isInRange(instant)
}

func stringArgument(e ast.Expr, function string) (string, bool) {
	if celexpr.Operator(e) != function || len(e.AsCall().Args()) != 1 {
		return "", false
	}
	text, ok := literal[types.String](e.AsCall().Args()[0])
	return string(text), ok
}
