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
	// The database keeps every name that it has had, so the list can only grow.
	if count := len(locations()); count < 597 || count != len(ZoneNames()) {
		t.Errorf("%d names give %d zones", len(ZoneNames()), count)
	}
	for _, name := range ZoneNames() {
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
	for _, name := range []string{"", "Local", "localtime", "europe/berlin", "posixrules", "right/UTC", "+24:00", "+01:60", "1:00", "01:00", "+01:000", "x+01:00"} {
		if IsZone(name) {
			t.Errorf("%q is taken for a zone", name)
		}
	}
}

func TestAZoneIsAnOffsetWhereverItCanBe(t *testing.T) {
	for name, want := range map[string]string{
		"UTC": "UTC", "Etc/UTC": "UTC", "GMT": "UTC", "Etc/GMT": "UTC", "-00:00": "UTC",
		"+23:59": "+23:59", "-00:30": "-00:30", "+19:00": "+19:00", "Europe/London": "Europe/London",
		"Africa/Abidjan": "Africa/Abidjan",
	} {
		z, _ := parseZone(name, 0)
		testutil.Equal(t, IsZone(name), true)
		testutil.Equal(t, z.String(), want)
	}
}
