package condition

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/internal/testutil/celtest"
)

// axiomsOf returns what the search takes for granted about a condition.
func axiomsOf(expression string) *logic {
	p := newProver()
	return newSearch(p.budget, Request{}, p.True(expression)).relations()
}

// everyTestOf joins each test of the attribute against each text.
func everyTestOf(attribute string, texts []string) (expression string) {
	for _, text := range texts {
		expression += fmt.Sprintf(`%[1]s == %[2]q || %[1]s.startsWith(%[2]q) || %[1]s.endsWith(%[2]q) || `, attribute, text)
	}
	return expression
}

// An axiom that some real request breaks would hide that request from every proof.
func TestEveryNameMeetsTheAxiomsOfExtract(t *testing.T) {
	affixes, names := []string{"", "a", "/", "a/", "/a"}, celtest.Words("a/", 5)
	for _, prefix := range affixes {
		for _, suffix := range affixes {
			text := prefix + "{x}" + suffix
			axioms := axiomsOf(everyTestOf(ResourceName, celtest.Words("a/", 3)) + `resource.name.extract("` + text + `") == ""`)
			template, _ := parseTemplate(text)
			pattern := prefix + "(.*?)" + suffix
			if suffix == "" {
				pattern += "$"
			}
			twin := regexp.MustCompile(pattern)
			for _, name := range names {
				want := ""
				if parts := twin.FindStringSubmatch(name); parts != nil {
					want = parts[1]
				}
				if got := template.extract(name); got != want {
					t.Fatalf("%s extracts %q from %q, want %q", text, got, name, want)
				}
				if axioms.on(Request{Values: map[string]Value{ResourceName: Text(name)}}) != mayBeTrue {
					t.Fatalf("%q breaks an axiom of %s", name, text)
				}
			}
			testutil.Equal(t, axioms.on(Request{Complete: true}), mayBeTrue)
		}
	}
}

func TestEveryTypeMeetsTheAxiomsOfItsService(t *testing.T) {
	axioms := axiomsOf(everyTestOf(ResourceType, []string{
		"run.googleapis.com", "run.googleapis.com/", "run.googleapis.com/Job", ".googleapis.com/Job", "cloud.googleapis.com/", "example.com/Job",
	}) + `resource.service == ""`)
	for resourceType, service := range map[string]string{
		"run.googleapis.com/Job": "run.googleapis.com", "cloudrun.googleapis.com/Job": "cloudrun.googleapis.com",
		"cloud.googleapis.com/Location": "run.googleapis.com", "example.com/Job": "other", "run.googleapis.com": "other",
	} {
		if axioms.on(requestOf(celtest.Request{ResourceType: resourceType, ResourceService: service}, true)) != mayBeTrue {
			t.Errorf("%s of %s breaks an axiom", resourceType, service)
		}
	}
	testutil.Equal(t, axioms.on(requestOf(celtest.Request{ResourceService: "other"}, true)), mayBeTrue)
}
