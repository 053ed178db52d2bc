package tfplan_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence/tfplan"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// TestCorpusRealPlans measures the figures in docs/reference/accuracy.md.
func TestCorpusRealPlans(t *testing.T) {
	corpus := os.Getenv("GCPCANON_CORPUS")
	if corpus == "" {
		t.Skip("GCPCANON_CORPUS is not set")
	}
	index := string(testutil.Must(os.ReadFile(filepath.Join(corpus, "plans", "INDEX.tsv"))))
	var harmless, gains int
	var failed, unnamed []string
	for _, line := range strings.Split(strings.TrimSpace(index), "\n")[1:] {
		fields := strings.Split(line, "\t")
		file, truth, wanted := fields[0], fields[2], strings.Split(fields[3], ";")
		plan := testutil.Must(tfplan.Parse(testutil.Must(os.ReadFile(filepath.Join(corpus, "plans", file)))))
		report := testutil.Must(plan.CompareAccess(t.Context()))
		name := strings.TrimSuffix(file, ".json.gz")
		if truth == "safe" {
			harmless++
			if !report.IsSafe() {
				failed = append(failed, name)
			}
			continue
		}
		gains++
		if report.IsSafe() {
			t.Errorf("%s passes, although someone gains", name)
		}
		if slices.ContainsFunc(wanted, func(words string) bool { return !hasFindingWith(report, strings.Fields(words)) }) {
			unnamed = append(unnamed, name)
		}
	}
	testutil.Equal(t, []int{harmless, gains}, []int{50, 40})
	testutil.Equal(t, failed, []string{"new-topic", "new-dataset", "editor-to-viewer"})
	testutil.Equal(t, unnamed, []string{"new-project", "greenfield-org"})
}

// hasFindingWith reports whether the fields of one gain or doubt hold all of some words.
func hasFindingWith(report gcpcanon.Report, words []string) bool {
	hasAll := func(finding any) bool {
		fields := string(encode(finding))
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(fields, word) })
	}
	return slices.ContainsFunc(report.Access().Gains(), func(d gcpcanon.Delta) bool { return hasAll(d) }) ||
		slices.ContainsFunc(report.Access().Undecided(), func(d gcpcanon.Doubt) bool { return d.Effect != gcpcanon.MayLose && hasAll(d) })
}
