package gcpcanon

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A Relation says how the access that a new document allows relates to the
// old one's.
type Relation string

const (
	// Same is a proof that nobody gains or loses access.
	Same Relation = "same"
	// Narrower is a proof that nobody gains access, and someone loses it.
	Narrower Relation = "narrower"
	// Wider means that someone gains access, and nobody loses any.
	Wider Relation = "wider"
	// Mixed means that access is both gained and lost.
	Mixed Relation = "mixed"
	// Unknown means that something could not be decided. Treat it as Wider.
	Unknown Relation = "unknown"
)

// String returns the relation's name.
func (r Relation) String() string { return string(r) }

// A Witness is a request that one document allows and the other does not.
type Witness struct {
	// Summary says in a sentence who gains or loses what, and when.
	Summary string `json:"summary"`
	// Request holds the attributes that matter; docs/access.md lists them.
	Request map[string]string `json:"request"`
}

// A Doubt is a difference whose effect on access could not be decided.
type Doubt struct {
	// Path addresses the difference as a Change does.
	Path  string `json:"path"`
	Cause string `json:"cause"`
}

// Access is the answer to "does anyone gain access?". It is immutable. The zero
// Access, which comes with every error, is Unknown.
type Access struct {
	gained, lost []Witness
	undecided    []Doubt
	compared     bool
}

// NewAccess returns the answer with these findings. With none, it is Same.
// Tools can use it to sum up the answers for several documents.
func NewAccess(gained, lost []Witness, undecided []Doubt) Access {
	return Access{cloneWitnesses(gained), cloneWitnesses(lost), slices.Clone(undecided), true}
}

func cloneWitnesses(witnesses []Witness) []Witness {
	witnesses = slices.Clone(witnesses)
	for i := range witnesses {
		witnesses[i].Request = maps.Clone(witnesses[i].Request)
	}
	return witnesses
}

// Gained returns requests that only the new document allows.
func (a Access) Gained() []Witness { return cloneWitnesses(a.gained) }

// Lost returns requests that only the old document allows.
func (a Access) Lost() []Witness { return cloneWitnesses(a.lost) }

// Undecided returns what could not be decided.
func (a Access) Undecided() []Doubt { return slices.Clone(a.undecided) }

// Relation sums up the answer. Any doubt makes it Unknown, unless there are
// witnesses both ways.
func (a Access) Relation() Relation {
	switch gains, loses := len(a.gained) > 0, len(a.lost) > 0; {
	case gains && loses:
		return Mixed
	case !a.compared || len(a.undecided) > 0:
		return Unknown
	case gains:
		return Wider
	case loses:
		return Narrower
	default:
		return Same
	}
}

// IsSafe reports whether it is proved that no access is gained: the relation is
// Same or Narrower.
func (a Access) IsSafe() bool { return a.Relation() == Same || a.Relation() == Narrower }

// String returns the relation, then one line for each gain, loss and doubt,
// with control characters escaped.
func (a Access) String() string {
	lines := []string{a.Relation().String()}
	for _, gain := range a.gained {
		lines = append(lines, printable("+ "+gain.Summary))
	}
	for _, loss := range a.lost {
		lines = append(lines, printable("- "+loss.Summary))
	}
	for _, doubt := range a.undecided {
		lines = append(lines, printable("? "+strings.TrimPrefix(doubt.Path+": ", ": ")+doubt.Cause))
	}
	return strings.Join(lines, "\n")
}

// MarshalJSON returns an object with relation, gained, lost and undecided.
func (a Access) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Relation  Relation  `json:"relation"`
		Gained    []Witness `json:"gained"`
		Lost      []Witness `json:"lost"`
		Undecided []Doubt   `json:"undecided"`
	}{a.Relation(), append([]Witness{}, a.gained...), append([]Witness{}, a.lost...), append([]Doubt{}, a.undecided...)})
}
