package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// mustAllDiffer checks that each depot keeps its JSON, and that every call tells it from the others.
func mustAllDiffer(t *testing.T, documents ...string) {
	t.Helper()
	for i, text := range documents {
		a := bind(depot, text)
		testutil.Equal(t, string(a.JSON()), text)
		for _, other := range documents[:i] {
			b := bind(depot, other)
			aligned := testutil.Must(depot.Align(a, fileOfText(other)))
			switch {
			case a.Equal(b, nil), len(a.Changes("", b, nil)) == 0, aligned == nil:
				t.Errorf("%s passes for %s", text, other)
			case len(testutil.Must(b.Canonical(nil).Mask(a.Canonical(nil)))) != 1:
				t.Errorf("no mask turns %s into %s", other, text)
			case !bind(depot, string(aligned.JSON())).Equal(a, nil):
				t.Errorf("%s aligned with %s is %s", text, other, aligned.JSON())
			}
		}
	}
}

func TestTextsThatAreNearlyAlikeDifferWhereverTheyStand(t *testing.T) {
	for _, place := range []string{
		`{"name":%q}`, `{"grade":%q}`, `{"extra":%q}`, `{"steps":[%q]}`, `{"labels":{"a":%q}}`, `{"labels":{%q:""}}`,
		`{"rules":[{"title":%q}]}`, `{"mounts":[{"mountPath":%q}]}`, `{"grants":[{"heldBy":["a"],"role":%q}]}`,
	} {
		documents := []string{`{}`}
		for _, text := range []string{" ", "\n", "a", "A", "a ", " a", "0", "false", "null", "GRADE_UNSPECIFIED"} {
			documents = append(documents, fmt.Sprintf(place, text))
		}
		mustAllDiffer(t, documents...)
	}
	mustAllDiffer(t, `{}`, `{"maxSize":-9}`, `{"maxSize":90}`, `{"maxSize":2147483647}`)
	mustAllDiffer(t, `{}`, `{"zones":["main","side"]}`, `{"zones":["a","main"]}`)
	mustAllDiffer(t, `{}`, `{"routes":[{"share":"all"},{"share":"all"}]}`, `{"routes":[{}]}`)
}

// The library cannot know what an unknown field means, so even one that looks empty counts.
func TestAnUnknownFieldCountsWhateverItHolds(t *testing.T) {
	for _, place := range []string{
		`{%s"name":"a"}`, `{"yard":{%s"key":"k"}}`, `{"crates":[{%s"name":"a"}]}`,
		`{"rules":[{%s"title":"a"}]}`, `{"mounts":[{%s"mountPath":"a"}]}`, `{"grants":[{%s"heldBy":["a"],"role":"a"}]}`,
	} {
		documents := []string{fmt.Sprintf(place, "")}
		lacking := bind(depot, documents[0])
		for _, value := range strings.Fields(`null "" 0 "0" false {} [] [null] {"a":null}`) {
			text := fmt.Sprintf(place, `"future":`+value+",")
			documents = append(documents, text)
			holding := bind(depot, text)
			testutil.Equal(t, len(holding.At("").Unknowns()), 1)
			testutil.Equal(t, holding.Equal(lacking, []gcpcanon.Option{gcpcanon.IgnoreUnknownFields()}), true)
			testutil.Equal(t, string(lacking.KeepAllUnknown(holding).JSON()), text)
			testutil.Equal(t, string(lacking.WithUnknownOf(holding).JSON()), text)
		}
		mustAllDiffer(t, documents...)
	}
}

func TestAUsersTextIsQuotedInEveryPathAndMessage(t *testing.T) {
	const quoted = `"a.b\n{value}"`
	filled := func(pattern string) string { return strings.ReplaceAll(pattern, "TEXT", quoted) }
	root := bind(depot, filled(`{"grade":TEXT,"labels":{TEXT:"v"},"rules":[{"title":TEXT}],"yard":{TEXT:1,"cod\n":1}}`)).At("")
	key := root.Str("grade")
	testutil.Equal(t, skippedPaths([]schema.Place{root.Field("labels", key), root.Find("yard", key), root.Entries("rules")[0]}),
		filled("labels[TEXT] yard[TEXT] rules[TEXT]"))
	const kept = " is kept and compared as it is; remove it unless the API has gained it"
	testutil.Equal(t, breachesAt(root, depot.Constrained(completed(schema.Constraint{Fields: "grade", Must: schema.Absent}))), []string{
		`1 yard["cod\n"] unknown field "cod\n"; did you mean "code"?`,
		filled("1 grade grade/TEXT/"),
		filled("1 grade unknown value TEXT" + kept),
		filled("1 yard[TEXT] unknown field TEXT" + kept),
	})
	for _, text := range []string{`{"tags":TEXT}`, `{TEXT:1}`} {
		_, err := depot.BindOne(fileOfText(filled(text)))
		testutil.Equal(t, strings.HasSuffix(fmt.Sprint(err), " "+quoted), true)
	}
}
