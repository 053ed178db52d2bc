// Package condition answers questions about IAM conditions: whether any request
// meets a combination of them, which requests do, and whether a given one does.
//
// A condition is true, false or an error, and any attribute can be missing. A
// [Formula] is a plain yes-or-no statement about conditions, such as "this one
// is true and that one is false". The work has three steps:
//
//  1. The CEL of each condition becomes tests on variables (translate.go). What
//     is not understood becomes an opaque variable, which equals only itself.
//  2. Each variable gets a few values that stand for all that it can have
//     (domain.go), which makes the question a finite search (search.go). The
//     search may allow more than real requests can do, and never less, so finding
//     nothing is a proof.
//  3. What the search finds is built into a real request (example.go). That is
//     reported only if evaluating the conditions on it (evaluate.go) agrees.
package condition

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"cel.dev/cel-go/common/ast"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/celexpr"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// A Formula is a statement that a request either meets or does not. A Prover
// makes one Formula for each distinct statement, so formulas compare as pointers
// however long their text is. Use a Formula only with the Prover that made it.
type Formula struct {
	formulaKey
	number int
	parts  []*Formula
	parsed *logic  // Most conditions are never parsed, because they did not change.
	digest *digest // It is made on first use.
}

type formulaKey struct {
	kind formulaKind
	// text is the expression, the phrase for an unknown fact, or the numbers of
	// the parts.
	text string
	// identity tells apart unknown facts that have the same phrase.
	identity string
	code     gcpcanon.DoubtCode
}

type formulaKind uint8

const (
	isTrue formulaKind = iota
	isFalse
	unknownFact
	allOf
	anyOf
	negation
)

// A Prover makes formulas and answers questions about them. It remembers its
// answers, and is not safe for concurrent use.
type Prover struct {
	budget   *proof.Budget
	formulas map[formulaKey]*Formula
	answers  map[[2]*Formula]Answer
	memory   *Memory // It may be nil.
	// always and never are the "all of" and the "any of" that have no parts. Most grants have no
	// condition, and a prover that meets no other formula fills no map.
	always, never Formula
}

// NewProver returns a prover that works within the budget. It begins a new
// question of the budget for each question that it is asked.
func NewProver(budget *proof.Budget) *Prover {
	p := &Prover{budget: budget}
	p.always.kind, p.never.kind = allOf, anyOf
	return p
}

// True states that a CEL expression evaluates to true, which is when a binding
// grants. The empty expression stands for no condition, and is always true.
func (p *Prover) True(expression string) *Formula {
	if expression == "" {
		return p.All()
	}
	return p.intern(formulaKey{kind: isTrue, text: expression}, nil)
}

// TrueParsed is [Prover.True] for a caller that has the expression's tree, which spares parsing it again.
func (p *Prover) TrueParsed(expression string, tree ast.Expr) *Formula {
	f := p.intern(formulaKey{kind: isTrue, text: expression}, nil)
	if f.parsed == nil {
		f.parsed = translate(tree)
	}
	return f
}

// False states that a CEL expression evaluates to false. It is not the opposite
// of True, since an error is neither. A deny rule also applies on an error, so it
// applies when Not(False(expression)). The empty expression is never false.
func (p *Prover) False(expression string) *Formula {
	if expression == "" {
		return p.Any()
	}
	return p.intern(formulaKey{kind: isFalse, text: expression}, nil)
}

// Unknown states a fact that cannot be evaluated. The phrase must read well after
// "it depends on". Facts with the same phrase and identity are the same fact.
func (p *Prover) Unknown(code gcpcanon.DoubtCode, phrase, identity string) *Formula {
	return p.intern(formulaKey{kind: unknownFact, text: phrase, identity: identity, code: code}, nil)
}

// MayTestTags reports whether an expression may depend on the tags of a resource. CEL has no
// way to call a function but by its name, so the expression need not be parsed.
func MayTestTags(expression string) bool {
	return strings.Contains(expression, "matchTag") || strings.Contains(expression, "hasTagKey")
}

// MayTestTime reports whether an expression may depend on the time of a request. CEL has no way
// to select a field but by its name, so the expression need not be parsed.
func MayTestTime(expression string) bool { return strings.Contains(expression, "time") }

// Since states that the request is made at the given time or later. A condition
// has expired if All(True(expression), Since(now)) is never met.
func (p *Prover) Since(t time.Time) *Formula {
	return p.True(Time + ` >= timestamp("` + t.UTC().Format(time.RFC3339Nano) + `")`)
}

// All states that every part is met. With no parts it is always met.
func (p *Prover) All(parts ...*Formula) *Formula { return p.join(allOf, anyOf, parts) }

// Any states that some part is met. With no parts it is never met.
func (p *Prover) Any(parts ...*Formula) *Formula { return p.join(anyOf, allOf, parts) }

// Not states that f is not met.
func (p *Prover) Not(f *Formula) *Formula {
	switch {
	case f.kind == negation:
		return f.parts[0]
	case f.isEmpty(allOf):
		return p.Any()
	case f.isEmpty(anyOf):
		return p.All()
	}
	return p.compound(negation, []*Formula{f})
}

// join drops the parts that make no difference, and puts the rest in one order.
func (p *Prover) join(kind, opposite formulaKind, parts []*Formula) *Formula {
	const usualParts = 4 // So many stay on the stack.
	kept := slices.Grow(make([]*Formula, 0, usualParts), len(parts))
	for _, part := range parts {
		if part.isEmpty(opposite) {
			return part
		}
		if !part.isEmpty(kind) {
			kept = append(kept, part)
		}
	}
	slices.SortFunc(kept, func(a, b *Formula) int { return a.number - b.number })
	kept = slices.Compact(kept)
	switch {
	case len(kept) == 0 && kind == allOf:
		return &p.always
	case len(kept) == 0:
		return &p.never
	case len(kept) == 1:
		return kept[0]
	}
	return p.compound(kind, slices.Clone(kept))
}

func (p *Prover) compound(kind formulaKind, parts []*Formula) *Formula {
	var numbers []byte
	for _, part := range parts {
		numbers = binary.AppendUvarint(numbers, uint64(part.number))
	}
	return p.intern(formulaKey{kind: kind, text: string(numbers)}, parts)
}

func (p *Prover) intern(key formulaKey, parts []*Formula) *Formula {
	f := p.formulas[key]
	if f != nil {
		return f
	}
	if p.formulas == nil {
		p.formulas = map[formulaKey]*Formula{}
	}
	f = &Formula{formulaKey: key, number: len(p.formulas), parts: parts}
	p.formulas[key] = f
	return f
}

func (f *Formula) isEmpty(kind formulaKind) bool { return f.kind == kind && len(f.parts) == 0 }

// isLeaf reports whether f speaks of one condition or fact.
func (f *Formula) isLeaf() bool { return f.kind <= unknownFact }

// logic returns the condition of a leaf.
func (f *Formula) logic() *logic {
	if f.parsed != nil {
		return f.parsed
	}
	if f.kind == unknownFact {
		f.parsed = isSet(variable{sort: factSort, attribute: f.text, entry: f.identity, code: f.code})
		return f.parsed
	}
	tree, err := celexpr.Parse(f.text)
	if err != nil {
		f.parsed = opaque(f.text)
	} else {
		f.parsed = translate(tree)
	}
	return f.parsed
}

// eachLeaf visits the leaves of f until the budget ends.
func (f *Formula) eachLeaf(budget *proof.Budget, visit func(*Formula)) {
	if !budget.Spend(nodeCost) {
		return
	}
	if f.isLeaf() {
		visit(f)
	}
	for _, part := range f.parts {
		part.eachLeaf(budget, visit)
	}
}

// nodeCost is the price of handling one node of a formula or a condition, in
// steps of the budget.
const nodeCost = 10
