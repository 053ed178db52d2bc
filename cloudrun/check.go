package cloudrun

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Check returns the workload's problems, errors first. docs/checks.md lists
// them.
func (w Workload) Check() []gcpcanon.Finding {
	l := w.layout()
	c := checker{Report: new(schema.Report), resolver: resolver{layout: l, root: &w.root}}
	c.Unknown(l.model.Type, "", &w.root)
	c.annotations()
	pod := strings.Join(l.pod, ".")
	containers, isSecret := l.containers(&w.root), c.secretVolumes()
	declared := map[string]bool{}
	for _, volume := range l.volumes(&w.root) {
		at := doc.Entry(pod+".volumes", doc.Quote(volume.Str("name")))
		if declared[volume.Str("name")] {
			c.Error(gcpcanon.CodeMountConflict, at, "several volumes have this name; rename one")
		}
		declared[volume.Str("name")] = true
		if source := volume.Get("secret"); source != nil {
			c.volume(at+".secret", source)
		}
	}
	for i, container := range containers {
		at := pod + ".containers"
		if name := containerName(containers, i); name != "" {
			at = doc.Entry(at, doc.Quote(name))
		}
		c.env(at, container)
		c.mounts(at, container, declared, isSecret)
	}
	return c.Findings()
}

type checker struct {
	*schema.Report
	resolver
}

func annotationPath(holder []string) string {
	return doc.Field(strings.Join(holder, "."), SecretsAnnotation)
}

func (c *checker) annotations() {
	for _, place := range c.misplaced(c.root) {
		mend := "move it to " + strings.Join(aliasPath, ".")
		if c.api == V2 {
			mend = "v2 has no aliases, so remove it and name each secret as projects/PROJECT/secrets/NAME"
		}
		c.Error(gcpcanon.CodeAliasMisplaced, annotationPath(place), "the annotation resolves nothing here; %s", mend)
		readAliases(c.Report, annotationPath(place), c.root.Get(place...).Str(SecretsAnnotation))
	}
	if c.api != V1 {
		return
	}
	c.defined = readAliases(c.Report, annotationPath(aliasPath), c.root.Get(aliasPath...).Str(SecretsAnnotation))
	used := c.usedNames()
	for alias := range c.defined.All() {
		if !used[alias] {
			c.Warn(gcpcanon.CodeAliasUnused, annotationPath(aliasPath), "nothing uses the alias %s; remove it, or mend the reference that meant it", doc.Quote(alias))
		}
	}
}

func (c *checker) secretName(path, name string) {
	switch secret, err := ParseSecretRef(name); {
	case c.api == V1 && strings.Contains(name, "/"):
		c.Error(gcpcanon.CodeSecretPathInV1, path, "v1 refuses the path %s; define an alias for it in %s and name that",
			doc.Quote(name), annotationPath(aliasPath))
		if secret.location != "" {
			reportRegional(c.Report, path, secret)
		}
	case err != nil || secret.version != "":
		c.Error(gcpcanon.CodeInvalidSecret, path, "%s is not a secret; write NAME or projects/PROJECT/secrets/NAME, without a version", doc.Quote(name))
	case secret.location != "":
		reportRegional(c.Report, path, secret)
	}
}

func (c *checker) secretVersion(path string, holder *doc.Node) {
	const mend = `the secret has no version; set %s to "latest" or a number`
	if holder.Str(c.version) != "" {
		return
	}
	if c.api == V1 {
		c.Error(gcpcanon.CodeInvalidSecret, path, mend, c.version)
	} else { // v2 does not mark it as required
		c.Warn(gcpcanon.CodeInvalidSecret, path, mend, c.version)
	}
}

func (c *checker) env(containerPath string, container *doc.Node) {
	count := map[string]int{}
	for _, variable := range container.Items("env") {
		count[variable.Str("name")]++
	}
	for _, variable := range doc.Pointers(container.Items("env")) {
		ref := c.envRef(variable)
		if ref == nil {
			continue
		}
		at := doc.Entry(containerPath+".env", doc.Quote(variable.Str("name")))
		c.secretName(at, ref.Str(c.envSecret))
		c.secretVersion(at, ref)
		if variable.Str("value") != "" || count[variable.Str("name")] > 1 {
			c.Error(gcpcanon.CodeConflictingFields, at, "a variable that comes from a secret can have no other value; remove that")
		}
	}
}

func (c *checker) volume(at string, source *doc.Node) {
	c.secretName(at, source.Str(c.volumeSecret))
	seen := map[string]bool{}
	for _, item := range doc.Pointers(source.Items("items")) {
		file := item.Str("path")
		itemPath := doc.Entry(at+".items", doc.Quote(file))
		c.secretVersion(itemPath, item)
		if file == "" || path.IsAbs(file) || slices.Contains(strings.Split(file, "/"), "..") {
			c.Error(gcpcanon.CodeInvalidSecret, itemPath, "an item needs a relative path without ..; mend it")
		} else if seen[path.Clean(file)] {
			c.Error(gcpcanon.CodeMountConflict, itemPath, "two items have this path; remove one")
		}
		seen[path.Clean(file)] = true
	}
}

func (c *checker) mounts(containerPath string, container *doc.Node, declared map[string]bool, secretVolumes map[string]*doc.Node) {
	seen := map[string]bool{}
	for _, mount := range container.Items("volumeMounts") {
		directory, isSecret := path.Clean(cmp.Or(mount.Str("mountPath"), "/")), secretVolumes[mount.Str("name")] != nil
		at := doc.Entry(containerPath+".volumeMounts", doc.Quote(mount.Str("mountPath")))
		switch {
		case !declared[mount.Str("name")]:
			c.Error(gcpcanon.CodeMountConflict, at, "no volume is named %s; add it or remove the mount", doc.Quote(mount.Str("name")))
		case seen[directory]:
			c.Error(gcpcanon.CodeMountConflict, at, "two volumes are mounted here; give each its own directory")
		case isSecret && isReserved(directory):
			c.Error(gcpcanon.CodeMountConflict, at, "a secret cannot be mounted here; use an absolute directory outside /dev, /proc and /sys")
		case isSecret && mount.Str("subPath") != "":
			c.Error(gcpcanon.CodeMountConflict, at, "a secret mount cannot have a subPath; use the volume's items")
		}
		seen[directory] = true
	}
}
