package principal_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

var foldedForm = regexp.MustCompile(`(?s)^(deleted:(?:user|group|serviceAccount):)([^\[]*?@[^\[]*?)(\?uid=.*)?$|` +
	`^((?:user|group|serviceAccount):)([^\[]*@[^\[]*)()$|^((?:deleted:)?domain:)(.*)()$`)

// slowKey is a slow and obvious version of Key, which looks at eight bytes at a time.
func slowKey(member string) string {
	parts := foldedForm.FindStringSubmatch(member)
	if parts == nil {
		return member
	}
	id := []byte(parts[2] + parts[5] + parts[8])
	for i, c := range id {
		if 'A' <= c && c <= 'Z' {
			id[i] = c - 'A' + 'a'
		}
	}
	return parts[1] + parts[4] + parts[7] + string(id) + parts[3]
}

func TestKeyFoldsEveryByteAtEveryPlaceAsItsTwinDoes(t *testing.T) {
	const id = "abcdefg@hijklmnop.q"
	for _, form := range []string{"user:%", "serviceAccount:%", "domain:%", "deleted:group:%?uid=A", "principal://%", "User:%", "%"} {
		for at := range len(id) {
			for c := range 256 {
				member := strings.Replace(form, "%", id[:at]+string([]byte{byte(c)})+id[at+1:], 1)
				if got, want := principal.Key(member, new(option.Settings)), slowKey(member); got != want {
					t.Fatalf("the key of %q is %q, want %q", member, got, want)
				}
			}
		}
	}
}

func TestSplit(t *testing.T) {
	for member, want := range map[string][]any{
		"user:a@x.com":                       {"user", "a@x.com", false, true},
		"user:a@x.com?uid=1":                 {"user", "a@x.com?uid=1", false, true},
		"deleted:user:a@x.com?uid=1":         {"user", "a@x.com", true, true},
		"serviceAccount:p.svc.id.goog[a/@b]": {"serviceAccount", "p.svc.id.goog[a/@b]", false, false},
		"domain:a@x.com":                     {"domain", "a@x.com", false, false},
		"allUsers":                           {"allUsers", "", false, false},
		"allUsers:x":                         {"", "allUsers:x", false, false},
		"user":                               {"", "user", false, false},
	} {
		parts := principal.Split(member)
		testutil.Equal(t, []any{parts.Type, parts.ID, parts.Deleted, parts.IsEmail()}, want)
	}
}

func TestSetsThatANameAloneShows(t *testing.T) {
	const staff = "iam.googleapis.com/locations/global/workforcePools/staff"
	const gke = "iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/app.svc.id.goog"
	for member, want := range map[string][]string{
		"principal://" + staff + "/subject/ana":         {"principalSet://" + staff + "/*"},
		"principal://" + staff + "/subject/ns/web/sa/a": {"principalSet://" + staff + "/*"},
		"principalSet://" + staff + "/group/ops":        {"principalSet://" + staff + "/*"},
		"principal://" + gke + "/subject/ns/web/sa/a":   {"principalSet://" + gke + "/*", "principalSet://" + gke + "/namespace/web"},
		"principalSet://" + staff + "/*":                nil,
		"deleted:principal://" + staff + "/subject/ana": nil,
		"user:ana@example.com":                          nil,
	} {
		testutil.Equal(t, principal.EnclosingSets(member), want)
	}
	legacy := principal.GKEAlias("serviceAccount:app.svc.id.goog[web/a]")
	testutil.Equal(t, legacy != "" && legacy == principal.GKEAlias("principal://"+gke+"/subject/ns/web/sa/a"), true)
	testutil.Equal(t, legacy == principal.GKEAlias("principal://"+gke+"/subject/ns/a/sa/web"), false)
}
