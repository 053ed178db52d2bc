package celexpr

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// Print returns CEL that parses back to e, but for the order and grouping of
// the operands of && and ||. The parser's own Unparse cannot serve as a
// comparison key, because it prints both (-a).b and -(a.b) as -a.b.
func Print(e ast.Expr) string {
	return string(appendExpr(make([]byte, 0, 256), e, conditional))
}

// A precedence says how tightly an expression binds.
type precedence int

const (
	conditional precedence = iota
	or
	and
	relation
	sum
	product
	unary // also numbers, which need parentheses before a dot
	member
)

func syntaxOf(operator string) (symbol string, binds precedence) {
	switch operator {
	case operators.Conditional:
		return "?", conditional
	case operators.LogicalOr:
		return "||", or
	case operators.LogicalAnd:
		return "&&", and
	case operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		return operator[1 : len(operator)-1], relation
	case operators.In:
		return "in", relation
	case operators.Add, operators.Subtract:
		return operator[1:2], sum
	case operators.Multiply, operators.Divide, operators.Modulo:
		return operator[1:2], product
	case operators.LogicalNot, operators.Negate:
		return operator[:1], unary
	}
	return "", member
}

func isNumber(e ast.Expr) bool {
	if e.Kind() != ast.LiteralKind {
		return false
	}
	switch e.AsLiteral().(type) {
	case types.Int, types.Uint, types.Double:
		return true
	}
	return false
}

// appendExpr prints e, in parentheses if it binds less tightly than needed.
func appendExpr(out []byte, e ast.Expr, needed precedence) []byte {
	operator := Operator(e)
	symbol, binds := syntaxOf(operator)
	if isNumber(e) {
		binds = unary
	}
	if binds < needed {
		return append(appendExpr(append(out, '('), e, conditional), ')')
	}
	if symbol == "" {
		return appendMember(out, e)
	}
	args := e.AsCall().Args()
	switch binds {
	case conditional:
		out = append(appendExpr(out, args[0], or), " ? "...)
		out = append(appendExpr(out, args[1], or), " : "...)
		return appendExpr(out, args[2], conditional)
	case or, and:
		return appendSorted(out, e, operator)
	case unary:
		return appendExpr(append(out, symbol...), args[0], member)
	default:
		out = append(append(append(appendExpr(out, args[0], binds), ' '), symbol...), ' ')
		return appendExpr(out, args[1], binds+1)
	}
}

// appendSorted prints a chain of && or of ||. It sorts the operands, which is
// sound because in CEL their order and grouping never change the result, even
// when one of them is an error.
func appendSorted(out []byte, chain ast.Expr, operator string) []byte {
	symbol, _ := syntaxOf(operator)
	// Print the operands at the end of out, sort them, and copy them back.
	printed, start := make([][]byte, 0, 8), len(out)
	for _, operand := range appendOperands(make([]ast.Expr, 0, 8), chain, operator) {
		from := len(out)
		out = appendExpr(out, operand, relation)
		printed = append(printed, out[from:])
	}
	slices.SortFunc(printed, bytes.Compare)
	sorted := len(out)
	for i, operand := range printed {
		if i > 0 {
			out = append(append(append(out, ' '), symbol...), ' ')
		}
		out = append(out, operand...)
	}
	return append(out[:start], out[sorted:]...)
}

// appendOperands appends the operands of a chain of one operator, however grouped.
func appendOperands(operands []ast.Expr, e ast.Expr, operator string) []ast.Expr {
	if Operator(e) != operator {
		return append(operands, e)
	}
	for _, arg := range e.AsCall().Args() {
		operands = appendOperands(operands, arg, operator)
	}
	return operands
}

func appendMember(out []byte, e ast.Expr) []byte {
	switch e.Kind() {
	case ast.IdentKind:
		return append(out, e.AsIdent()...)
	case ast.SelectKind:
		return append(append(appendExpr(out, e.AsSelect().Operand(), member), '.'), e.AsSelect().FieldName()...)
	case ast.CallKind:
		call := e.AsCall()
		if Operator(e) == operators.Index {
			return appendList(appendExpr(out, call.Args()[0], member), "[]", call.Args()[1:])
		}
		if call.IsMemberFunction() {
			out = append(appendExpr(out, call.Target(), member), '.')
		}
		return appendList(append(out, call.FunctionName()...), "()", call.Args())
	case ast.ListKind:
		return appendList(out, "[]", e.AsList().Elements())
	case ast.MapKind:
		return appendEntries(out, e.AsMap().Entries())
	case ast.StructKind:
		return appendEntries(append(out, e.AsStruct().TypeName()...), e.AsStruct().Fields())
	default: // a literal: without macros the parser makes nothing else
		return appendLiteral(out, e.AsLiteral())
	}
}

func appendList(out []byte, brackets string, items []ast.Expr) []byte {
	out = append(out, brackets[0])
	for i, item := range items {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = appendExpr(out, item, conditional)
	}
	return append(out, brackets[1])
}

func appendEntries(out []byte, entries []ast.EntryExpr) []byte {
	out = append(out, '{')
	for i, entry := range entries {
		if i > 0 {
			out = append(out, ", "...)
		}
		if entry.Kind() == ast.MapEntryKind {
			out = append(appendExpr(out, entry.AsMapEntry().Key(), or), ": "...)
			out = appendExpr(out, entry.AsMapEntry().Value(), conditional)
		} else {
			out = append(append(out, entry.AsStructField().Name()...), ": "...)
			out = appendExpr(out, entry.AsStructField().Value(), conditional)
		}
	}
	return append(out, '}')
}

func appendLiteral(out []byte, literal ref.Val) []byte {
	switch value := literal.(type) {
	case types.String:
		return appendQuoted(out, string(value), false)
	case types.Bytes:
		return appendQuoted(append(out, 'b'), string(value), true)
	case types.Bool:
		return strconv.AppendBool(out, bool(value))
	case types.Int:
		return strconv.AppendInt(out, int64(value), 10)
	case types.Uint:
		return append(strconv.AppendUint(out, uint64(value), 10), 'u')
	case types.Double:
		start := len(out)
		out = strconv.AppendFloat(out, float64(value), 'g', -1, 64)
		if !bytes.ContainsAny(out[start:], ".e") {
			out = append(out, ".0"...)
		}
		return out
	default:
		return append(out, "null"...)
	}
}

// appendQuoted appends text as a CEL string. It does not use strconv.Quote,
// whose escapes depend on Go's version of Unicode, because canonical bytes must
// never change.
func appendQuoted(out []byte, s string, isBytes bool) []byte {
	out = append(out, '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ' || c == 0x7f || isBytes && c > 0x7f:
			out = fmt.Appendf(out, `\x%02x`, c)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
