package gcpcanon

import (
	"encoding/json"
	"errors"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
)

type accessJSON struct {
	Relation  Relation  `json:"relation"`
	Safe      *bool     `json:"safe,omitempty"`
	Gained    []Witness `json:"gained"`
	Lost      []Witness `json:"lost"`
	Undecided []Doubt   `json:"undecided"`
}

// MarshalJSON returns an object with relation, gained, lost and undecided. It
// also has "safe": true if IsSafe.
func (a Access) MarshalJSON() ([]byte, error) {
	out := accessJSON{
		Relation:  a.Relation(),
		Gained:    append([]Witness{}, a.gained...),
		Lost:      append([]Witness{}, a.lost...),
		Undecided: append([]Doubt{}, a.undecided...),
	}
	if a.IsSafe() {
		out.Safe = new(true)
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON writes. It refuses an object whose
// relation or safety does not follow from its findings. It also refuses a
// repeated or unknown key, since that could hide a gain. After an error or a
// null, a is the zero Access, which is not safe.
func (a *Access) UnmarshalJSON(data []byte) error {
	if a == nil {
		return errors.New("cannot read an access answer into a nil pointer")
	}
	*a = Access{}
	var in *accessJSON
	if err := jsonv2.Unmarshal(data, &in, jsonv2.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("not an access answer: %w", err)
	}
	if in == nil {
		return nil
	}
	read := NewAccess(in.Gained, in.Lost, in.Undecided)
	if in.Relation == Unknown && len(in.Gained)+len(in.Lost)+len(in.Undecided) == 0 {
		read = Access{}
	}
	if read.Relation() != in.Relation {
		return fmt.Errorf("the access answer gives the relation %q, but its findings make it %q", in.Relation, read.Relation())
	}
	if in.Safe != nil && *in.Safe != read.IsSafe() {
		return fmt.Errorf("the access answer gives safe as %t, but its findings say otherwise", *in.Safe)
	}
	*a = read
	return nil
}
