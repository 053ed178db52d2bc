package cloudrun

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

const defaultMode fs.FileMode = 0o444

// A SecretBinding is one secret that reaches a container, as a variable or as
// a file.
type SecretBinding struct {
	// Container is "" if the workload has only one. Otherwise it is the name,
	// or "#1", "#2" and so on for a container that has none.
	Container string `json:"container,omitempty"`
	// One of Env and File is set: the variable's name, or the file's full path.
	Env  string `json:"env,omitempty"`
	File string `json:"file,omitempty"`
	// Ref has no project only if the document does not name its own.
	Ref SecretRef `json:"ref"`
	// Mode is a file's permissions. Zero means 0444.
	Mode fs.FileMode `json:"mode,omitempty"`
	// Uncertain marks the file of a volume with no items that names its secret
	// by an alias: it may be called after either. File has the alias.
	Uncertain bool `json:"uncertain,omitempty"`
}

// Secrets is what reaches the containers of a workload or function, however
// the document spells it. Its order means nothing.
type Secrets []SecretBinding

// Equal reports whether the same secrets reach the same variables and files.
func (s Secrets) Equal(other Secrets) bool { return s.EqualWith(other) }

// EqualWith is [Secrets.Equal] under options.
func (s Secrets) EqualWith(other Secrets, opts ...gcpcanon.Option) bool {
	return len(s.Diff(other, opts...)) == 0
}

// Diff returns one change for each variable or file that differs.
func (s Secrets) Diff(new Secrets, opts ...gcpcanon.Option) gcpcanon.Diff {
	settings := option.Apply(opts)
	var diff gcpcanon.Diff
	schema.EachKey(s.byPlace(settings), new.byPlace(settings), func(place, old, new *doc.Node) {
		if !doc.Same(old, new) {
			diff = append(diff, schema.Whole(place.Key, old, new))
		}
	})
	return diff
}

// byPlace returns an object from each variable or file to what it holds.
func (s Secrets) byPlace(settings *option.Settings) *doc.Node {
	held := map[string][]string{}
	for _, b := range s {
		place := ""
		if b.Container != "" {
			place = "containers[" + strconv.Quote(b.Container) + "]."
		}
		if b.File == "" {
			place += "env[" + strconv.Quote(b.Env) + "]"
		} else {
			place += "files[" + strconv.Quote(b.File) + "]"
		}
		value := b.Ref.mapped(settings).String()
		if b.Mode != 0 && b.Mode != defaultMode {
			value += fmt.Sprintf(" (mode %#o)", uint32(b.Mode))
		}
		if b.Uncertain {
			value += " (file name uncertain)"
		}
		held[place] = append(held[place], value)
	}
	var places doc.Node
	for place, values := range held {
		slices.Sort(values)
		places.Kids = append(places.Kids, doc.Text(strings.Join(slices.Compact(values), ", ")).As(place))
	}
	slices.SortFunc(places.Kids, func(a, b doc.Node) int { return strings.Compare(a.Key, b.Key) })
	return &places
}

// Distinct returns each secret once, without versions, sorted. The runtime
// account needs roles/secretmanager.secretAccessor on every one.
func (s Secrets) Distinct() []SecretRef {
	var secrets []SecretRef
	for _, binding := range s {
		secrets = append(secrets, binding.Ref.Secret())
	}
	slices.SortFunc(secrets, SecretRef.Compare)
	return slices.Compact(secrets)
}

// Secrets returns the secrets that reach the containers, with aliases resolved.
// They compare across API versions. It fails with [gcpcanon.ErrInvalid] if a
// reference cannot be resolved; [Workload.Check] says why.
func (w Workload) Secrets() (Secrets, error) {
	r, err := newResolver(w.layout(), w.value())
	if err != nil {
		return nil, err
	}
	var secrets Secrets
	volumes, containers := r.secretVolumes(), r.containers(r.root)
	for i, container := range containers {
		name := containerName(containers, i)
		for _, variable := range container.Items("env") {
			if r.envRef(variable).Exists() {
				ref, err := r.resolve(r.envRef(variable).Str(r.envSecret), r.envRef(variable).Str(r.version))
				if err != nil {
					return nil, err
				}
				secrets = append(secrets, SecretBinding{Container: name, Env: variable.Str("name"), Ref: ref})
			}
		}
		for _, mount := range container.Items("volumeMounts") {
			files, err := r.files(mount, volumes[mount.Str("name")])
			if err != nil {
				return nil, err
			}
			for _, file := range files {
				file.Container = name
				if len(secrets) >= gcpcanon.MaxDocumentValues {
					return nil, fmt.Errorf("%w: the mounts expose over %d files", gcpcanon.ErrTooLarge, gcpcanon.MaxDocumentValues)
				}
				secrets = append(secrets, file)
			}
		}
	}
	return secrets, nil
}

// SecretAccess says who must be able to read which secrets.
type SecretAccess struct {
	// Account is the runtime account, or "" for the project's default.
	Account string
	// Secrets has each secret once, without versions.
	Secrets []SecretRef
}

// SecretAccess returns the secrets that the runtime account must be able to
// read. It fails as [Workload.Secrets] does.
func (w Workload) SecretAccess() (SecretAccess, error) {
	secrets, err := w.Secrets()
	if err != nil {
		return SecretAccess{}, err
	}
	return SecretAccess{w.ServiceAccount(), secrets.Distinct()}, nil
}

func containerName(containers []schema.Value, i int) string {
	if len(containers) == 1 {
		return ""
	}
	return cmp.Or(containers[i].Str("name"), "#"+strconv.Itoa(i+1))
}

// A resolver reads the references of one workload.
type resolver struct {
	*layout
	root    schema.Value
	own     string // the workload's project, or ""
	defined Aliases
}

func newResolver(l *layout, root schema.Value) (resolver, error) {
	aliases, err := l.aliases(root)
	return resolver{l, root, l.project(root), aliases}, err
}

func (r resolver) resolve(name, version string) (SecretRef, error) {
	secret, isAlias := r.defined.Lookup(name)
	if !isAlias {
		var err error
		if secret, err = ParseSecretRef(name); err != nil || secret.version != "" || r.api == V1 && secret.project != "" {
			return SecretRef{}, fmt.Errorf("%w: %s names no secret in the %s API", gcpcanon.ErrInvalid, doc.Quote(name), r.api)
		}
	}
	secret.project, secret.version = cmp.Or(secret.project, r.own), version
	return secret, nil
}

// secretVolumes returns the secret volumes by name.
func (r resolver) secretVolumes() map[string]schema.Value {
	volumes := map[string]schema.Value{}
	for _, volume := range r.volumes(r.root) {
		if volume.Has("secret") {
			volumes[volume.Str("name")] = volume
		}
	}
	return volumes
}

// files returns what a mount exposes, in the order of the volume's items.
func (r resolver) files(mount, volume schema.Value) ([]SecretBinding, error) {
	if !volume.Exists() {
		return nil, nil
	}
	source, directory := volume.Get("secret"), mount.Str("mountPath")
	name := source.Str(r.volumeSecret)
	ref, err := r.resolve(name, "latest")
	if err != nil {
		return nil, err
	}
	modeOf := func(text string, inherited fs.FileMode) fs.FileMode {
		mode, _ := strconv.ParseUint(text, 10, 32) // none means inherited
		return cmp.Or(fs.FileMode(mode), inherited)
	}
	mode := modeOf(source.Str("defaultMode"), defaultMode)
	if source.Len("items") == 0 {
		name = path.Base(name)
		return []SecretBinding{{File: path.Join(directory, name), Ref: ref, Mode: mode, Uncertain: name != ref.name}}, nil
	}
	var files []SecretBinding
	for _, item := range source.Items("items") {
		ref.version = item.Str(r.version)
		files = append(files, SecretBinding{File: path.Join(directory, item.Str("path")), Ref: ref, Mode: modeOf(item.Str("mode"), mode)})
	}
	return files, nil
}
