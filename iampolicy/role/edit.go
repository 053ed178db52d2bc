package role

import (
	"slices"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

func (r Role) withText(field, text string) Role { return roleOf(r.value().With(field, doc.Text(text))) }

// WithName returns the role with another name, or with none for "".
func (r Role) WithName(name iampolicy.Role) Role { return r.withText("name", string(name)) }

// WithTitle returns the role with another title, or with none for "".
func (r Role) WithTitle(title string) Role { return r.withText("title", title) }

// WithDescription returns the role with another description, or with none for "".
func (r Role) WithDescription(description string) Role { return r.withText("description", description) }

// WithEtag returns the role with another etag, or with none for "".
func (r Role) WithEtag(etag string) Role { return r.withText("etag", etag) }

// WithStage returns the role at another stage.
func (r Role) WithStage(stage Stage) Role { return r.withText("stage", string(stage)) }

// WithPermissions returns the role with exactly these permissions.
func (r Role) WithPermissions(permissions ...string) Role {
	return roleOf(r.value().With(permissionsField, doc.TextList(sortedSet(permissions))))
}

// AddPermissions returns the role with these permissions as well as its own.
func (r Role) AddPermissions(permissions ...string) Role {
	return r.WithPermissions(append(r.Permissions(), permissions...)...)
}

// RemovePermissions returns the role without these permissions. One that it does
// not list is no error, so the edit can be repeated.
func (r Role) RemovePermissions(permissions ...string) Role {
	return r.WithPermissions(without(r.Permissions(), sortedSet(permissions))...)
}

// sortedSet returns a caller's texts as a role would hold them.
func sortedSet(texts []string) []string {
	set := make([]string, len(texts))
	for i, text := range texts {
		set[i] = doc.Clean(text)
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// without returns the texts of all that are not in the sorted list removed.
func without(all, removed []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(text string) bool {
		_, isRemoved := slices.BinarySearch(removed, text)
		return isRemoved
	})
}
