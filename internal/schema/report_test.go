package schema_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestAPlaceKnowsItsPathAndTheNearestLine(t *testing.T) {
	root := bind(club, `name: n
hall:
  code: "1"
  future:
    deep: x
labels:
  a.b: "1"
  c: "2"
teams:
- sport: chess
  players:
  - ana
  - ben
- note: n
`).At("club")
	built := root.Field("hall").Labelled(schema.Text.Build(doc.Text("made")), "label")
	for _, c := range []struct {
		name   string
		places []schema.Place
		want   []string
	}{
		{"a field", []schema.Place{root, root.Field("hall", "code")}, []string{"1 club ", "3 club.hall.code 1"}},
		{"an absent field", []schema.Place{root.Field("hall", "key"), root.Field("door", "key")}, []string{"2 club.hall.key ", "1 club.door.key "}},
		{"an unknown field", []schema.Place{root.Find("hall", "future", "deep"), root.Find("hall", "other")}, []string{"5 club.hall.future.deep x", "2 club.hall.other "}},
		{"a value that was built", []schema.Place{built}, []string{"2 club.hall[label] made"}},
		{"a map", root.Entries("labels"), []string{`7 club.labels["a.b"] 1`, "8 club.labels.c 2"}},
		{"an object", root.Entries("hall"), []string{"3 club.hall.code 1", "4 club.hall.future "}},
		{"a set of objects", root.Entries("teams"), []string{"14 club.teams ", `10 club.teams["chess"] `}},
		{"a set of texts", root.Entries("teams")[1].Entries("players"), []string{`12 club.teams["chess"].players ana`, `13 club.teams["chess"].players ben`}},
		{"an absent list", root.Entries("steps"), nil},
		{"text on its own", []schema.Place{{}}, []string{"0  "}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var report schema.Report
			for _, place := range c.places {
				report.Add(gcpcanon.SeverityError, "code", place, place.Raw().Str())
			}
			var got []string
			for _, f := range report.Findings() {
				got = append(got, fmt.Sprint(f.Line, " ", f.Path, " ", f.Message))
			}
			testutil.Equal(t, got, c.want)
		})
	}
}

func TestFindingsAreGradedAndEachIsGivenOnce(t *testing.T) {
	root := bind(club, "name: n\nsteps:\n- a\n- b").At("")
	steps := root.Entries("steps")
	var report schema.Report
	report.Warn("odd", root.Field("name"), "%s is odd", "it")
	report.Error("bad", steps[1], "%d are bad", 2)
	report.Error("bad", steps[0], "%d are bad", 2)
	report.Warn("late", steps[0], "late")
	finding := func(severity gcpcanon.Severity, code gcpcanon.Code) gcpcanon.Finding {
		f := map[gcpcanon.Code]gcpcanon.Finding{
			"odd":  {Path: "name", Line: 1, Message: "it is odd"},
			"bad":  {Path: "steps", Line: 4, Message: "2 are bad"},
			"late": {Path: "steps", Line: 3, Message: "late"},
		}[code]
		f.Severity, f.Code = severity, code
		return f
	}
	const fails, warns = gcpcanon.SeverityError, gcpcanon.SeverityWarning
	for _, c := range []struct {
		option gcpcanon.Option
		want   []gcpcanon.Finding
	}{
		{gcpcanon.Silence("odd"), []gcpcanon.Finding{finding(fails, "bad"), finding(warns, "late")}},
		{gcpcanon.Silence("bad"), []gcpcanon.Finding{finding(warns, "odd"), finding(warns, "late")}},
		{gcpcanon.WithSeverity("late", fails), []gcpcanon.Finding{finding(fails, "bad"), finding(fails, "late"), finding(warns, "odd")}},
		{nil, []gcpcanon.Finding{finding(fails, "bad"), finding(warns, "odd"), finding(warns, "late")}},
	} {
		testutil.Equal(t, report.Findings(c.option), c.want)
		testutil.Equal(t, schema.Regraded(report.Findings(), c.option), c.want)
	}
	testutil.Equal(t, schema.Regraded(report.Findings(), gcpcanon.Silence("odd"), gcpcanon.Silence("bad")), []gcpcanon.Finding{finding(warns, "late")})
	testutil.Equal(t, report.Findings(gcpcanon.WithSeverity("bad", warns)), []gcpcanon.Finding{finding(warns, "odd"), finding(warns, "bad"), finding(warns, "late")})
}

func TestFindingsThatDifferInMoreThanALineAreAllKeptInOrder(t *testing.T) {
	var all, errs, warnings []gcpcanon.Finding
	for i := range 32 {
		// Every mix of two paths, codes and severities and four messages occurs once.
		f := gcpcanon.Finding{Path: strconv.Itoa(i / 2 % 2), Code: gcpcanon.Code(strconv.Itoa(i / 4 % 2)), Message: strconv.Itoa(i / 8)}
		if i%2 == 0 {
			f.Severity = gcpcanon.SeverityWarning
			warnings = append(warnings, f)
		} else {
			f.Severity = gcpcanon.SeverityError
			errs = append(errs, f)
		}
		all = append(all, f)
	}
	testutil.Equal(t, schema.Regraded(all), slices.Concat(errs, warnings))
}

func TestWhatIsUnknownIsAnErrorOnlyIfItIsNearlyKnown(t *testing.T) {
	const kept = " is kept and compared as it is; remove it unless the API has gained it"
	const fails, warns = gcpcanon.SeverityError, gcpcanon.SeverityWarning
	const field, value = gcpcanon.CodeUnknownField, gcpcanon.CodeUnknownValue
	for text, want := range map[string]gcpcanon.Finding{
		"hall: {cdoe: x}": {Severity: fails, Code: field, Path: "hall.cdoe", Message: `unknown field "cdoe"; did you mean "code"?`},
		"hall: {tier: x}": {Severity: warns, Code: field, Path: "hall.tier", Message: `unknown field "tier"` + kept},
		"tier: GLOD":      {Severity: fails, Code: value, Path: "tier", Message: `unknown value "GLOD"; did you mean "GOLD"?`},
		"tier: SILVER":    {Severity: warns, Code: value, Path: "tier", Message: `unknown value "SILVER"` + kept},
	} {
		var report schema.Report
		report.Unknown(bind(club, text).At(""))
		want.Line = 1
		testutil.Equal(t, report.Findings(), []gcpcanon.Finding{want})
	}
}
