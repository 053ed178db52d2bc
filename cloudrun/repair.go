package cloudrun

import (
	"fmt"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// wrongPlaces lists the annotations where people put aliases to no effect.
var wrongPlaces = map[API][]string{
	V1: {"metadata.annotations", "spec.template.spec.template.metadata.annotations"},
	V2: {"annotations", "template.annotations", "template.template.annotations"},
}

// misplaced returns the paths of the annotations that wrongly hold aliases.
func (l *layout) misplaced(root *doc.Node) [][]string {
	var paths [][]string
	for _, place := range wrongPlaces[l.api] {
		if path := strings.Split(place, "."); root.Get(path...).Get(SecretsAnnotation) != nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// RepairAliases returns the workload with a misplaced secrets annotation moved
// to the template. In v2, which has no aliases, it writes each secret's path in
// place of its alias. It fails with [gcpcanon.ErrConflict] if two places give
// one alias to different secrets.
func (w Workload) RepairAliases() (Workload, error) {
	l, root := w.layout(), w.root.Clone()
	paths := l.misplaced(&root)
	aliases, err := l.aliases(&root)
	if err != nil {
		return Workload{}, err
	}
	if len(paths) == 0 {
		return w, nil
	}
	aliases = aliases.clone()
	for _, path := range paths {
		moved, err := ParseAliases(root.Get(path...).Str(SecretsAnnotation))
		if err != nil {
			return Workload{}, err
		}
		for alias, secret := range moved.All() {
			if other, defined := aliases.Lookup(alias); defined && other != secret {
				return Workload{}, fmt.Errorf("%w: the alias %s is %s in %s but %s elsewhere; remove the wrong one",
					gcpcanon.ErrConflict, doc.Quote(alias), secret, strings.Join(path, "."), other)
			}
			aliases.secrets[alias] = secret
		}
		deleteAnnotation(&root, path)
	}
	if l.api == V1 {
		writeAliases(&root, aliases)
	}
	for _, use := range l.uses(&root) {
		if secret, isAlias := aliases.Lookup(use.name.Text); isAlias && l.api == V2 {
			use.name.Text = secret.String()
		}
	}
	return Workload{l.model.Build(root), l}, nil
}
