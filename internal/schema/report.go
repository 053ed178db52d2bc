package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/spelling"
)

// A Report collects the findings of a check.
type Report struct{ findings []gcpcanon.Finding }

// Error adds a finding of error severity.
func (r *Report) Error(code gcpcanon.Code, path, format string, args ...any) {
	r.findings = append(r.findings, gcpcanon.Finding{Code: code, Severity: gcpcanon.SeverityError, Path: path, Message: fmt.Sprintf(format, args...)})
}

// Warn adds a finding of warning severity.
func (r *Report) Warn(code gcpcanon.Code, path, format string, args ...any) {
	r.findings = append(r.findings, gcpcanon.Finding{Code: code, Severity: gcpcanon.SeverityWarning, Path: path, Message: fmt.Sprintf(format, args...)})
}

// Findings returns each finding once, errors first.
func (r *Report) Findings() []gcpcanon.Finding {
	seen := make(map[gcpcanon.Finding]bool, len(r.findings))
	findings := slices.DeleteFunc(r.findings, func(f gcpcanon.Finding) bool {
		repeated := seen[f]
		seen[f] = true
		return repeated
	})
	slices.SortStableFunc(findings, func(a, b gcpcanon.Finding) int {
		return strings.Compare(string(a.Severity), string(b.Severity))
	})
	return findings
}

// Unknown reports the fields and enum values in n that t does not know. One
// that is nearly a known name is an error; any other may just be new.
func (r *Report) Unknown(t *Type, path string, n *doc.Node) {
	t.eachUnknown(path, n, func(path string, parent *Type, n *doc.Node) {
		code, what, typed, names := gcpcanon.CodeUnknownField, "field", n.Key, parent.FieldNames()
		if parent.kind == enumKind {
			code, what, typed, names = gcpcanon.CodeUnknownValue, "value", n.Text, parent.names
		}
		if likely := spelling.Nearest(typed, names); likely != "" {
			r.Error(code, path, "unknown %s %s; did you mean %q?", what, doc.Quote(typed), likely)
		} else {
			r.Warn(code, path, "unknown %s %s is kept and compared as it is; remove it unless the API has gained it", what, doc.Quote(typed))
		}
	})
}

// HasUnknown reports whether n holds a field or enum value that t does not
// know, at any depth.
func (t *Type) HasUnknown(n *doc.Node) bool {
	if t.kind == enumKind {
		return !slices.Contains(t.names, n.Text)
	}
	if t.ignored || t.kind < objectKind {
		return false
	}
	for i := range n.Kids {
		if kidType := t.of(&n.Kids[i]); kidType == nil || kidType.HasUnknown(&n.Kids[i]) {
			return true
		}
	}
	return false
}

// Unknowns returns each unknown field and enum value.
func (t *Type) Unknowns(path string, n *doc.Node) []Unknown {
	var found []Unknown
	t.eachUnknown(path, n, func(path string, _ *Type, n *doc.Node) { found = append(found, Unknown{path, n}) })
	return found
}

// An Unknown is a field or enum value that the schema does not know.
type Unknown struct {
	Path  string
	Value *doc.Node
}

func (t *Type) eachUnknown(path string, n *doc.Node, visit func(path string, parent *Type, n *doc.Node)) {
	if n == nil || !t.HasUnknown(n) {
		return
	}
	if t.kind == enumKind {
		visit(path, t, n)
	}
	for _, kid := range doc.Pointers(n.Kids) {
		switch kidType := t.of(kid); {
		case kidType == nil:
			visit(doc.Field(path, kid.Key), t, kid)
		case t.kind == listKind:
			kidType.eachUnknown(doc.Entry(path, t.Label(kid)), kid, visit)
		default:
			kidType.eachUnknown(doc.Field(path, kid.Key), kid, visit)
		}
	}
}
