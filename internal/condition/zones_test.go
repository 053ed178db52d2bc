package condition

import (
	"go/build"
	"slices"
	"testing"
	"time"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// Go falls back on the zones of time/tzdata when a machine has no files. A test
// cannot take the files away, so it checks for the import.
func TestTheZonesAreBuiltIn(t *testing.T) {
	if imports := testutil.Must(build.ImportDir(".", 0)).Imports; !slices.Contains(imports, "time/tzdata") {
		t.Errorf("time/tzdata is not among %q", imports)
	}
}

// Proofs assume that no zone is a day or more from UTC.
func TestEveryListedZoneLoadsAndIsWithinADay(t *testing.T) {
	for name := range locations() {
		z, ok := parseZone(name, 0)
		if !ok {
			t.Fatalf("%s does not load", name)
		}
		for year := 1800; year < 2100; year += 7 {
			at := time.Date(year, time.Month(year%12), 1, 0, 0, 0, 0, time.UTC)
			if offset := z.local(at).Sub(at); offset.Abs() >= day {
				t.Errorf("%s is %s from UTC at %s", name, offset, at)
			}
		}
	}
}

func TestAZoneThatDiffersBetweenMachinesIsNotLookedUp(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "europe/berlin", "posixrules", "right/UTC", "+24:00", "1:00"} {
		if _, ok := parseZone(name, 0); ok {
			t.Errorf("%q is taken for a zone", name)
		}
	}
}
