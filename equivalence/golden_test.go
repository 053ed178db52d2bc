package equivalence_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// TestStoredFormsNeverChange holds the promise that what users stored with one
// release means the same in every later one.
func TestStoredFormsNeverChange(t *testing.T) {
	for _, file := range glob(t, "testdata", "golden", "*.yaml") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			name, _, _ := strings.Cut(filepath.Base(file), ".")
			kind, doc, stem := must(equivalence.ParseKind(name)), must(os.ReadFile(file)), strings.TrimSuffix(file, "yaml")
			testutil.Golden(t, stem+"wire.json", must(kind.Format(doc)))
			testutil.Golden(t, stem+"canonical.json", must(kind.Canonical(doc)))
			testutil.Golden(t, stem+"loose.json", must(kind.Canonical(doc, allOptions...)))
			if prints := fingerprints(kind, doc); prints != nil {
				testutil.Golden(t, stem+"fingerprints.txt", prints)
			}
			checkRoundTrip(t, kind, doc, nil)
		})
	}
}

func fingerprints(kind equivalence.Kind, doc []byte) (lines []byte) {
	add := func(what, fingerprint string) { lines = fmt.Appendln(lines, what, fingerprint) }
	switch kind {
	case equivalence.IAMPolicy:
		policy := must(iampolicy.Parse(doc))
		add("policy", policy.Fingerprint())
		for _, binding := range policy.Bindings() {
			add("binding", binding.Fingerprint())
		}
	case equivalence.Perimeter:
		p := must(perimeter.Parse(doc))
		add("perimeter", p.Fingerprint())
		add("enforced", p.Config(perimeter.Enforced).Fingerprint())
	case equivalence.IngressRules:
		addRules(add, must(perimeter.ParseRules[perimeter.IngressRule](doc)))
	case equivalence.EgressRules:
		addRules(add, must(perimeter.ParseRules[perimeter.EgressRule](doc)))
	case equivalence.Role:
		add("role", must(role.Parse(doc)).Fingerprint())
	case equivalence.Level:
		l := must(level.Parse(doc))
		add("level", l.Fingerprint())
		for _, condition := range l.Conditions() {
			add("condition", condition.Fingerprint())
		}
	case equivalence.DenyPolicy:
		policy := must(deny.Parse(doc))
		add("policy", policy.Fingerprint())
		for _, rule := range policy.Rules() {
			add("rule", rule.Fingerprint())
		}
	case equivalence.Dataset:
		list := must(dataset.Parse(doc))
		add("list", list.Fingerprint())
		for _, entry := range list.Entries() {
			add("entry", entry.Fingerprint())
		}
	default:
	}
	return lines
}

func addRules[R perimeter.RuleType](add func(what, fingerprint string), rules perimeter.Rules[R]) {
	add("rules", rules.Fingerprint())
	for _, rule := range rules.Slice() {
		add("rule", rule.Fingerprint())
	}
}
