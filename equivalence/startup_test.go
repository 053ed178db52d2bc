package equivalence_test

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/detect"
)

// TestStartUpBuildsNoTables runs itself in a new process, where no other test has
// used any kind. It counts bytes and not time, so it holds on every machine.
func TestStartUpBuildsNoTables(t *testing.T) {
	const inChild = "GCPCANON_FRESH_PROCESS"
	if os.Getenv(inChild) != "" {
		checkOtherTablesAreUnbuilt(t)
		return
	}
	child := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), inChild+"=1", "GODEBUG=inittrace=1")
	output, err := child.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, regexp.MustCompile(`(?m)^init .*\n`).ReplaceAll(output, nil))
	}
	const mostBytes = 16 << 10
	inits := regexp.MustCompile(`init (\S*/gcpcanon\S*) .* (\d+) bytes`).FindAllStringSubmatch(string(output), -1)
	if len(inits) == 0 {
		t.Fatalf("the trace names none of our packages:\n%s", output)
	}
	for _, init := range inits {
		if !strings.HasSuffix(init[1], "_test") && must(strconv.Atoi(init[2])) > mostBytes {
			t.Errorf("%s allocates %s bytes at start-up; build its tables at first use", init[1], init[2])
		}
	}
}

func checkOtherTablesAreUnbuilt(t *testing.T) {
	t.Helper()
	old, new := conditional("a"), conditional("b")
	must(equivalence.Detect(old))
	must(equivalence.IAMPolicy.Check(old))
	must(equivalence.IAMPolicy.Align(old, new))
	must(equivalence.IAMPolicy.CompareAccess(old, new))
	for _, kind := range allKinds {
		// The rules of a perimeter are parts of its table.
		if kind == equivalence.IngressRules || kind == equivalence.EgressRules {
			continue
		}
		const smallestTable = 2 << 10
		wasBuilt := allocatedBy(func() { binder.Models(detect.Named(kind.String())) }) < smallestTable
		if wasBuilt != (kind == equivalence.IAMPolicy) {
			t.Errorf("after using only policies, the tables of %s are built: %v", kind, wasBuilt)
		}
	}
}
