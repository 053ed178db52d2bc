package tfplan

import (
	"net/url"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// A share is what one resource contributes to a target, on one side of the apply.
type share struct {
	*change
	resourceType
	value *doc.Node
	// unknownInName lists the attributes that keep the target from being known.
	unknownInName []string
}

// A target is something that the plan's resources configure together: a resource with
// its policies, a custom role, a perimeter or an access level.
type target struct {
	targetKey
	// The shares in kept and ended exist before the apply, and those in kept and written
	// exist after it. An update or a replacement ends one share and writes another.
	kept, ended, written []share
}

type targetKey struct {
	// kind is roleFamily, perimeterFamily or levelFamily, and empty for a resource.
	kind, name string
	// isUnknown says that part of the name is unknown. The target may then be any other,
	// or none of them, and its shares need not even belong together.
	isUnknown bool
}

func (t *target) isQuiet() bool { return len(t.ended) == 0 && len(t.written) == 0 }

// unknownName stands in a target's name for a part that is unknown.
const unknownName = "(known after apply)"

// grantAttributes are the attributes of the IAM types that do not name the target.
var grantAttributes = []string{"role", "member", "members", "condition", "policy_data"}

// targetOf returns the target of a share, and the attributes of it that are unknown.
func (j *judgement) targetOf(s share) (key targetKey, unknown []string) {
	known := func(attribute string) string {
		text := textAt(s.value, attribute)
		if text == "" {
			unknown = append(unknown, attribute)
			return unknownName
		}
		return text
	}
	switch s.form {
	case wholeForm, pluralForm:
		key = targetKey{kind: s.family, name: known("name")}
	case partForm:
		key = targetKey{kind: s.family, name: known(s.nameAttribute)}
	case roleForm:
		key.kind = roleFamily
		if s.typ == "google_project_iam_custom_role" {
			key.name = j.containerName("projects", known("project")) + "/roles/" + known("role_id")
		} else {
			key.name = j.containerName("organizations", known("org_id")) + "/roles/" + known("role_id")
		}
	case denyForm:
		key.name = j.attachmentPoint(known("parent"))
	case datasetForm, datasetEntryForm:
		parent := doc.ObjectOf(doc.Text(known("dataset_id")).As("dataset_id"), doc.Text(known("project")).As("project"))
		key.name, _ = j.resourceName(s.family, &parent)
	default:
		if container, isContainer := containers[s.family]; isContainer {
			key.name = j.containerName(container.collection, known(container.attribute))
			break
		}
		var parent doc.Node
		for _, attribute := range s.value.Kids {
			if !slices.Contains(grantAttributes, attribute.Key) && !slices.Contains(bookkeeping, attribute.Key) {
				parent.Kids = append(parent.Kids, attribute)
			}
		}
		key.name, unknown = j.resourceName(s.family, &parent)
	}
	key.isUnknown = len(unknown) > 0
	return key, unknown
}

// containers holds the families of the resource hierarchy. Their targets have the names
// that Google gives them, because deny policies and custom roles refer to them too.
var containers = map[string]struct{ collection, attribute string }{
	"project":      {"projects", "project"},
	"folder":       {"folders", "folder"},
	"organization": {"organizations", "org_id"},
}

func (j *judgement) containerName(collection, name string) string {
	id := strings.TrimPrefix(name, collection+"/")
	if collection == "projects" {
		id = j.projectID(id)
	}
	return collection + "/" + id
}

// attachmentPoint returns the target that the parent of a deny policy names.
func (j *judgement) attachmentPoint(parent string) string {
	decoded, err := url.PathUnescape(parent)
	if err != nil {
		return parent
	}
	name := strings.TrimPrefix(decoded, "cloudresourcemanager.googleapis.com/")
	if strings.HasPrefix(name, "projects/") {
		return j.containerName("projects", name)
	}
	return name
}

// projectID returns the ID of a project that is given by a number whose ID is known.
func (j *judgement) projectID(project string) string {
	if id, isKnown := j.projectIDs[project]; isKnown {
		return id
	}
	return project
}
