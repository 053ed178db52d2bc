package testutil

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// PutPolicy stores the IAM policy of a resource, given as JSON.
func (f *Fake) PutPolicy(resource, document string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.storePolicy(resource, decode(document))
}

// Policy returns the JSON of a resource's IAM policy, conditions included.
func (f *Fake) Policy(resource string) []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	return encode(f.policy(resource))
}

func (f *Fake) policy(resource string) object {
	if f.policies[resource] == nil {
		return object{"etag": "ACAB"}
	}
	return f.policies[resource]
}

// storePolicy folds bindings together and drops empty ones, as Google does.
func (f *Fake) storePolicy(resource string, policy object) {
	var bindings []any
	byKey := map[string]object{}
	for _, entry := range at[[]any](policy, "bindings") {
		binding := maps.Clone(at[object](entry))
		members := at[[]any](binding, "members")
		delete(binding, "members")
		key := string(encode(binding))
		if byKey[key] == nil && len(members) > 0 {
			byKey[key], bindings = binding, append(bindings, binding)
		}
		for _, member := range members {
			if held := at[[]any](byKey[key], "members"); !slices.Contains(held, member) {
				byKey[key]["members"] = append(held, member)
			}
		}
	}
	policy["bindings"], policy["etag"], policy["version"] = bindings, f.next("BwY%09d"), 1
	if hasConditions(policy) {
		policy["version"] = 3
	}
	f.policies[resource] = policy
}

func hasConditions(policy object) bool {
	return slices.ContainsFunc(at[[]any](policy, "bindings"), func(binding any) bool { return at[object](binding, "condition") != nil })
}

func (f *Fake) iam(c call) (object, *refusal) {
	cut := strings.LastIndexByte(c.name, ':')
	resource, verb := c.name[:max(cut, 0)], c.name[cut+1:]
	if strings.Contains(resource, "/services/") {
		if f.tick(resource); f.resources[resource] == nil {
			return nil, notFound(resource)
		}
	} else if f.policies[resource] == nil {
		return nil, &refusal{http.StatusForbidden, "PERMISSION_DENIED", "The caller does not have permission"}
	}
	stored := f.policy(resource)
	if verb == "getIamPolicy" {
		if c.query.Get("options.requestedPolicyVersion") == "3" || at[float64](c.body, "options", "requestedPolicyVersion") == 3 {
			return stored, nil
		}
		return hideConditions(stored), nil
	}
	sent := at[object](c.body, "policy")
	etag, version := at[string](sent, "etag"), at[float64](sent, "version")
	switch {
	case etag != "" && etag != stored["etag"]:
		return nil, &refusal{http.StatusConflict, "ABORTED", "There were concurrent policy changes"}
	case version != 0 && version != 1 && version != 3:
		return nil, invalid("Invalid policy version %v", version)
	case version != 3 && (hasConditions(sent) || etag != "" && hasConditions(stored)):
		return nil, invalid("A policy with conditions needs version 3")
	case strings.Contains(c.Body, "_withcond_"):
		return nil, invalid("Role is not supported for this resource")
	}
	updated := maps.Clone(stored)
	for field := range strings.SplitSeq(cmp.Or(at[string](c.body, "updateMask"), "bindings,etag"), ",") {
		copyPath(updated, sent, []string{camelCase(field)})
	}
	f.storePolicy(resource, updated)
	return updated, nil
}

// hideConditions returns what a read below version 3 sees.
func hideConditions(policy object) object {
	policy = decode(string(encode(policy)))
	for _, entry := range at[[]any](policy, "bindings") {
		if binding := at[object](entry); binding["condition"] != nil {
			binding["role"] = fmt.Sprintf("%s_withcond_%.10x", binding["role"], sha256.Sum256(encode(binding["condition"])))
			delete(binding, "condition")
			policy["version"] = 1
		}
	}
	return policy
}
