package condition

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"cel.dev/cel-go/common/operators"

	"github.com/gcpcanon/gcpcanon/internal/celexpr"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// A Term is one way to hold a role. A Prover makes one for each distinct way, so
// terms compare as pointers however long their text is.
type Term struct {
	termKey
	number int
	logic  *logic // translated on first use
}

type termKey struct {
	expression string
	guard      string // a further requirement that cannot be evaluated
	base       *Term  // set in place of expression, where a guard was added
}

// An Answer is a proof that there is no gain if it is zero.
type Answer struct {
	// Found means that Request is a witness; When puts it in words, as
	// " when ...", unless any request will do.
	Found   bool
	Request map[string]string
	When    string
	// Doubt says why there is neither a proof nor a witness.
	Doubt string
}

// A Prover answers the questions of one comparison.
type Prover struct {
	budget  *proof.Budget
	terms   map[termKey]*Term
	answers map[string]Answer
}

// NewProver returns a prover that works within the budget.
func NewProver(budget *proof.Budget) *Prover {
	return &Prover{budget, map[termKey]*Term{}, map[string]Answer{}}
}

// Term returns the term for an expression, or for none if it is "".
func (p *Prover) Term(expression string) *Term { return p.term(termKey{expression: expression}) }

// Guarded returns a term that also needs something that cannot be evaluated.
func (p *Prover) Guarded(term *Term, guard string) *Term {
	return p.term(termKey{guard: guard, base: term})
}

func (p *Prover) term(key termKey) *Term {
	if p.terms[key] == nil {
		p.terms[key] = &Term{termKey: key, number: len(p.terms)}
	}
	return p.terms[key]
}

// Gain looks for a request that some new term allows and no old one does.
func (p *Prover) Gain(old, new []*Term) Answer {
	isOld := make(map[*Term]bool, len(old))
	var question []byte
	for _, term := range old {
		isOld[term], question = true, fmt.Append(question, term.number, ",")
	}
	if new = slices.DeleteFunc(slices.Clone(new), func(term *Term) bool { return isOld[term] }); len(new) == 0 || isOld[p.Term("")] {
		return Answer{}
	}
	for _, term := range new {
		question = fmt.Append(question, term.number, ";")
	}
	// The members of one binding all ask the same question.
	if _, asked := p.answers[string(question)]; !asked {
		p.answers[string(question)] = p.gain(anyOf(old), anyOf(new))
	}
	return p.answers[string(question)]
}

func anyOf(terms []*Term) *logic {
	either := &logic{operator: operators.LogicalOr}
	for _, term := range terms {
		either.operands = append(either.operands, term.translated())
	}
	return either
}

func (t *Term) translated() *logic {
	switch {
	case t.logic != nil:
	case t.base != nil:
		t.logic = &logic{operator: operators.LogicalAnd, operands: []*logic{opaque(t.guard), t.base.translated()}}
	case t.expression == "":
		t.logic = &logic{operator: operators.LogicalAnd}
	default:
		t.logic = opaque(t.expression)
		if parsed, err := celexpr.Parse(t.expression); err == nil {
			t.logic = translate(parsed)
		}
	}
	return t.logic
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
		request[attribute], phrases[attribute] = string(encoded), fmt.Sprintf("%.300s", encoded)
	}
	when, conjunction := "", " when "
	for _, attribute := range slices.Sorted(maps.Keys(phrases)) {
		when, conjunction = when+conjunction+attribute+" is "+phrases[attribute], " and "
	}
	return Answer{Found: true, Request: request, When: when}
}
