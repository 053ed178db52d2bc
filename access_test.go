package gcpcanon_test

import (
	"encoding/json"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// everyAnswer calls f for each combination of witnesses and doubts.
func everyAnswer(f func(gcpcanon.Access)) {
	witness := gcpcanon.Witness{Summary: "a gains r", Who: "a", Request: map[string]string{"k": "v"}, Extent: map[string][]string{"k": {"v", "w"}}}
	some := [][]gcpcanon.Witness{nil, {witness}}
	effects := []gcpcanon.Effect{gcpcanon.MayGainOrLose, gcpcanon.MayGain, gcpcanon.MayLose, "misspelt"}
	for _, gained := range some {
		for _, lost := range some {
			for chosen := range 1 << len(effects) {
				var doubts []gcpcanon.Doubt
				for i, effect := range effects {
					if chosen&(1<<i) != 0 {
						doubts = append(doubts, gcpcanon.Doubt{Path: "p", Cause: "c", Effect: effect})
					}
				}
				f(gcpcanon.NewAccess(gained, lost, doubts))
			}
		}
	}
}

func TestRelationHoldsHoweverTheDoubtsTurnOut(t *testing.T) {
	type outcome struct{ gains, loses bool }
	names := map[outcome]gcpcanon.Relation{{}: gcpcanon.Same, {gains: true}: gcpcanon.Wider, {loses: true}: gcpcanon.Narrower, {true, true}: gcpcanon.Mixed}
	everyAnswer(func(a gcpcanon.Access) {
		least := outcome{len(a.Gained()) > 0, len(a.Lost()) > 0}
		most := least
		for _, doubt := range a.Undecided() {
			most.gains = most.gains || doubt.Effect != gcpcanon.MayLose
			most.loses = most.loses || doubt.Effect != gcpcanon.MayGain
		}
		want := gcpcanon.Unknown
		if least == most {
			want = names[least]
		}
		if a.Relation() != want || a.IsSafe() == most.gains {
			t.Errorf("%+v is %s and safe is %t; want %s and %t", a.Undecided(), a.Relation(), a.IsSafe(), want, !most.gains)
		}
	})
	if (gcpcanon.Access{}).IsSafe() {
		t.Error("the zero Access is safe")
	}
}

func TestAccessRoundTripsThroughJSON(t *testing.T) {
	roundTrip := func(a gcpcanon.Access) {
		written, _ := json.Marshal(a)
		var read gcpcanon.Access
		err := json.Unmarshal(written, &read)
		again, _ := json.Marshal(read)
		if err != nil || string(again) != string(written) || read.IsSafe() != a.IsSafe() {
			t.Errorf("%s reads back as %s, %v", written, again, err)
		}
	}
	everyAnswer(roundTrip)
	roundTrip(gcpcanon.Access{})
}

func TestAccessReadsStoredAnswers(t *testing.T) {
	const witness, doubt = `[{"summary":"s","request":{"role":"r"}}]`, `[{"path":"p","cause":"c"}]`
	for _, c := range []struct {
		text          string
		want          gcpcanon.Relation
		safe, refused bool
	}{
		{text: `{"relation":"same","gained":[],"lost":[],"undecided":[]}`, want: gcpcanon.Same, safe: true},
		{text: `{"relation":"narrower","gained":[],"lost":` + witness + `,"undecided":[]}`, want: gcpcanon.Narrower, safe: true},
		{text: `{"relation":"unknown","gained":[],"lost":` + witness + `,"undecided":` + doubt + `}`, want: gcpcanon.Unknown},
		{text: `{"relation":"mixed","gained":` + witness + `,"lost":` + witness + `,"undecided":` + doubt + `}`, want: gcpcanon.Mixed},
		{text: `null`, want: gcpcanon.Unknown},
		{text: `{}`, refused: true},
		{text: `[]`, refused: true},
		{text: `{"relation":"wider"}`, refused: true},
		{text: `{"relation":"narrower"}`, refused: true},
		{text: `{"relation":"unknown","lost":` + witness + `}`, refused: true},
		{text: `{"relation":"unknown","safe":true}`, refused: true},
		{text: `{"relation":"same","safe":false}`, refused: true},
		{text: `{"relation":"same","gained":` + witness + `}`, refused: true},
		{text: `{"relation":"same","Gained":` + witness + `}`, refused: true},
		{text: `{"relation":"same","gained":` + witness + `,"gained":[]}`, refused: true},
		{text: `{"relation":"same","undecided":` + doubt + `}`, refused: true},
	} {
		read := gcpcanon.NewAccess(nil, nil, nil)
		err := json.Unmarshal([]byte(c.text), &read)
		if c.refused {
			c.want = gcpcanon.Unknown
		}
		if (err != nil) != c.refused || read.Relation() != c.want || read.IsSafe() != c.safe {
			t.Errorf("%s reads as %s, safe %t, error %v", c.text, read.Relation(), read.IsSafe(), err)
		}
	}
}

func TestAccessKeepsItsOwnCopyOfAnExtent(t *testing.T) {
	given := []gcpcanon.Witness{{Extent: map[string][]string{"k": {"v"}}}}
	access := gcpcanon.NewAccess(given, nil, nil)
	given[0].Extent["k"][0] = "changed"
	access.Gained()[0].Extent["k"][0] = "changed"
	if got := access.Gained()[0].Extent["k"][0]; got != "v" {
		t.Errorf("the extent is now %q", got)
	}
}

func TestAccessPrintsThoseWhoGainTheSameOnOneLine(t *testing.T) {
	access := gcpcanon.NewAccess(
		[]gcpcanon.Witness{
			{Who: "a", Summary: "a gains r"}, {Who: "a", Summary: "a gains q"}, {Who: "b", Summary: "b gains r"},
			{Who: "c", Summary: "c gains r"}, {Who: "d", Summary: "prod.yaml: d gains r"}, {Summary: "e gains r"},
		},
		[]gcpcanon.Witness{{Who: "a", Summary: "a loses r"}, {Who: "b", Summary: "b loses r"}}, nil)
	const want = "mixed\n+ a, b and c gain r\n+ a gains q\n+ prod.yaml: d gains r\n+ e gains r\n- a and b lose r"
	if access.String() != want {
		t.Errorf("got\n%s\nwant\n%s", access, want)
	}
}

func TestDecisionPrints(t *testing.T) {
	for want, decision := range map[string]gcpcanon.Decision{
		"depends":                      {},
		`yes: a\u000ab`:                {Verdict: gcpcanon.Yes, Reason: "a\nb"},
		"depends: why\n? request.time": {Verdict: "maybe", Reason: "why", DependsOn: []string{"request.time"}},
	} {
		if decision.String() != want {
			t.Errorf("got %q, want %q", decision, want)
		}
	}
}

func TestWitnessesWithOneExtentStayApart(t *testing.T) {
	permissions := []string{"a", "b"}
	witnessOf := func(values []string) gcpcanon.Witness {
		return gcpcanon.Witness{Extent: map[string][]string{"permission": values}}
	}
	access := gcpcanon.NewAccess([]gcpcanon.Witness{witnessOf(permissions), witnessOf(permissions), witnessOf(permissions[:1])}, nil, nil)
	permissions[0] = "changed by the caller"
	gained := access.Gained()
	gained[0].Extent["permission"][0] = "changed by a reader"
	testutil.Equal(t, gained[1:], []gcpcanon.Witness{witnessOf([]string{"a", "b"}), witnessOf([]string{"a"})})
}
