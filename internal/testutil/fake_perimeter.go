package testutil

import (
	"bytes"
	"maps"
	"net/http"
	"strings"
)

func (f *Fake) perimeter(c call) (object, *refusal) {
	stored := f.resources[c.name]
	if stored == nil {
		return nil, notFound(c.name)
	}
	accessPolicy, _, _ := strings.Cut(c.name, "/servicePerimeters/")
	if c.Method == http.MethodGet {
		answer := maps.Clone(stored)
		answer["name"], answer["etag"] = c.name, f.etags[accessPolicy]
		return answer, nil
	}
	if etag := at[string](c.body, "etag"); etag != "" && etag != f.etags[accessPolicy] {
		return nil, invalid("The eTag provided '%s' does not match the eTag of the current version of the Access Policy, which is '%s'.",
			etag, f.etags[accessPolicy])
	}
	if c.query.Get("deletedPrincipalSyntax") != "DELETED_PRINCIPAL_SYNTAX_SUPPORT_ENABLED" && bytes.Contains(encode(stored), []byte(`"deleted:`)) {
		return nil, invalid("The email address is invalid or non-existent.")
	}
	if explicit := at[bool](c.body, "useExplicitDryRunSpec"); c.body["spec"] != nil && !explicit &&
		(strings.Contains(c.Mask, "useExplicitDryRunSpec") || !at[bool](stored, "useExplicitDryRunSpec")) {
		return nil, invalid("spec may be set only with use_explicit_dry_run_spec")
	}
	return f.patch(c, f.next("operations/"+c.name+"/update/%d"))
}
