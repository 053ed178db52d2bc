// Package fieldmask applies an update mask as Google's servers do. It is for the
// fake and for tests, and so shares no code with the models.
package fieldmask

import (
	"maps"
	"regexp"
	"strings"
)

var snakeStep = regexp.MustCompile(`_[a-z]`)

// Apply returns stored with the masked fields of body written to it. A masked
// field that body lacks is erased. Paths may be in camelCase or snake_case. It
// changes neither argument.
func Apply(stored, body map[string]any, mask []string) map[string]any {
	for _, path := range mask {
		path = snakeStep.ReplaceAllStringFunc(path, func(step string) string { return strings.ToUpper(step[1:]) })
		stored = withPath(stored, body, strings.Split(path, "."))
	}
	return stored
}

func withPath(stored, body map[string]any, path []string) map[string]any {
	result := map[string]any{}
	maps.Copy(result, stored)
	key := path[0]
	value, isSent := body[key]
	switch {
	case len(path) > 1:
		storedPart, _ := stored[key].(map[string]any)
		bodyPart, _ := value.(map[string]any)
		result[key] = withPath(storedPart, bodyPart, path[1:])
	case isSent:
		result[key] = value
	default:
		delete(result, key)
	}
	return result
}
