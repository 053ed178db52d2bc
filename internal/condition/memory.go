package condition

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// A Memory lets many provers share their answers. An organization asks one question of
// thousands of resources, each with a prover and a budget of its own. It is safe for
// concurrent use.
type Memory struct{ answers sync.Map }

// NewProver returns a prover that works within the budget and uses the memory, which may be nil.
func (m *Memory) NewProver(budget *proof.Budget) *Prover {
	p := NewProver(budget)
	p.memory = m
	return p
}

type remembered struct {
	Answer
	steps int
	// ranOut says that the question used up a budget of its own, which the answer allows for.
	ranOut bool
}

// recall returns p.gain(old, new). A remembered answer costs the budget what it cost at
// first, so that no answer depends on which prover came first.
func (m *Memory) recall(p *Prover, old, new *Formula) Answer {
	if m == nil || p.budget.Exhausted() {
		return p.gain(old, new)
	}
	question := [2]digest{old.digested(), new.digested()}
	value, _ := m.answers.Load(question)
	known, isKnown := value.(remembered)
	if !isKnown {
		fresh := NewProver(&proof.Budget{})
		copies := map[*Formula]*Formula{}
		known.Answer = fresh.gain(fresh.copyOf(old, copies), fresh.copyOf(new, copies))
		known.steps, known.ranOut = fresh.budget.Spent(), fresh.budget.Exhausted()
		// Of two provers that ask at once, both must use one answer, since reports share it.
		value, _ = m.answers.LoadOrStore(question, known)
		known, _ = value.(remembered)
	}
	if !p.budget.Spend(known.steps) && !known.ranOut {
		return Answer{Doubt: proof.OverBudget}
	}
	return known.Answer
}

// copyOf returns a formula of another prover as one of p's. The answer about the copy
// depends on nothing but the formula, whatever else the other prover has seen.
func (p *Prover) copyOf(f *Formula, copies map[*Formula]*Formula) *Formula {
	if copies[f] != nil {
		return copies[f]
	}
	parts := make([]*Formula, len(f.parts))
	for i, part := range f.parts {
		parts[i] = p.copyOf(part, copies)
	}
	switch f.kind {
	case allOf:
		copies[f] = p.All(parts...)
	case anyOf:
		copies[f] = p.Any(parts...)
	case negation:
		copies[f] = p.Not(parts[0])
	default:
		copies[f] = p.intern(f.formulaKey, nil)
	}
	return copies[f]
}

// A digest is the same for two formulas, of any provers, that say the same in the same order.
type digest [sha256.Size]byte

func (f *Formula) digested() digest {
	if f.digest == nil {
		content := []byte{byte(f.kind)}
		if f.isLeaf() {
			content = fmt.Appendf(content, "%d %d %s%s%s", len(f.text), len(f.identity), f.text, f.identity, f.code)
		}
		for _, part := range f.parts {
			inner := part.digested()
			content = append(content, inner[:]...)
		}
		f.digest = new(digest(sha256.Sum256(content)))
	}
	return *f.digest
}
