package equivtest

import (
	"strings"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/equivalence"
)

// A workload's secret volumes and aliases have names that only tie one part of it
// to another. Their rules span several fields, so they are not in its table.

// isLocalName reports whether a field defines such a name.
func isLocalName(at site, field string) bool {
	return field == secretsAnnotation || field == "name" && at.field() == "volumes" && at.value["secret"] != nil
}

// A reference is one field that holds such a name.
type reference struct {
	holder object
	key    string
}

// renameInWorkload renames some secret volumes and aliases, and shuffles the aliases.
func (d drawer) renameInWorkload(workload object) {
	text := string(encode(workload))
	volumes, secrets := map[string][]reference{}, map[string][]reference{}
	refer := func(references map[string][]reference, at site, key string) {
		name := textAt(at.value, key)
		references[name] = append(references[name], reference{at.value, key})
	}
	var secretVolumes []string
	var annotations object
	for _, at := range sitesOf(equivalence.CloudRun, workload) {
		switch field := at.field(); {
		case strings.Contains(at.path, "sandboxes"): // The library does not follow names into them.
		case field == "volumes" || field == "volumeMounts":
			refer(volumes, at, "name")
			if isLocalName(at, "name") {
				secretVolumes = append(secretVolumes, textAt(at.value, "name"))
			}
		case field == "secretKeyRef":
			refer(secrets, at, "name")
		case field == "secret" && len(listAt(at.value, "items")) > 0:
			refer(secrets, at, "secretName")
		case at.path == "spec.template.metadata.annotations":
			annotations = at.value
		}
	}
	for _, name := range secretVolumes {
		d.rename(text, name, volumes[name])
	}
	if annotation := textAt(annotations, secretsAnnotation); annotation != "" {
		entries := strings.Split(annotation, ",")
		for i, entry := range entries {
			alias, path, _ := strings.Cut(entry, ":")
			entries[i] = d.rename(text, alias, secrets[alias]) + ":" + path
		}
		annotations[secretsAnnotation] = strings.Join(rapid.Permutation(entries).Draw(d.t, "aliases"), ",")
	}
}

// rename sometimes gives the references another name, and returns the one they have.
func (d drawer) rename(document, name string, references []reference) string {
	fresh := name + "-0a1b"
	// A name is changed only if every use of it is a known reference. Any other
	// use, such as in an argument, could reach the container and so change the
	// meaning.
	if len(references) != strings.Count(document, `"`+name+`"`) || strings.Contains(document, fresh) || !d.oneIn(2) {
		return name
	}
	for _, r := range references {
		r.holder[r.key] = fresh
	}
	return fresh
}
