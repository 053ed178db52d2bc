package gcpcanon

import (
	"slices"
	"strings"
)

// A Relation says how the access that a new document allows relates to the
// old one's.
type Relation string

const (
	// Same means that it is proved that nobody gains or loses access.
	Same Relation = "same"
	// Narrower means that it is proved that nobody gains access, and that someone
	// loses it.
	Narrower Relation = "narrower"
	// Wider means that someone gains access, and nobody loses any.
	Wider Relation = "wider"
	// Mixed means that access is both gained and lost.
	Mixed Relation = "mixed"
	// Unknown means that something could not be decided. Treat it as Wider,
	// unless Access.IsSafe says that only a loss is in doubt.
	Unknown Relation = "unknown"
)

// String returns the relation's name.
func (r Relation) String() string { return string(r) }

// Access is the answer to "does anyone gain access?". It is immutable. The zero
// Access, which comes with every error, is Unknown and not safe.
type Access struct {
	// Findings are large, so they are sorted and grouped as pointers.
	gains, losses []*Delta
	doubts        []*Doubt
	compared      bool
}

// NewAccess returns the answer with these findings. With none, it is Same.
// Tools can use it to sum up the answers for several documents.
func NewAccess(gains, losses []Delta, doubts []Doubt) Access {
	given := Access{gains: pointersTo(gains), losses: pointersTo(losses), doubts: pointersTo(doubts)}
	c := newCopier()
	return Access{
		gains: pointersTo(c.deltas(given.gains)), losses: pointersTo(c.deltas(given.losses)), doubts: pointersTo(c.doubts(given.doubts)),
		compared: true,
	}
}

// Gains returns the access that only the new side gives.
func (a Access) Gains() []Delta { return newCopier().deltas(a.gains) }

// Losses returns the access that only the old side gives.
func (a Access) Losses() []Delta { return newCopier().deltas(a.losses) }

// Undecided returns what could not be decided.
func (a Access) Undecided() []Doubt { return newCopier().doubts(a.doubts) }

// Gained returns a witness for each of the [Access.Gains], in the same order.
func (a Access) Gained() []Witness { return witnessesOf(a.gains, gaining) }

// Lost returns a witness for each of the [Access.Losses], in the same order.
func (a Access) Lost() []Witness { return witnessesOf(a.losses, losing) }

// Relation sums up the answer. It is Unknown when a doubt could change it: when
// a gain is possible and has no witness, or a loss is possible and has none.
func (a Access) Relation() Relation {
	gains := len(a.gains) > 0
	loses := len(a.losses) > 0
	switch {
	case !gains && a.couldHide(MayGain), !loses && a.couldHide(MayLose):
		return Unknown
	case gains && loses:
		return Mixed
	case gains:
		return Wider
	case loses:
		return Narrower
	default:
		return Same
	}
}

// couldHide reports whether something undecided could have the effect, which is
// MayGain or MayLose.
func (a Access) couldHide(effect Effect) bool {
	return !a.compared || slices.ContainsFunc(a.doubts, func(d *Doubt) bool {
		isOneWay := d.Effect == MayGain || d.Effect == MayLose
		return d.Effect == effect || !isOneWay
	})
}

// IsSafe reports whether it is proved that nobody gains access. That is so when
// the relation is Same or Narrower, and when it is Unknown only because a loss
// is in doubt.
func (a Access) IsSafe() bool { return len(a.gains) == 0 && !a.couldHide(MayGain) }

// String returns the relation, then the gains, losses and doubts on a line
// each, with control characters escaped. The gravest gains come first, and those who gain or
// lose the same thing share a line. Later releases may word it differently.
func (a Access) String() string { return a.text(nil) }

// Colored returns what String does, in colour for a terminal.
func (a Access) Colored() string { return a.text(terminalPalette()) }

func (a Access) text(p palette) string {
	lines := []string{p.line(titleMark, a.Relation().String())}
	add := func(mark string, folded []foldedLine) {
		for _, line := range folded {
			lines = append(lines, p.line(mark, mark+" "+line.String()))
		}
	}
	w := newWording()
	byRisk(a.gains, newRanking(a).ofGain, func(_ risk, gains []*Delta) { add(gainMark, w.deltas(gains, gaining)) })
	add(lossMark, w.deltas(a.losses, losing))
	add(doubtMark, w.doubts(a.doubts))
	return strings.Join(lines, "\n")
}
