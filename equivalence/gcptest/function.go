package gcptest

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
)

func (f *Fake) function(c call) (object, *refusal) {
	stored := f.resources[c.name]
	switch {
	case stored == nil || c.Method != http.MethodGet && c.Method != http.MethodPatch:
		return nil, notFound(c.name)
	case c.Method == http.MethodGet:
		return f.readFunction(c, stored), nil
	case c.Mask == "":
		return nil, invalid("update_mask must not be empty")
	}
	parent, _, _ := strings.Cut(c.name, "/functions/")
	account := cmp.Or(at[string](c.body, "serviceConfig", "serviceAccountEmail"), computeAccount)
	name := f.next("operations/op-%d")
	if c.version == "v1" {
		project, _, _ := strings.Cut(parent, "/locations/")
		account = cmp.Or(at[string](c.body, "serviceAccountEmail"), path.Base(project)+"@appspot.gserviceaccount.com")
	} else {
		name = parent + "/" + name
	}
	if f.faults.ActAs != nil && !slices.Contains(f.faults.ActAs, account) {
		return nil, &refusal{http.StatusForbidden, "PERMISSION_DENIED", "Missing necessary permission iam.serviceAccounts.actAs on " + account}
	}
	if url := at[string](c.body, "sourceUploadUrl"); url != "" && !strings.Contains(url, "?") {
		return nil, invalid("The upload URL has no valid signature")
	}
	return f.start(name, c.name, false, func() *failure { return f.patch(c) }), nil
}

// readFunction strips the signature from an upload URL, and shows a deployment
// that is under way.
func (f *Fake) readFunction(c call, stored object) object {
	answer := maps.Clone(stored)
	if url, _, isSigned := strings.Cut(at[string](answer, "sourceUploadUrl"), "?"); isSigned {
		answer["sourceUploadUrl"] = url
	}
	isDeploying := slices.ContainsFunc(f.running, func(op *operation) bool { return op.resource == c.name })
	switch {
	case isDeploying && c.version == "v1":
		answer["status"] = "DEPLOY_IN_PROGRESS"
	case isDeploying:
		answer["state"] = "DEPLOYING"
	}
	return answer
}
