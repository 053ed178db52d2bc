package cloudrun

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// BindEnv returns the workload with a variable set from a version of a secret,
// in place of any value that it had. container is a name, or "" for the only
// one. In v1 it reuses or mints an alias where one is needed, and drops aliases
// that nothing uses.
//
// Every edit fails with [gcpcanon.ErrNotFound] if there is no such container,
// and with [gcpcanon.ErrInvalid] for a reference that Cloud Run cannot use or a
// malformed annotation.
func (w Workload) BindEnv(container, name string, ref SecretRef) (Workload, error) {
	return w.edit(func(e *editor) error { return e.bind(SecretBinding{Container: container, Env: name, Ref: ref}) })
}

// BindFile is [Workload.BindEnv] for a file, given by its full path. Its
// directory is mounted as a volume, which holds one secret: if something else is
// mounted there, the error is [gcpcanon.ErrConflict].
func (w Workload) BindFile(container, file string, ref SecretRef) (Workload, error) {
	return w.edit(func(e *editor) error { return e.bind(SecretBinding{Container: container, File: file, Ref: ref}) })
}

// UnbindEnv returns the workload without a variable that comes from a secret.
// It leaves a plain variable of that name alone.
func (w Workload) UnbindEnv(container, name string) (Workload, error) {
	return w.edit(func(e *editor) error { return e.unbind(SecretBinding{Container: container, Env: name}) })
}

// UnbindFile returns the workload without a secret file, and without its mount
// and volume if they hold nothing else.
func (w Workload) UnbindFile(container, file string) (Workload, error) {
	return w.edit(func(e *editor) error { return e.unbind(SecretBinding{Container: container, File: file}) })
}

// WithSecrets returns the workload with exactly these secrets, which may come
// from a workload of the other API. Those that it has already stay as they are
// spelled. An Uncertain binding cannot be copied.
func (w Workload) WithSecrets(secrets Secrets) (Workload, error) {
	current, err := w.Secrets()
	if err != nil {
		return Workload{}, err
	}
	return w.edit(func(e *editor) error {
		type slot struct {
			container *doc.Node
			env, file string
		}
		wanted := map[slot]SecretBinding{}
		for _, b := range secrets {
			container, err := e.container(b.Container)
			if err != nil {
				return err
			}
			wanted[slot{container, b.Env, b.File}] = b
		}
		for _, b := range current {
			container, _ := e.container(b.Container) // it came from this workload
			// A file must leave before its directory can take another secret.
			if next, stays := wanted[slot{container, b.Env, b.File}]; !stays || b.File != "" && e.full(next.Ref).Secret() != b.Ref.Secret() {
				if err := e.unbind(b); err != nil {
					return err
				}
			}
		}
		for _, b := range secrets {
			if b.File != "" {
				b.Mode = cmp.Or(b.Mode, defaultMode)
			}
			if err := e.bind(b); err != nil {
				return err
			}
		}
		return nil
	})
}

// An editor changes a copy of a workload.
type editor struct{ resolver }

func (w Workload) edit(change func(*editor) error) (Workload, error) {
	l, root := w.layout(), w.root.Clone()
	r, err := newResolver(l, &root)
	if err != nil {
		return Workload{}, err
	}
	e := &editor{resolver{l, &root, r.defined.clone()}}
	if err := change(e); err != nil {
		return Workload{}, err
	}
	used := e.usedNames()
	maps.DeleteFunc(e.defined.secrets, func(alias string, _ SecretRef) bool { return !used[alias] })
	if !e.defined.Equal(r.defined) {
		writeAliases(&root, e.defined)
	}
	return Workload{l.model.Build(root), l}, nil
}

// usedNames returns every text that does, or may, name a secret.
func (r resolver) usedNames() map[string]bool {
	bound := r.model.Edit(r.root, func(*doc.Node) {})
	used := r.mentions(&bound)
	for _, use := range r.uses(r.root) {
		used[use.name.Text] = true
	}
	return used
}

func (e *editor) container(name string) (*doc.Node, error) {
	containers := e.containers(e.root)
	for i, container := range containers {
		if name == containerName(containers, i) || name != "" && name == container.Str("name") {
			return container, nil
		}
	}
	return nil, fmt.Errorf("%w: container %s; the workload has %d, and \"\" stands only for a sole one",
		gcpcanon.ErrNotFound, doc.Quote(name), len(containers))
}

// full gives a bare reference the workload's own project, if that is known.
func (e *editor) full(ref SecretRef) SecretRef {
	ref.project = cmp.Or(ref.project, e.project(e.root))
	return ref
}

func (e *editor) bind(b SecretBinding) error {
	container, err := e.container(b.Container)
	switch b.Ref = e.full(b.Ref); {
	case err != nil:
		return err
	case b.Ref.version == "" || b.Ref.location != "":
		return fmt.Errorf("%w: %s must be a global secret with a version, such as /versions/latest", gcpcanon.ErrInvalid, doc.Quote(b.Ref.String()))
	case (b.Env == "") == (b.File == ""):
		return fmt.Errorf("%w: a secret is bound to either a variable or a file", gcpcanon.ErrInvalid)
	case b.File != "":
		return e.bindFile(container, b)
	}
	named := func(variable doc.Node) bool { return variable.Str("name") == b.Env }
	at := slices.IndexFunc(container.Items("env"), named)
	if at < 0 {
		at = len(container.Items("env"))
		container.Append("env", doc.ObjectOf(doc.Text(b.Env).As("name")))
	}
	// A variable that comes from a secret must be the only one of its name.
	env := container.Get("env")
	env.Kids = append(env.Kids[:at+1], slices.DeleteFunc(env.Kids[at+1:], named)...)
	variable := &env.Kids[at]
	variable.Delete("value")
	variable.Ensure(e.envSource).Delete("configMapKeyRef")
	ref := variable.Ensure(e.envSource, "secretKeyRef")
	ref.Set(e.version, doc.Text(b.Ref.version))
	return e.point(ref, e.envSecret, b.Ref.Secret())
}

// point makes a field name the secret, unless it does already.
func (e *editor) point(holder *doc.Node, field string, secret SecretRef) error {
	if current, err := e.resolve(holder.Str(field), ""); err == nil && current == secret {
		return nil
	}
	name, err := e.nameFor(secret)
	holder.Set(field, doc.Text(name))
	return err
}

func (e *editor) nameFor(secret SecretRef) (string, error) {
	if _, shadowed := e.defined.Lookup(secret.name); secret.isIn(e.project(e.root)) && !shadowed {
		return secret.name, nil
	}
	if e.api == V2 {
		return secret.String(), nil
	}
	if secret.project == "" {
		return "", fmt.Errorf("%w: an alias hides the local secret %s; give its full path", gcpcanon.ErrConflict, secret)
	}
	taken := e.usedNames()
	for alias, target := range e.defined.All() {
		if taken[alias] = true; target == secret {
			return alias, nil
		}
	}
	alias := newNamer(taken).alias(secret)
	e.defined.secrets[alias] = secret
	return alias, nil
}

func (e *editor) unbind(b SecretBinding) error {
	container, err := e.container(b.Container)
	if err != nil {
		return err
	}
	if b.File != "" {
		return e.unbindFile(container, b.File)
	}
	removeFrom(container, "env", func(variable *doc.Node) bool { return variable.Str("name") == b.Env && e.envRef(variable) != nil })
	return nil
}

// removeFrom removes entries from a list, and the list if that empties it.
func removeFrom(holder *doc.Node, key string, drop func(*doc.Node) bool) {
	if list := holder.Get(key); len(list.Items()) > 0 {
		if list.DeleteFunc(drop); len(list.Kids) == 0 {
			holder.Delete(key)
		}
	}
}
