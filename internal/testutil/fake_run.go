package testutil

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// The fake's v1 endpoint serves one region, and its projects have one number.
const (
	Region        = "us-central1"
	ProjectNumber = "100200300400"

	computeAccount = ProjectNumber + "-compute@developer.gserviceaccount.com"
)

// DeleteService deletes a service, and with it its policy; see Faults.LateClear.
func (f *Fake) DeleteService(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.deleteService(name)
}

func (f *Fake) deleteService(name string) {
	delete(f.resources, name)
	f.clearIn[name] = f.faults.LateClear
	if f.faults.LateClear == 0 {
		delete(f.policies, name)
	}
}

// tick counts a request about a service towards a late clearing of its policy.
func (f *Fake) tick(name string) {
	if f.clearIn[name] > 0 {
		if f.clearIn[name]--; f.clearIn[name] == 0 {
			delete(f.policies, name)
		}
	}
}

// stampService gives a service what the server adds.
func (f *Fake) stampService(service object) {
	metadata := at[object](service, "metadata")
	if metadata == nil {
		service["uid"] = cmp.Or(at[string](service, "uid"), f.next("uid-%d"))
		return
	}
	metadata["uid"], metadata["resourceVersion"] = cmp.Or(at[string](metadata, "uid"), f.next("uid-%d")), f.next("AAY%d")
	if metadata["annotations"] == nil {
		metadata["annotations"] = object{}
	}
	at[object](metadata, "annotations")["serving.knative.dev/creator"] = "deployer@example.com"
	if pod := at[object](service, "spec", "template", "spec"); pod != nil {
		pod["serviceAccountName"] = cmp.Or(at[string](pod, "serviceAccountName"), computeAccount)
		pod["timeoutSeconds"] = cmp.Or(at[float64](pod, "timeoutSeconds"), 300)
	}
}

// service answers a v2 read. Of a service that was written in v1 it tells only
// the name and uid.
func (f *Fake) service(c call) (object, *refusal) {
	f.tick(c.name)
	stored := f.resources[c.name]
	switch {
	case stored == nil || c.Method != http.MethodGet:
		return nil, notFound(c.name)
	case stored["metadata"] != nil:
		return object{"name": c.name, "uid": at[string](stored, "metadata", "uid")}, nil
	}
	return stored, nil
}

// knativeService answers serving.knative.dev/v1/namespaces/P/services[/S].
func (f *Fake) knativeService(c call) (object, *refusal) {
	parts := append(strings.Split(c.name, "/"), at[string](c.body, "metadata", "name"))
	if len(parts) < 6 {
		return nil, notFound(c.name)
	}
	name := "projects/" + parts[3] + "/locations/" + Region + "/services/" + parts[5]
	f.tick(name)
	stored := f.resources[name]
	switch sentVersion := at[string](c.body, "metadata", "resourceVersion"); {
	case stored == nil && c.Method != http.MethodPost:
		return nil, notFound(name)
	case c.Method == http.MethodGet:
		return stored, nil
	case c.Method == http.MethodDelete:
		f.deleteService(name)
		return object{"status": "Success"}, nil
	case at[string](c.body, "metadata", "annotations", "run.googleapis.com/secrets") != "":
		return nil, invalid("Annotation 'run.googleapis.com/secrets' is not supported on resources of kind 'Service'")
	case stored != nil && c.Method == http.MethodPost:
		return nil, &refusal{http.StatusConflict, "ALREADY_EXISTS", name + " already exists"}
	case sentVersion != "" && sentVersion != at[string](stored, "metadata", "resourceVersion"):
		return nil, &refusal{http.StatusConflict, "ABORTED", "Conflict for resource " + name}
	case at[object](c.body, "metadata") == nil:
		return nil, invalid("metadata is required")
	}
	at[object](c.body, "metadata")["uid"] = at[string](stored, "metadata", "uid")
	f.store(name, c.body)
	return c.body, nil
}

func (f *Fake) function(c call) (object, *refusal) {
	stored := f.resources[c.name]
	if stored == nil {
		return nil, notFound(c.name)
	}
	if c.Method == http.MethodGet {
		answer := decode(string(encode(stored)))
		if url, _, signed := strings.Cut(at[string](answer, "sourceUploadUrl"), "?"); signed {
			answer["sourceUploadUrl"] = url
		}
		return answer, nil
	}
	parent, _, _ := strings.Cut(c.name, "/functions/")
	account, operation := cmp.Or(at[string](c.body, "serviceConfig", "serviceAccountEmail"), computeAccount), parent+"/operations/op-%d"
	if c.version == "v1" {
		account, operation = cmp.Or(at[string](c.body, "serviceAccountEmail"), strings.Split(c.name, "/")[1]+"@appspot.gserviceaccount.com"), "operations/op-%d"
	}
	if f.faults.ActAs != nil && !slices.Contains(f.faults.ActAs, account) {
		return nil, &refusal{http.StatusForbidden, "PERMISSION_DENIED", "Missing necessary permission iam.serviceAccounts.actAs on " + account}
	}
	if url := at[string](c.body, "sourceUploadUrl"); url != "" && !strings.Contains(url, "?") {
		return nil, invalid("The upload URL has no valid signature")
	}
	return f.patch(c, f.next(operation))
}
