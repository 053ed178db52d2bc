package principal

import (
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// poolForms are the names of a workforce pool, a workload pool and the trust domain of agents. A
// star stands for a part of one step. A regular expression would take a third of an audit's time.
var poolForms = []string{
	"iam.googleapis.com/locations/*/workforcePools/*",
	"iam.googleapis.com/projects/*/locations/*/workloadIdentityPools/*",
	"*.system.id.goog",
}

// Pool returns the identity pool of a principal or principalSet, such as
// "iam.googleapis.com/locations/global/workforcePools/staff", and what follows it.
// Both are empty for any other member.
func Pool(member string) (pool, rest string) {
	path, isFederated := strings.CutPrefix(member, "principal://")
	if !isFederated {
		path, isFederated = strings.CutPrefix(member, "principalSet://")
	}
	if !isFederated {
		return "", ""
	}
	for _, form := range poolForms {
		if rest := afterForm(path, form); rest != "" {
			return path[:len(path)-len(rest)-1], rest
		}
	}
	return "", ""
}

// afterForm returns the steps of a path that follow one of the poolForms, or "".
func afterForm(path, form string) string {
	for wanted := range strings.SplitSeq(form, "/") {
		var step string
		step, path, _ = strings.Cut(path, "/")
		ending, isOpen := strings.CutPrefix(wanted, "*")
		fillsStar := isOpen && len(step) > len(ending) && strings.HasSuffix(step, ending)
		if !fillsStar && (isOpen || step != wanted) {
			return ""
		}
	}
	return path
}

// EnclosingSets returns the other sets that hold all of a member, as its name alone shows:
// its whole pool and, for a GKE workload, its namespace. An authorized view of BigQuery,
// which stands as view:PROJECT/DATASET/ID, is among the views of its dataset.
func EnclosingSets(member string) []string {
	if view, isView := strings.CutPrefix(member, "view:"); isView {
		return []string{"dataset:" + view[:strings.LastIndexByte(view, '/')+1] + "VIEWS"}
	}
	pool, rest := Pool(member)
	if pool == "" || rest == "*" && strings.HasPrefix(member, "principalSet:") {
		return nil
	}
	sets := []string{"principalSet://" + pool + "/*"}
	parts := strings.Split(rest, "/")
	isWorkload := len(parts) == 5 && parts[0] == "subject" && parts[1] == "ns" && parts[3] == "sa"
	if isWorkload && strings.HasSuffix(pool, gkePoolSuffix) {
		sets = append(sets, "principalSet://"+pool+"/namespace/"+parts[2])
	}
	return sets
}

const gkePoolSuffix = ".svc.id.goog"

var legacyGKESyntax = usertext.Pattern(`^serviceAccount:([^\[/]+\.svc\.id\.goog)\[([^/]+)/([^/]+)\]$`)

// GKEAlias returns one spelling for the two ways to name a member of a GKE pool,
// or "" for any other member. The legacy way lacks the project's number, so the
// alias has a dash in its place.
func GKEAlias(member string) string {
	if !strings.Contains(member, gkePoolSuffix) {
		return ""
	}
	const pools = "://iam.googleapis.com/projects/-/locations/global/workloadIdentityPools/"
	if parts := legacyGKESyntax().FindStringSubmatch(member); parts != nil {
		return "principal" + pools + parts[1] + "/subject/ns/" + parts[2] + "/sa/" + parts[3]
	}
	pool, rest := Pool(member)
	if !strings.HasSuffix(pool, gkePoolSuffix) {
		return ""
	}
	return Split(member).Type + pools + pool[strings.LastIndexByte(pool, '/')+1:] + "/" + rest
}

// IsByUID reports whether a member is a GKE workload that is named by the UID of its
// Kubernetes service account. It may be any workload of its pool that is named otherwise.
func IsByUID(member string) bool {
	return strings.Contains(member, gkePoolSuffix+"/kubernetes.serviceaccount.uid/")
}
