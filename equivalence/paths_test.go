package equivalence_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

func ignoring(paths ...string) gcpcanon.Option { return must(gcpcanon.IgnorePaths(paths...)) }

// pathsIn returns the paths of the fields in some JSON that IgnorePaths accepts.
func pathsIn(docs ...[]byte) []string {
	found := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case []any:
			for _, entry := range value {
				walk(path, entry)
			}
		case map[string]any:
			for key, member := range value {
				inner := strings.TrimPrefix(path+"."+key, ".")
				if strings.ContainsAny(key, "./") {
					inner = fmt.Sprintf("%s[%q]", path, key)
				}
				found[inner] = true
				walk(inner, member)
			}
		}
	}
	for _, doc := range docs {
		var root any
		must(0, json.Unmarshal(doc, &root))
		walk("", root)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(path string) bool {
		return testutil.ErrorOf(gcpcanon.IgnorePaths(path)) != nil
	})
}

func TestIgnorePathsKeepsTheLawsAndNeverChangesAccess(t *testing.T) {
	forKinds(t, equivalence.Kinds(), func(t *rapid.T, kind equivalence.Kind, a []byte) {
		b := relative(t, kind, a)
		first, second := must(kind.Canonical(a)), must(kind.Canonical(b))
		paths := append(pathsIn(first, second), "labels")

		some := ignoring(rapid.SliceOfN(rapid.SampledFrom(paths), 1, 3).Draw(t, "paths")...)
		equal := must(kind.Equal(a, b, some))
		testutil.Equal(t, len(must(kind.Diff(a, b, some))) == 0, equal)
		testutil.Equal(t, bytes.Equal(must(kind.Canonical(a, some)), must(kind.Canonical(b, some))), equal)
		if bytes.Equal(first, second) && !equal {
			t.Fatalf("setting paths aside made equal documents differ")
		}

		all := ignoring(paths...)
		for _, change := range must(kind.Drift(a, b, all, gcpcanon.IgnoreUnknownFields())) {
			// These are no fields: the API version, and how many documents a list holds.
			if !slices.Contains([]string{"kind", "api", "", "ingressPolicies", "egressPolicies"}, change.Path) {
				t.Fatalf("%s is left", change)
			}
		}
		access, err := kind.CompareAccess(a, b)
		if !errors.Is(err, errors.ErrUnsupported) {
			testutil.Equal(t, must(kind.CompareAccess(a, b, all)).String(), must(access, err).String())
		}
	})
}

func TestIgnorePathsSetsAsideOnlyWhatItNames(t *testing.T) {
	const a = `{"labels":{"team":"a","goog-x":"1"},"template":{"containers":[{"name":"app","image":"1","env":[{"name":"V","value":"1"}]},{"name":"log","image":"1"}]}}`
	const b = `{"labels":{"team":"b","goog-y":"1"},"template":{"containers":[{"name":"app","image":"2","env":[{"name":"W","value":"1"}]},{"name":"log","image":"2"}]}}`
	const v, w, app, log = `template.containers["app"].env["V"]`, `template.containers["app"].env["W"]`, `template.containers["app"].image`, `template.containers["log"].image`
	all := []string{`labels["goog-x"]`, `labels["goog-y"]`, `labels.team`, v, w, app, log}
	for path, gone := range map[string][]string{
		"labels":                       all[:3],
		"labels.team":                  {"labels.team"},
		"labels.tea":                   nil,
		`labels["goog-*"]`:             all[:2],
		"labels[`goog-x`]":             all[:1],
		"template.containers.image":    {app, log},
		app:                            {app},
		`template.containers["app"]`:   {v, w, app},
		`template.containers.env["W"]`: {w},
		"status.restricted_services":   nil,
	} {
		var got []string
		for _, change := range must(equivalence.CloudRun.Diff([]byte(a), []byte(b), ignoring(path))) {
			got = append(got, change.Path)
		}
		testutil.Equal(t, got, slices.DeleteFunc(slices.Clone(all), func(path string) bool { return slices.Contains(gone, path) }))
	}
}

func TestIgnorePathsRefuses(t *testing.T) {
	for path, want := range map[string]string{
		"lables.team":                     `did you mean "labels"?`,
		"template.containers.imgae":       `did you mean "image"?`,
		"status.resorces":                 `did you mean "resources"?`,
		"labels.team.name":                `no field "name"`,
		"labels.example.com/team":         "in quotes",
		`status.resources["projects/1"]`:  "name the whole list",
		`template.containers[0]`:          "in quotes",
		`template.containers["app"`:       "in quotes",
		`template.containers["app"]image`: "in quotes",
		"labels.*":                        "in quotes",
		"labels.":                         "in quotes",
		"":                                "in quotes",
	} {
		option, err := gcpcanon.IgnorePaths("labels", path)
		if option != nil || !errors.Is(err, gcpcanon.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", path, err, want)
		}
	}
}

func TestAPerimeterPlanKeepsWhatIsSetAside(t *testing.T) {
	parse := func(status string) perimeter.Perimeter {
		return must(perimeter.Parse([]byte("{name: accessPolicies/1/servicePerimeters/p, status: {" + status + "}}")))
	}
	rule := func(title, identity, resource string) string {
		return fmt.Sprintf("{title: %q, ingressFrom: {identities: [%s]}, ingressTo: {resources: [%s]}}", title, identity, resource)
	}
	rules := func(rules ...string) string { return "ingressPolicies: [" + strings.Join(rules, ",") + "]" }
	const identities = "status.ingressPolicies.ingressFrom.identities"
	for _, c := range []struct{ path, live, desired, want string }{
		{"status.resources", "resources: [a]", "restrictedServices: [s]", "resources: [a], restrictedServices: [s]"},
		{"status.resources", "", "resources: [a]", ""},
		{`status.ingressPolicies["theirs"]`, rules(rule("theirs", "a", "x")), rules(rule("ours", "b", "y")), rules(rule("theirs", "a", "x"), rule("ours", "b", "y"))},
		{identities, rules(rule("t", "a", "x")), rules(rule("t", "b", "y"), rule("new", "c", "z")), rules(rule("t", "a", "y"), rule("new", "c", "z"))},
		{identities, rules(rule("", "a", "x"), rule("", "b", "x")), rules(rule("", "c", "x"), rule("", "d", "y")), rules(rule("", "a", "x"), rule("", "b", "x"), rule("", "d", "y"))},
		{identities, rules(rule("t", "a", "x")), "", ""},
	} {
		live := parse(c.live)
		patch := must(perimeter.PlanUpdate(live, parse(c.desired), ignoring(c.path)))
		stored := must(perimeter.Parse(testutil.ApplyPatch(must(live.MarshalJSON()), patch.Body, patch.Mask)))
		testutil.Equal(t, stored.Diff(parse(c.want)).String(), "")
	}
	// The untitled rule may have been edited or replaced, and each guess could be harmful.
	_, err := perimeter.PlanUpdate(parse(rules(rule("", "a", "x"))), parse(rules(rule("", "b", "y"))), ignoring(identities))
	testutil.Fails(t, err, gcpcanon.ErrConflict)
}

func TestALevelPlanKeepsWhatIsSetAside(t *testing.T) {
	parse := func(conditions string) level.Level {
		return must(level.Parse([]byte("{name: accessPolicies/1/accessLevels/l, title: t, basic: {conditions: [" + conditions + "]}}")))
	}
	const office = "{regions: [DE], ipSubnetworks: [10.0.0.0/8]}"
	live := parse(office)
	patch := must(level.PlanUpdate(live, parse("{regions: [DE]}, {regions: [FR]}"), ignoring("basic.conditions.ipSubnetworks")))
	stored := must(level.Parse(testutil.ApplyPatch(must(live.MarshalJSON()), patch.Body, patch.Mask)))
	testutil.Equal(t, stored.Diff(parse(office+", {regions: [FR]}")).String(), "")
}
