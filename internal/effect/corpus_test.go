package effect

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// effectsOfPlan returns the effects of every change to a Google resource.
func effectsOfPlan(plan *doc.Node) []Effect {
	expressions := map[string]*doc.Node{}
	collectExpressions(expressions, "", plan.Get("configuration", "root_module"))
	instanceKey := regexp.MustCompile(`\[("[^"]*"|\d+)\]`)
	var effects []Effect
	for _, resource := range doc.Pointers(plan.Items("resource_changes")) {
		change := resource.Get("change")
		actions := change.Strings("actions")
		isWritten := slices.ContainsFunc(actions, func(a string) bool { return a == "create" || a == "update" || a == "delete" })
		if !isWritten || !strings.HasPrefix(resource.Str("type"), "google_") {
			continue
		}
		configured := expressions[instanceKey.ReplaceAllString(resource.Str("address"), "")]
		effects = append(effects, Change{
			Type: resource.Str("type"), Before: change.Get("before"), After: change.Get("after"), AfterUnknown: change.Get("after_unknown"),
			Replaces: len(actions) == 2, IsConfigured: ConfiguredIn(configured, change.Get("after")),
		}.Effects()...)
	}
	return effects
}

func collectExpressions(byAddress map[string]*doc.Node, prefix string, module *doc.Node) {
	for _, resource := range doc.Pointers(module.Items("resources")) {
		byAddress[prefix+resource.Str("address")] = resource.Get("expressions")
	}
	for _, call := range doc.Pointers(module.Items("module_calls")) {
		collectExpressions(byAddress, prefix+"module."+call.Key+".", call.Get("module"))
	}
}

func TestRealPlans(t *testing.T) {
	// In these plans the gain is one that no model judges.
	gains := []string{"fw-open", "vm-public-ip", "sql-public", "orgpolicy-off", "cft-sa-key"}
	index := string(testutil.Must(io.ReadAll(open(t, inCorpus(t, "plans", "INDEX.tsv")))))
	harmlessPlans, namedGains := 0, 0
	for line := range strings.Lines(index) {
		fields := strings.Split(line, "\t")
		name, isPlan := strings.CutSuffix(fields[0], ".json.gz")
		if !isPlan {
			continue
		}
		data := testutil.Must(io.ReadAll(open(t, inCorpus(t, "plans", fields[0]))))
		effects := effectsOfPlan(&testutil.Must(doc.Read(data)).Roots[0])
		if len(effects) > 0 {
			t.Logf("%s (%s): %s", name, fields[2], outline(effects))
		}
		switch {
		case fields[2] == "safe":
			harmlessPlans++
			// The topic of a new subscription is unknown until apply, and so may be in another project.
			if isSafe(effects) == (name == "new-topic") {
				t.Errorf("%s is harmless, and has: %s", name, outline(effects))
			}
		case slices.Contains(gains, name):
			namedGains++
			if !slices.ContainsFunc(effects, func(e Effect) bool { return opensAndNames(e, strings.Fields(fields[3])) }) {
				t.Errorf("%s: no gain names %s: %+v", name, fields[3], effects)
			}
		}
	}
	testutil.Equal(t, []int{harmlessPlans, namedGains}, []int{50, len(gains)})
}

func opensAndNames(e Effect, wanted []string) bool {
	shown := fmt.Sprint(e.Path, e.Who, e.Reach, e.Ports, e.Constraint)
	return e.Direction == Opens && !slices.ContainsFunc(wanted, func(text string) bool { return !strings.Contains(shown, text) })
}

// The table must know every field of the real assets whose types it lists.
func TestRealAssets(t *testing.T) {
	count := 0
	for _, path := range testutil.Must(filepath.Glob(inCorpus(t, "asset*", "*.json*"))) {
		for document, err := range doc.Stream(open(t, path)) {
			if err != nil {
				t.Fatal(err)
			}
			line := &document.Root
			typ, data := textOf(member(line, "asset_type")), []*doc.Node{line.Get("resource", "data")}
			policies := member(line, "org_policy")
			if policies != nil {
				typ, data = OrgPolicyContent, entriesOf(policies)
			}
			for _, fields := range data {
				if fields == nil || assetKinds().find(typ) == nil {
					continue
				}
				count++
				for _, e := range CompareAssets(Asset{}, Reduce(typ, "", fields)) {
					if e.Concern == unlistedConcern {
						t.Errorf("%s: %s: %s", filepath.Base(path), typ, outline([]Effect{e}))
					}
				}
			}
		}
	}
	t.Logf("%d assets", count)
	if count == 0 {
		t.Error("the corpus has no assets")
	}
}
