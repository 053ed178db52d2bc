package cloudrun

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/mountpath"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Check returns the workload's problems, errors first. docs/checks.md lists
// them.
func (w Workload) Check() []gcpcanon.Finding { return w.CheckWith() }

// CheckWith is [Workload.Check] under options, such as [gcpcanon.WithSeverity].
func (w Workload) CheckWith(opts ...gcpcanon.Option) []gcpcanon.Finding {
	l, root := w.layout(), w.value().At("")
	c := checker{Report: new(schema.Report), resolver: resolver{layout: l, root: root.Value}}
	c.Unknown(root)
	c.annotations(root)
	pod := root.Field(l.pod...)
	declared := map[string]bool{}
	for _, volume := range pod.Entries("volumes") {
		if declared[volume.Str("name")] {
			c.Error(gcpcanon.CodeMountConflict, volume, "several volumes have this name; rename one")
		}
		declared[volume.Str("name")] = true
		if source := volume.Field("secret"); source.Exists() {
			c.volume(source)
		}
	}
	containers, secretVolumes := pod.Items("containers"), c.secretVolumes()
	for i, container := range containers {
		label := ""
		if name := containerName(containers, i); name != "" {
			label = doc.Quote(name)
		}
		at := pod.Field("containers").Labelled(container, label)
		c.env(at)
		c.mounts(at, declared, secretVolumes)
	}
	return c.Findings(opts...)
}

type checker struct {
	*schema.Report
	resolver
}

func (c *checker) annotations(root schema.Place) {
	for _, path := range c.misplaced(c.root) {
		mend := "move it to " + strings.Join(aliasPath, ".")
		if c.api == V2 {
			mend = "v2 has no aliases, so remove it and name each secret as projects/PROJECT/secrets/NAME"
		}
		annotation := root.Find(path...).Find(SecretsAnnotation)
		c.Error(gcpcanon.CodeAliasMisplaced, annotation, "the annotation resolves nothing here; %s", mend)
		readAliases(c.Report, annotation, annotation.Str())
	}
	if c.api != V1 {
		return
	}
	annotation := root.Field(aliasPath...).Field(SecretsAnnotation)
	c.defined = readAliases(c.Report, annotation, annotation.Str())
	used := c.usedNames()
	for alias := range c.defined.All() {
		if !used[alias] {
			c.Warn(gcpcanon.CodeAliasUnused, annotation, "nothing uses the alias %s; remove it, or mend the reference that meant it", doc.Quote(alias))
		}
	}
}

func (c *checker) secretName(at schema.Place, name string) {
	switch secret, err := ParseSecretRef(name); {
	case c.api == V1 && strings.Contains(name, "/"):
		c.Error(gcpcanon.CodeSecretPathInV1, at, "v1 refuses the path %s; define an alias for it in %s and name that",
			doc.Quote(name), doc.Field(strings.Join(aliasPath, "."), SecretsAnnotation))
		if secret.location != "" {
			reportRegional(c.Report, at, secret)
		}
	case err != nil || secret.version != "":
		c.Error(gcpcanon.CodeInvalidSecret, at, "%s is not a secret; write NAME or projects/PROJECT/secrets/NAME, without a version", doc.Quote(name))
	case secret.location != "":
		reportRegional(c.Report, at, secret)
	}
}

func (c *checker) secretVersion(at schema.Place, holder schema.Value) {
	const mend = `the secret has no version; set %s to "latest" or a number`
	if holder.Str(c.version) != "" {
		return
	}
	if c.api == V1 {
		c.Error(gcpcanon.CodeInvalidSecret, at, mend, c.version)
	} else { // The v2 API does not mark it as required.
		c.Warn(gcpcanon.CodeInvalidSecret, at, mend, c.version)
	}
}

func (c *checker) env(container schema.Place) {
	count := map[string]int{}
	for _, variable := range container.Items("env") {
		count[variable.Str("name")]++
	}
	for _, variable := range container.Entries("env") {
		ref := c.envRef(variable.Value)
		if !ref.Exists() {
			continue
		}
		c.secretName(variable, ref.Str(c.envSecret))
		c.secretVersion(variable, ref)
		if variable.Str("value") != "" || count[variable.Str("name")] > 1 {
			c.Error(gcpcanon.CodeConflictingFields, variable, "a variable that comes from a secret can have no other value; remove that")
		}
	}
}

func (c *checker) volume(source schema.Place) {
	c.secretName(source, source.Str(c.volumeSecret))
	seen := map[string]bool{}
	for _, item := range source.Entries("items") {
		file := item.Str("path")
		c.secretVersion(item, item.Value)
		if file == "" || path.IsAbs(file) || slices.Contains(strings.Split(file, "/"), "..") {
			c.Error(gcpcanon.CodeInvalidSecret, item, "an item needs a relative path without ..; mend it")
		} else if seen[path.Clean(file)] {
			c.Error(gcpcanon.CodeMountConflict, item, "two items have this path; remove one")
		}
		seen[path.Clean(file)] = true
	}
}

func (c *checker) mounts(container schema.Place, declared map[string]bool, secretVolumes map[string]schema.Value) {
	seen := map[string]bool{}
	for _, mount := range container.Entries("volumeMounts") {
		directory := path.Clean(cmp.Or(mount.Str("mountPath"), "/"))
		isSecret := secretVolumes[mount.Str("name")].Exists()
		switch {
		case !declared[mount.Str("name")]:
			c.Error(gcpcanon.CodeMountConflict, mount, "no volume is named %s; add it or remove the mount", doc.Quote(mount.Str("name")))
		case seen[directory]:
			c.Error(gcpcanon.CodeMountConflict, mount, "two volumes are mounted here; give each its own directory")
		case isSecret && mountpath.IsReserved(directory):
			c.Error(gcpcanon.CodeMountConflict, mount, "a secret cannot be mounted here; use an absolute directory outside /dev, /proc and /sys")
		case isSecret && mount.Str("subPath") != "":
			c.Error(gcpcanon.CodeMountConflict, mount, "a secret mount cannot have a subPath; use the volume's items")
		}
		seen[directory] = true
	}
}
