package condition

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// usualItems holds an item for the lists whose items have a known form.
var usualItems = map[string]string{
	APIPrefix + "iam.googleapis.com/modifiedGrantsByRole": "roles/owner",
}

// usualTexts holds, for each attribute, values that a real request could have.
// They serve as examples when any value but the named ones will do.
var usualTexts = map[string][]string{
	ResourceName:        {"projects/example-project", "projects/_/buckets/example-bucket", "folders/123456789012"},
	ResourceType:        {"storage.googleapis.com/Bucket", "compute.googleapis.com/Instance", "cloudresourcemanager.googleapis.com/Project", "bigquery.googleapis.com/Dataset"},
	ResourceService:     {"storage.googleapis.com", "compute.googleapis.com", "cloudresourcemanager.googleapis.com", "bigquery.googleapis.com"},
	Host:                {"app.example.com", "app.example.org"},
	Path:                {"/index.html", "/"},
	DestinationIP:       {"10.0.0.1", "192.168.0.1"},
	PrincipalType:       {"iam.googleapis.com/WorkspaceIdentity", "iam.googleapis.com/ServiceAccount", "iam.googleapis.com/WorkforcePoolIdentity", "iam.googleapis.com/WorkloadPoolIdentity"},
	PrincipalSubject:    {"someone@example.com", "someone@example.org"},
	LoadBalancingScheme: {"EXTERNAL", "EXTERNAL_MANAGED", "INTERNAL", "INTERNAL_MANAGED", "INTERNAL_SELF_MANAGED"},
}

// readableTexts makes up believable values with the prefix and the suffix.
func readableTexts(v variable, prefix, suffix string) []string {
	var texts []string
	if v.part == wholePart {
		prefix = usualBeginning(v.attribute, prefix, suffix)
	}
	// An affix such as "projects/p/secrets/db" is a believable value as it stands.
	if whole := prefix + suffix; (prefix == "" || suffix == "") && isWholeName(whole) {
		texts = append(texts, whole)
	}
	switch v.attribute {
	case DestinationIP:
		texts = append(texts, prefix+strings.Repeat("1.", max(0, 3-strings.Count(prefix+suffix, ".")))+"1"+suffix)
	case TagIDs:
		texts = append(texts, "tagValues/123456789012")
	}
	return append(texts, joinWords(prefix, "example", suffix), joinWords(prefix, "other", suffix))
}

// separators holds the characters that part the words of a name.
const separators = "/.-_@:="

// joinWords puts a word between two texts, with a hyphen where it would run into one.
func joinWords(prefix, word, suffix string) string {
	if prefix != "" && strings.TrimRight(prefix, separators) == prefix {
		word = "-" + word
	}
	if suffix != "" && strings.TrimLeft(suffix, separators) == suffix {
		word += "-"
	}
	return prefix + word + suffix
}

// usualName returns a name that suits a type of resource.
func usualName(resourceType string) string {
	_, kind, _ := strings.Cut(resourceType, "/")
	switch kind {
	case "", "Project":
		return "projects/example-project"
	case "Bucket":
		return "projects/_/buckets/example-bucket"
	case "Object":
		return "projects/_/buckets/example-bucket/objects/example"
	}
	first, size := utf8.DecodeRuneInString(kind)
	return "projects/example-project/" + string(unicode.ToLower(first)) + kind[size:] + "s/example"
}

// usualBeginning returns the prefix, or one that suits the attribute if there is
// none.
func usualBeginning(attribute, prefix, suffix string) string {
	switch {
	case prefix != "":
		return prefix
	case attribute == Path:
		return "/"
	case attribute == ResourceName && strings.HasPrefix(suffix, "/"):
		return "projects/"
	case attribute == ResourceName && !strings.HasPrefix(suffix, "projects/"):
		return "projects/_/buckets/example-bucket/objects/"
	}
	return ""
}

// isWholeName reports whether the text has a separator, but none at its end, and
// none but a slash at its beginning.
func isWholeName(text string) bool {
	return strings.ContainsAny(text, "/.") && strings.TrimRight(text, separators) == text && strings.TrimLeft(text, separators[1:]) == text
}
