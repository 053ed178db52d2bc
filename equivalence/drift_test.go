package equivalence_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon/equivalence"
)

func TestDriftCases(t *testing.T) {
	eachSample(t, "drift", func(t *testing.T, kind equivalence.Kind, s sample) {
		drift := must(kind.Drift(s.A, s.B))
		got := "drift"
		if len(drift) == 0 {
			got = "none"
		}
		if got != s.Want {
			t.Errorf("want %s, got %s:\n%s", s.Want, got, drift)
		}
		s.checkReport(t, drift.String())
	})
}
