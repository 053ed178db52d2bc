package condition

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"cel.dev/cel-go/common/operators"

	"github.com/gcpcanon/gcpcanon/internal/celexpr"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// A Term is one way to hold a role. The zero Term always applies.
type Term struct {
	Expression string
	// Guard names a further requirement that cannot be evaluated.
	Guard string
}

// An Answer is a proof that there is no gain if it is zero.
type Answer struct {
	// Found means that Request is a witness; When puts it in words.
	Found   bool
	Request map[string]string
	When    string
	// Doubt says why there is neither a proof nor a witness.
	Doubt string
}

// A Prover answers the questions of one comparison.
type Prover struct {
	budget  *proof.Budget
	terms   map[Term]*logic
	numbers map[Term]int
	answers map[string]Answer
}

// NewProver returns a prover that works within the budget.
func NewProver(budget *proof.Budget) *Prover {
	return &Prover{budget, map[Term]*logic{}, map[Term]int{}, map[string]Answer{}}
}

// Gain looks for a request that some new term allows and no old one does.
func (p *Prover) Gain(old, new []Term) Answer {
	if slices.Contains(old, Term{}) || len(new) == 0 {
		return Answer{}
	}
	// The members of one binding all ask the same question.
	question := fmt.Sprint(p.number(old), p.number(new))
	if _, asked := p.answers[question]; !asked {
		p.answers[question] = p.gain(p.anyOf(old), p.anyOf(new))
	}
	return p.answers[question]
}

func (p *Prover) number(terms []Term) []int {
	numbers := make([]int, len(terms))
	for i, term := range terms {
		if _, known := p.numbers[term]; !known {
			p.numbers[term] = len(p.numbers)
		}
		numbers[i] = p.numbers[term]
	}
	return numbers
}

func (p *Prover) anyOf(terms []Term) *logic {
	either := &logic{operator: operators.LogicalOr}
	for _, term := range terms {
		if p.terms[term] == nil {
			p.terms[term] = term.logic()
		}
		either.operands = append(either.operands, p.terms[term])
	}
	return either
}

func (t Term) logic() *logic {
	both := &logic{operator: operators.LogicalAnd}
	if t.Guard != "" {
		both.operands = append(both.operands, opaque(t.Guard))
	}
	if t.Expression == "" {
		return both
	}
	if parsed, err := celexpr.Parse(t.Expression); err != nil {
		both.operands = append(both.operands, opaque(t.Expression))
	} else {
		both.operands = append(both.operands, translate(parsed))
	}
	return both
}

func (p *Prover) gain(old, new *logic) Answer {
	s := newSearch(p.budget, new, old)
	possible := s != nil && s.find(new, old)
	if possible {
		undecided := slices.IndexFunc(s.variables, func(v variable) bool { return v.opaque })
		if s.forWitness = true; undecided < 0 || s.find(new, old) {
			return s.witness()
		}
		if !p.budget.Exhausted() {
			return Answer{Doubt: "it depends on " + doc.Quote(s.variables[undecided].attribute) + ", which is not evaluated"}
		}
	}
	if p.budget.Exhausted() {
		return Answer{Doubt: proof.OverBudget}
	}
	return Answer{}
}

// witness describes the request that the search found. A variable that it never
// narrowed makes no difference, and is left out.
func (s *search) witness() Answer {
	request, entries := map[string]string{}, map[string]map[string]string{}
	phrases := map[string]string{}
	for i, v := range s.variables {
		if _, narrowed := proof.FullSet(len(s.domains[i])).Overlap(s.possible[i]); !narrowed {
			continue
		}
		x := s.domains[i][s.possible[i].First()]
		switch _, isEntry := v.whole(); {
		case isEntry || v.sort == truthSort && isTrue(x):
			if entries[v.attribute] == nil {
				entries[v.attribute] = map[string]string{}
			}
			if isEntry && isTrue(x) {
				entries[v.attribute][v.entry] = x.text
			}
		case x.missing || v.sort == truthSort:
			phrases[v.attribute] = "missing"
		case v.sort == textSort:
			request[v.attribute], phrases[v.attribute] = x.text, doc.Quote(x.text)
		default:
			text := strconv.FormatInt(x.number, 10)
			if v.sort == timeSort {
				text = time.Unix(x.number, int64(x.nanos)).UTC().Format(time.RFC3339Nano)
			}
			request[v.attribute], phrases[v.attribute] = text, text
		}
	}
	for attribute, held := range entries {
		if phrases[attribute] != "" {
			continue
		}
		encoded, _ := json.Marshal(held) // maps and lists of strings always encode
		if attribute == accessLevels {
			encoded, _ = json.Marshal(append([]string{}, slices.Sorted(maps.Keys(held))...))
		}
		request[attribute], phrases[attribute] = string(encoded), string(encoded)
	}
	var when []string
	for _, attribute := range slices.Sorted(maps.Keys(phrases)) {
		when = append(when, attribute+" is "+phrases[attribute])
	}
	return Answer{Found: true, Request: request, When: strings.Join(when, " and ")}
}
