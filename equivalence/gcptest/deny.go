package gcptest

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
)

var denyPath = regexp.MustCompile(`^v2(beta)?/policies/.+/denypolicies`)

func isDenyPolicy(name string) bool { return strings.Contains(name, "/denypolicies/") }

// escapeAttachmentPoint restores the escaped slashes in the name of a deny policy or
// of its operation. Google's Go client escapes them a second time, and others do not.
func escapeAttachmentPoint(name string) string {
	rest, isPolicy := strings.CutPrefix(name, "policies/")
	point, _, isDeny := strings.Cut(rest, "/denypolicies")
	if !isPolicy || !isDeny {
		return name
	}
	return "policies/" + strings.ReplaceAll(point, "/", "%2F") + rest[len(point):]
}

// stampDenyPolicy sets what the server sets.
func (f *Fake) stampDenyPolicy(name string, policy object) {
	now := time.Now().UTC().Format(time.RFC3339Nano)
	policy["name"], policy["kind"], policy["etag"], policy["updateTime"] = name, "DenyPolicy", f.next("MTc%09d"), now
	if policy["uid"] == nil {
		policy["uid"], policy["createTime"] = f.next("00000000-0000-0000-0000-%012d"), now
	}
}

func (f *Fake) denyPolicy(c call) (object, *refusal) {
	stored := f.resources[c.name]
	switch {
	case c.Method == http.MethodGet && strings.HasSuffix(c.name, "/denypolicies"):
		return f.listDenyPolicies(c.name), nil
	case stored == nil || c.Method != http.MethodGet && c.Method != http.MethodPut:
		return nil, notFound(c.name)
	case c.Method == http.MethodGet:
		return stored, nil
	case c.body["etag"] != stored["etag"]:
		return nil, concurrentChange
	}
	for _, rule := range at[[]any](c.body, "rules") {
		if slices.Contains(at[[]any](rule, "denyRule", "exceptionPrincipals"), "principalSet://goog/public:all") {
			return nil, invalid("principalSet://goog/public:all cannot be an exception")
		}
	}
	return f.start(c.name+f.next("/operations/%016x"), c.name, f.faults.EtagMovesAtOnce, func() *failure { return f.putDenyPolicy(c) }), nil
}

// putDenyPolicy writes the two fields that an update can change.
func (f *Fake) putDenyPolicy(c call) *failure {
	switch stored := f.resources[c.name]; {
	case stored == nil:
		return &failure{codes.NotFound, c.name + " was deleted"}
	case c.body["etag"] != stored["etag"]:
		return &failure{codes.Aborted, concurrentChange.message}
	}
	updated := maps.Clone(f.resources[c.name])
	delete(updated, "rules")
	delete(updated, "displayName")
	if rules := at[[]any](c.body, "rules"); len(rules) > 0 {
		updated["rules"] = rules
	}
	if displayName := at[string](c.body, "displayName"); displayName != "" {
		updated["displayName"] = displayName
	}
	f.store(c.name, updated)
	return nil
}

// listDenyPolicies leaves out the rules, as Google does.
func (f *Fake) listDenyPolicies(parent string) object {
	var policies []any
	for _, name := range slices.Sorted(maps.Keys(f.resources)) {
		if strings.HasPrefix(name, parent+"/") {
			entry := maps.Clone(f.resources[name])
			delete(entry, "rules")
			delete(entry, "etag")
			policies = append(policies, entry)
		}
	}
	if policies == nil {
		return object{}
	}
	return object{"policies": policies}
}
