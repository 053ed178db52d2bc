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

// slowKey is a slow and obvious version of Key.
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
		"user:a":                             {"user", "a", false, false},
		"deleted:domain:x.com?uid=1":         {"domain", "x.com?uid=1", true, false},
		"deleted:robot:R2":                   {"", "robot:R2", true, false},
		"deleted:deleted:user:a@x.com":       {"", "deleted:user:a@x.com", true, false},
		"deleted:group:a?b@x.com?uid=1":      {"group", "a?b@x.com", true, true},
		"projectOwner:x.com:app":             {"projectOwner", "x.com:app", false, false},
		"deleted:principal://a/b?uid=1":      {"principal", "//a/b?uid=1", true, false},
		"allUsers":                           {"allUsers", "", false, false},
		"allUsers:x":                         {"", "allUsers:x", false, false},
		"user":                               {"", "user", false, false},
	} {
		parts := principal.Split(member)
		testutil.Equal(t, []any{parts.Type, parts.ID, parts.Deleted, parts.IsEmail()}, want)
	}
}

func TestKeyGivesAProjectsNumberOnlyWhereAProjectIsNamed(t *testing.T) {
	s := &option.Settings{Projects: map[string]string{"app": "123", "x.com:app": "456"}}
	for member, want := range map[string]string{
		"projectOwner:x.com:app":    "projectOwner:456",
		"projectOwner:app":          "projectOwner:123",
		"projectEditor:app":         "projectEditor:123",
		"deleted:projectViewer:app": "deleted:projectViewer:123",
		"projectViewer:App":         "projectViewer:App",
		"domain:app":                "domain:app",
		"iamMember:app":             "iamMember:app",
		"app":                       "app",
		"group:Ops@example.com":     "group:ops@example.com",
	} {
		testutil.Equal(t, principal.Key(member, s), want)
	}
}

func TestKeyChangesNothingButTheCaseOfAnAddressOrDomain(t *testing.T) {
	for member, want := range map[string]string{
		"domain:Example.com.":                "domain:example.com.",
		"domain:Example.com:a":               "domain:example.com:a",
		"user: Ana.B+c@Example.com":          "user: ana.b+c@example.com",
		"user:Éa@B":                          "user:Éa@b",
		"domain:\xffZabcdefg":                "domain:\xffzabcdefg",
		"serviceAccount:p.svc.id.goog[A/@B]": "serviceAccount:p.svc.id.goog[A/@B]",
		"deleted:serviceAccount:A@b?uid=C":   "deleted:serviceAccount:a@b?uid=C",
		"iamMember:user:Ana@example.com":     "iamMember:user:Ana@example.com",
	} {
		for _, s := range []option.Settings{{}, {Projects: map[string]string{"app": "123"}}} {
			testutil.Equal(t, principal.Key(member, &s), want)
		}
	}
}

func TestKeyFoldsTheOnlyCapitalAtEitherEndOfAShortMember(t *testing.T) {
	for length := range 18 {
		rest := strings.Repeat("x", length)
		testutil.Equal(t, principal.Key("domain:A"+rest, new(option.Settings)), "domain:a"+rest)
		testutil.Equal(t, principal.Key("domain:"+rest+"Z", new(option.Settings)), "domain:"+rest+"z")
	}
}

func TestIsPublic(t *testing.T) {
	for member, want := range map[string]bool{
		"allUsers": true, "allAuthenticatedUsers": true, "principalSet://goog/public:all": true, "domain:example.com": false, "": false,
	} {
		testutil.Equal(t, principal.IsPublic(member), want)
	}
}
