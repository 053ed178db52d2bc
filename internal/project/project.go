// Package project applies the caller's map of project IDs to numbers.
package project

import (
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/option"
)

// IsNumber reports whether project is a project number and not an ID.
func IsNumber(project string) bool {
	return project != "" && strings.Trim(project, "0123456789") == ""
}

// Key returns the project's number if the caller gave it, and else project.
func Key(project string, s *option.Settings) string {
	if number, ok := s.ProjectNumbers[project]; ok {
		return number
	}
	return project
}

// Of returns the project in a name that starts with "projects/", or "".
func Of(name string) string {
	rest, ok := strings.CutPrefix(name, "projects/")
	if !ok {
		return ""
	}
	project, _, _ := strings.Cut(rest, "/")
	return project
}

// NameKey applies Key to the project in a resource name.
func NameKey(name string, s *option.Settings) string {
	if len(s.ProjectNumbers) == 0 {
		return name
	}
	id := Of(name)
	if number, ok := s.ProjectNumbers[id]; ok {
		return "projects/" + number + name[len("projects/")+len(id):]
	}
	return name
}
