package testutil

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

func decode(document string) object {
	var value object
	if err := json.Unmarshal([]byte(document), &value); err != nil {
		panic(err)
	}
	return value
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// at returns the value at a path, or the zero T.
func at[T any](value any, path ...string) T {
	for _, key := range path {
		holder, _ := value.(object)
		value = holder[key]
	}
	typed, _ := value.(T)
	return typed
}

// ApplyPatch returns a stored resource with the masked fields of body written
// to it.
func ApplyPatch(stored, body []byte, mask []string) []byte {
	patched := decode(string(stored))
	for _, path := range mask {
		copyPath(patched, decode(string(body)), strings.Split(camelCase(path), "."))
	}
	return encode(patched)
}

// copyPath writes one masked field. One that the body lacks is erased.
func copyPath(stored, body object, path []string) {
	key := path[0]
	if len(path) > 1 {
		if at[object](stored, key) == nil {
			stored[key] = object{}
		}
		copyPath(at[object](stored, key), at[object](body, key), path[1:])
	} else if value, sent := body[key]; sent {
		stored[key] = value
	} else {
		delete(stored, key)
	}
}

var snakeStep = regexp.MustCompile(`_[a-z]`)

func camelCase(path string) string {
	return snakeStep.ReplaceAllStringFunc(path, func(step string) string { return strings.ToUpper(step[1:]) })
}

// unordered lists the fields whose order Google does not promise.
var unordered = strings.Fields(`bindings members auditConfigs auditLogConfigs exemptedMembers
	resources accessLevels restrictedServices allowedServices ingressPolicies egressPolicies identities sources
	operations methodSelectors roles externalResources env volumes volumeMounts`)

// untidy returns a copy of a value as the switches say it comes back.
func (f *Fake) untidy(key string, value any) any {
	switch value := value.(type) {
	case object:
		copied := object{}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			field := f.untidy(name, value[name])
			list, isList := field.([]any)
			if isEmpty := field == nil || field == "" || field == false || isList && len(list) == 0; !isEmpty || !f.faults.DropEmpty {
				copied[name] = field
			}
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i := range value {
			copied[i] = f.untidy("", value[i])
		}
		if f.faults.Shuffle && slices.Contains(unordered, key) {
			f.random.Shuffle(len(copied), func(i, j int) { copied[i], copied[j] = copied[j], copied[i] })
		}
		return copied
	}
	return value
}
