package cloudrun

import (
	"fmt"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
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

// misplacedAliases returns the names that misplaced annotations define.
func (l *layout) misplacedAliases(root *doc.Node) map[string]bool {
	names := map[string]bool{}
	for _, path := range l.misplaced(root) {
		for alias := range readAliases(new(schema.Report), "", root.Get(path...).Str(SecretsAnnotation)).secrets {
			names[alias] = true
		}
	}
	return names
}

// RepairAliases returns the workload with a misplaced secrets annotation moved
// to the template, and an alias for each path that v1 would refuse. In v2, which
// has no aliases, it writes each secret's path in place of its alias. It fails
// with [gcpcanon.ErrConflict] if two places give one alias to different secrets.
func (w Workload) RepairAliases() (Workload, error) {
	return w.edit(nil, func(e *editor) error {
		for _, path := range e.misplaced(e.root) {
			moved, err := ParseAliases(e.root.Get(path...).Str(SecretsAnnotation))
			if err != nil {
				return err
			}
			for alias, secret := range moved.All() {
				if other, defined := e.defined.Lookup(alias); defined && other != secret {
					return fmt.Errorf("%w: the alias %s is %s in %s but %s elsewhere; remove the wrong one",
						gcpcanon.ErrConflict, doc.Quote(alias), secret, strings.Join(path, "."), other)
				}
				e.defined.secrets[alias] = secret
			}
			deleteAnnotation(e.root, path)
		}
		return e.repairReferences()
	})
}

func (e *editor) repairReferences() error {
	for _, use := range e.uses(e.root) {
		if secret, isAlias := e.defined.Lookup(use.name.Text); isAlias && e.api == V2 {
			use.name.Text = secret.String()
		} else if secret, err := ParseSecretRef(use.name.Text); err == nil && e.api == V1 && isAliasFor(secret.name, secret) {
			if use.name.Text, err = e.nameFor(secret); err != nil {
				return err
			}
		}
	}
	if e.api == V2 {
		clear(e.defined.secrets)
	}
	return nil
}
