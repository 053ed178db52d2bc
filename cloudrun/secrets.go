package cloudrun

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/mountpath"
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
	// Uncertain says that the file's name is not known. That is so for a volume that
	// lists no items and names its secret by an alias, because Google does not say
	// whether the file is called after the alias or the secret. File has the alias.
	Uncertain bool `json:"uncertain,omitempty"`
}

// cleaned returns the binding with its text as a document would hold it.
func (b SecretBinding) cleaned() SecretBinding {
	b.Container, b.Env, b.File = doc.Clean(b.Container), doc.Clean(b.Env), doc.Clean(b.File)
	return b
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
		b = b.cleaned()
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
//
// A volume gives its files once for each mount. The error is
// [gcpcanon.ErrTooLarge] if that comes to over 100,000 files, or to more text than
// a document may hold.
func (w Workload) Secrets() (Secrets, error) {
	r, err := newResolver(w.layout(), w.value())
	if err != nil {
		return nil, err
	}
	volumes, containers := r.secretVolumes(), r.containers(r.root)
	count, err := r.countSecrets(volumes)
	if err != nil {
		return nil, err
	}
	secrets := slices.Grow(Secrets(nil), count)
	for i, container := range containers {
		first := len(secrets)
		secrets, err = r.appendVariables(secrets, container)
		if err != nil {
			return nil, err
		}
		for _, mount := range container.Items("volumeMounts") {
			secrets, err = r.appendFiles(secrets, mount.Str("mountPath"), volumes[mount.Str("name")])
			if err != nil {
				return nil, err
			}
		}
		name := containerName(containers, i)
		for j := first; j < len(secrets); j++ {
			secrets[j].Container = name
		}
	}
	return secrets, nil
}

// countSecrets returns the number of bindings, or refuses too many. It reads each
// volume once, however often that is mounted.
func (r resolver) countSecrets(volumes map[string]schema.Value) (int, error) {
	type size struct{ files, bytes int }
	sizes := make(map[string]size, len(volumes))
	for name, volume := range volumes {
		total := size{files: max(volume.Len("secret", "items"), 1)}
		for _, item := range volume.Items("secret", "items") {
			total.bytes += len(item.Str("path"))
		}
		sizes[name] = total
	}
	var budget mountpath.Budget
	count := 0
	for _, container := range r.containers(r.root) {
		for _, variable := range container.Items("env") {
			if r.envRef(variable).Exists() {
				count++
			}
		}
		for _, mount := range container.Items("volumeMounts") {
			mounted := sizes[mount.Str("name")]
			count += mounted.files
			if err := budget.Spend(mounted.files, mounted.bytes+mounted.files*len(mount.Str("mountPath"))); err != nil {
				return 0, err
			}
		}
	}
	return count, nil
}

// SecretAccess says who must be able to read which secrets.
type SecretAccess struct {
	// Account is the runtime account, or "" for the project's default.
	Account string
	// Secrets has each secret once, without versions.
	Secrets []SecretRef
}

// SecretAccess returns the secrets that the runtime account must be able to
// read. It fails with [gcpcanon.ErrInvalid] if a reference cannot be resolved.
func (w Workload) SecretAccess() (SecretAccess, error) {
	r, err := newResolver(w.layout(), w.value())
	if err != nil {
		return SecretAccess{}, err
	}
	var secrets Secrets
	unread := r.secretVolumes()
	for _, container := range r.containers(r.root) {
		secrets, err = r.appendVariables(secrets, container)
		if err != nil {
			return SecretAccess{}, err
		}
		for _, mount := range container.Items("volumeMounts") {
			secrets, err = r.appendFiles(secrets, "/", unread[mount.Str("name")])
			if err != nil {
				return SecretAccess{}, err
			}
			delete(unread, mount.Str("name"))
		}
	}
	return SecretAccess{w.ServiceAccount(), secrets.Distinct()}, nil
}

func containerName(containers []schema.Value, i int) string {
	if len(containers) == 1 {
		return ""
	}
	return cmp.Or(containers[i].Str("name"), "#"+strconv.Itoa(i+1))
}
