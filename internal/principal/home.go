package principal

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

//go:embed agent_projects.txt
var agentProjectList string

var agentProjects = sync.OnceValue(func() map[string]bool {
	projects := map[string]bool{}
	for line := range strings.Lines(agentProjectList) {
		if !strings.HasPrefix(line, "#") {
			projects[strings.TrimSpace(line)] = true
		}
	}
	return projects
})

// agentName captures the project's number in the names that Google gives to agents. Those of
// folders and organizations, such as service-org-1, do not match.
var agentName = usertext.Pattern(`^(?:service-p?|project-|bq-|bqcx-|p)?([0-9]+)(?:-[a-z0-9]+)?$`)

// HomeProject returns the ID or the number of the project that controls a member, as its name
// shows, or "". A service agent belongs to the project for which it acts.
func HomeProject(member string) string {
	parts := Split(member)
	pool, _ := Pool(member)
	switch {
	case parts.Deleted:
		return ""
	case parts.Type == "serviceAccount" && parts.IsEmail():
		return projectOfAccount(lowerASCII(parts.ID))
	case parts.value == projectID:
		return parts.ID
	case pool != "":
		return naming.ProjectOf(strings.TrimPrefix(pool, "iam.googleapis.com/"))
	case AccountSetOf(member) != "":
		return naming.ProjectOf(AccountSetOf(member))
	}
	if workload := legacyGKESyntax().FindStringSubmatch(member); workload != nil {
		return strings.TrimSuffix(workload[1], gkePoolSuffix)
	}
	if IsAuthorizedResource(member) {
		_, path, _ := strings.Cut(member, ":")
		project, _, _ := strings.Cut(path, "/")
		return project
	}
	return ""
}

// IsServiceAgent reports whether a member is an account that one of Google's services runs as.
// The default accounts of Compute Engine and Cloud Build are not, since they run users' code.
func IsServiceAgent(member string) bool {
	parts := Split(member)
	return parts.Type == "serviceAccount" && agentProjects()[naming.ProjectOfAccount(lowerASCII(parts.ID))]
}

func projectOfAccount(address string) string {
	name, domain, _ := strings.Cut(address, "@")
	project := naming.ProjectOfAccount(address)
	isGoogles := agentProjects()[project] || strings.HasSuffix(domain, ".google.com.iam.gserviceaccount.com") ||
		domain == "cloudservices.gserviceaccount.com" || domain == "cloudbuild.gserviceaccount.com"
	if isGoogles {
		if number := agentName().FindStringSubmatch(name); number != nil {
			return number[1]
		}
		return ""
	}
	// The accounts of the project example.com:shop have shop.example.com in their addresses.
	if id, scope, isScoped := strings.Cut(project, "."); isScoped {
		return scope + ":" + id
	}
	return project
}

// IsConsumerDomain reports whether anyone can get a Google account in a domain.
func IsConsumerDomain(domain string) bool { return domain == "gmail.com" || domain == "googlemail.com" }
