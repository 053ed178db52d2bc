package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func constrainedShape() *schema.Type {
	return schema.Object(schema.Fields{
		"name kind": schema.Text,
		"size":      schema.Int,
		"tags":      schema.Texts,
		"labels":    schema.TextMap,
		"parts": schema.List(schema.Object(schema.Fields{
			"id":    schema.Text,
			"probe": schema.Object(schema.Fields{"path port": schema.Text}),
		})),
	})
}

// completed gives a row the parts that these tests do not care about.
func completed(row schema.Constraint) []schema.Constraint {
	row.Code, row.Severity, row.Evidence = "code", gcpcanon.SeverityError, "It is a test."
	if row.Message == "" {
		row.Message = "{field}/{value}/{detail}"
	}
	return []schema.Constraint{row}
}

func TestConstraintsReportEachBreachWhereItIs(t *testing.T) {
	const document = `name: "{field}"
size: 7
tags:
- ok
- Bad
labels:
  Key: v
parts:
- id: a
- id: a
  probe: {path: /, port: http}
`
	isLower := func(text string) bool { return text == strings.ToLower(text) }
	isLarge := schema.Guard{Name: "it is large", Holds: func(s schema.Site) bool { return s.Root().Str("size") == "7" }}
	isNamedB := schema.Guard{Name: "it is b", Holds: func(s schema.Site) bool { return s.Outer(1).Str("id") == "b" }}
	for _, c := range []struct {
		row  schema.Constraint
		want []string
	}{
		{schema.Constraint{Fields: "name tags kind", Must: schema.Form("lower", "[a-z]+")}, []string{`1 name name/"{field}"/`, `5 tags tags/"Bad"/`}},
		{schema.Constraint{Fields: "size", Must: schema.Between(1, 6)}, []string{`2 size size/"7"/`}},
		{schema.Constraint{Fields: "size", Must: schema.Between(7, 7)}, nil},
		{schema.Constraint{Fields: "tags", Must: schema.MaxLength(2)}, []string{`5 tags tags/"Bad"/3`}},
		{schema.Constraint{Fields: "tags labels", Must: schema.MaxEntries(1), Message: "{detail}"}, []string{`3 tags 2`}},
		{schema.Constraint{Fields: "labels", Must: schema.Keys("lower", isLower)}, []string{`7 labels.Key labels/"Key"/`}},
		{schema.Constraint{In: "labels", Fields: "Key other", Must: schema.OneOf("w")}, []string{`7 labels.Key Key/"v"/`}},
		{schema.Constraint{Fields: "parts", Must: schema.Unique("id")}, []string{`10 parts parts/"a"/`}},
		{schema.Constraint{Fields: "size", Must: schema.Needs("kind")}, []string{`2 size size/"7"/`}},
		{schema.Constraint{Fields: "size", Must: schema.Needs("name")}, nil},
		{schema.Constraint{In: "*.probe", Fields: "path port", Must: schema.AtMostOne, When: isLarge, Message: "{detail}"}, []string{`11 parts.probe path and port`}},
		{schema.Constraint{In: "*.probe", Fields: "path port", Must: schema.AtMostOne, When: isNamedB}, nil},
		{schema.Constraint{In: "*.probe", Fields: "path", Must: schema.Required}, nil},
		{schema.Constraint{In: "*.probe", Fields: "path port", Must: schema.AtLeastOne, EvenIfAbsent: true, Message: "{fields}"}, []string{`9 parts.probe path or port`}},
	} {
		model := schema.Model{Type: constrainedShape(), Kind: detect.IAM}
		file := testutil.Must(doc.Read([]byte(document)))
		value := testutil.Must(model.Bind(detect.Document{Root: &file.Roots[0], IsYAML: true}))
		var report schema.Report
		model.Constrained(completed(c.row)).Check(&report, value.At(""))
		var got []string
		for _, f := range report.Findings() {
			got = append(got, fmt.Sprint(f.Line, " ", f.Path, " ", f.Message))
		}
		testutil.Equal(t, got, c.want)
	}
}

func TestASlipInAConstraintPanics(t *testing.T) {
	for name, table := range map[string][]schema.Constraint{
		"misspelt field":      completed(schema.Constraint{Fields: "name title", Must: schema.Required}),
		"misspelt path":       completed(schema.Constraint{In: "parts *.prob", Fields: "id", Must: schema.Required}),
		"misspelt companion":  completed(schema.Constraint{Fields: "name", Must: schema.Needs("knid")}),
		"misspelt key":        completed(schema.Constraint{Fields: "parts", Must: schema.Unique("di")}),
		"form of objects":     completed(schema.Constraint{Fields: "parts", Must: schema.Form("any", ".*")}),
		"no requirement":      completed(schema.Constraint{Fields: "name"}),
		"no code or evidence": {{Fields: "name", Must: schema.Required}},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if message, _ := recover().(string); !strings.HasPrefix(message, "gcpcanon: ") {
					t.Errorf("got the panic %q, want a report of the slip", message)
				}
			}()
			constrainedShape().Constrained(table)
		})
	}
}
