package gcptest

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"google.golang.org/grpc/codes"
)

func accessPolicyOf(perimeter string) string {
	accessPolicy, _, _ := strings.Cut(perimeter, "/servicePerimeters/")
	return accessPolicy
}

func (f *Fake) perimeter(c call) (object, *refusal) {
	stored := f.resources[c.name]
	switch {
	case stored == nil || c.Method != http.MethodGet && c.Method != http.MethodPatch:
		return nil, notFound(c.name)
	case c.Method == http.MethodGet:
		answer := maps.Clone(stored)
		answer["name"], answer["etag"] = c.name, f.accessPolicyEtags[accessPolicyOf(c.name)]
		return answer, nil
	case c.Mask == "":
		return nil, invalid("update_mask must not be empty")
	case f.staleEtagMessage(c) != "":
		return nil, invalid("%s", f.staleEtagMessage(c))
	case c.query.Get("deletedPrincipalSyntax") != "DELETED_PRINCIPAL_SYNTAX_SUPPORT_ENABLED" && bytes.Contains(encode(stored), []byte(`"deleted:`)):
		return nil, invalid("The email address is invalid or non-existent.")
	case c.body["spec"] != nil && !hasExplicitDryRun(c, stored):
		return nil, invalid("spec may be set only with use_explicit_dry_run_spec")
	}
	name := "operations/" + c.name + f.next("/update/%d")
	return f.start(name, c.name, f.faults.EtagMovesAtOnce, func() *failure {
		if message := f.staleEtagMessage(c); message != "" {
			return &failure{codes.FailedPrecondition, message}
		}
		return f.patch(c)
	}), nil
}

// staleEtagMessage is empty if the call has the current etag, or none.
func (f *Fake) staleEtagMessage(c call) string {
	sent, current := at[string](c.body, "etag"), f.accessPolicyEtags[accessPolicyOf(c.name)]
	if sent == "" || sent == current {
		return ""
	}
	return fmt.Sprintf("The eTag provided '%s' does not match the eTag of the current version of the Access Policy, which is '%s'.", sent, current)
}

// hasExplicitDryRun reports whether the flag is set once the call is applied.
func hasExplicitDryRun(c call, stored object) bool {
	const flag = "useExplicitDryRunSpec"
	return at[bool](c.body, flag) || at[bool](stored, flag) && !strings.Contains(c.Mask, flag)
}
