package cloudrun

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/project"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// BindEnv returns the workload with a variable set from a version of a secret,
// in place of any value that it had. container is a name, or "" for the only
// one. In v1 it reuses or mints an alias where one is needed, and drops aliases
// that nothing uses.
//
// With [gcpcanon.ProjectNumbers] it writes projects by number, and leaves alone a
// reference that differs only in how it spells the project.
//
// Every edit fails with [gcpcanon.ErrNotFound] if there is no such container,
// and with [gcpcanon.ErrInvalid] for a reference that Cloud Run cannot use or a
// malformed annotation.
func (w Workload) BindEnv(container, name string, ref SecretRef, opts ...gcpcanon.Option) (Workload, error) {
	return w.edit(opts, func(e *editor) error { return e.bind(SecretBinding{Container: container, Env: name, Ref: ref}) })
}

// BindFile is [Workload.BindEnv] for a file, given by its full path. Its
// directory is mounted as a volume, which holds one secret: if something else is
// mounted there, the error is [gcpcanon.ErrConflict].
func (w Workload) BindFile(container, file string, ref SecretRef, opts ...gcpcanon.Option) (Workload, error) {
	return w.edit(opts, func(e *editor) error { return e.bind(SecretBinding{Container: container, File: file, Ref: ref}) })
}

// UnbindEnv returns the workload without a variable that comes from a secret.
// It leaves a plain variable of that name alone.
func (w Workload) UnbindEnv(container, name string) (Workload, error) {
	return w.edit(nil, func(e *editor) error { return e.unbind(SecretBinding{Container: container, Env: name}) })
}

// UnbindFile returns the workload without a secret file, and without its mount
// and volume if they hold nothing else.
func (w Workload) UnbindFile(container, file string) (Workload, error) {
	return w.edit(nil, func(e *editor) error { return e.unbind(SecretBinding{Container: container, File: file}) })
}

// WithSecrets returns the workload with exactly these secrets, which may come
// from a workload of the other API. Those that it has already stay as they are
// spelled. An Uncertain binding cannot be copied.
func (w Workload) WithSecrets(secrets Secrets, opts ...gcpcanon.Option) (Workload, error) {
	current, err := w.Secrets()
	if err != nil {
		return Workload{}, err
	}
	return w.edit(opts, func(e *editor) error {
		type slot struct {
			container schema.Value
			env, file string
		}
		// slotOf returns where a binding goes, and the binding as it compares.
		slotOf := func(b SecretBinding) (slot, SecretBinding) {
			container, _ := e.container(b.Container) // bind reports one that is missing
			b.Container = ""
			b.Ref = e.full(b.Ref)
			if b.File != "" {
				b.Mode = cmp.Or(b.Mode, defaultMode)
			}
			return slot{container, b.Env, b.File}, b
		}
		wanted, held := map[slot]SecretBinding{}, map[slot]SecretBinding{}
		for _, b := range secrets {
			at, next := slotOf(b)
			wanted[at] = next
		}
		for _, b := range current {
			at, now := slotOf(b)
			// A file must leave before its directory can take another secret.
			if next, stays := wanted[at]; stays && (b.File == "" || next.Ref.Secret() == now.Ref.Secret()) {
				held[at] = now
			} else if err := e.unbind(b); err != nil {
				return err
			}
		}
		for _, b := range secrets {
			if at, next := slotOf(b); held[at] != next || !at.container.Exists() {
				next.Container = b.Container
				if err := e.bind(next); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// An editor changes a copy of a workload.
type editor struct {
	resolver
	settings *option.Settings
}

func (w Workload) edit(opts []gcpcanon.Option, change func(*editor) error) (Workload, error) {
	l := w.layout()
	before, err := newResolver(l, w.value())
	if err != nil {
		return Workload{}, err
	}
	edited := w.value().Edit(func(root schema.Value) {
		e := &editor{resolver{l, root, before.own, before.defined.clone()}, option.Apply(opts)}
		err = change(e)
		used := e.usedNames()
		maps.DeleteFunc(e.defined.secrets, func(alias string, _ SecretRef) bool { return !used[alias] })
		if !e.defined.Equal(before.defined) {
			writeAliases(root, e.defined)
		}
	})
	if err != nil {
		return Workload{}, err
	}
	return l.workload(edited), nil
}

// usedNames returns every text that does, or may, name a secret.
func (r resolver) usedNames() map[string]bool {
	used := r.mentions(r.root)
	for _, use := range r.uses(r.root) {
		used[use.name.Str()] = true
	}
	return used
}

func (e *editor) container(name string) (schema.Value, error) {
	containers := e.containers(e.root)
	for i, container := range containers {
		if name == containerName(containers, i) || name != "" && name == container.Str("name") {
			return container, nil
		}
	}
	return schema.Value{}, fmt.Errorf("%w: container %s; the workload has %d, and \"\" stands only for a sole one",
		gcpcanon.ErrNotFound, doc.Quote(name), len(containers))
}

// full returns a reference as it compares: with the workload's own project if
// it has none and that is known, and with the project mapped.
func (e *editor) full(ref SecretRef) SecretRef {
	ref.project = cmp.Or(ref.project, e.own)
	return ref.mapped(e.settings)
}

func (e *editor) bind(b SecretBinding) error {
	container, err := e.container(b.Container)
	b.Ref = e.full(b.Ref)
	switch {
	case err != nil:
		return err
	case b.Ref.version == "" || b.Ref.location != "":
		return fmt.Errorf("%w: %s must be a global secret with a version, such as /versions/latest", gcpcanon.ErrInvalid, doc.Quote(b.Ref.String()))
	case (b.Env == "") == (b.File == "") || strings.Contains(b.Env, "="):
		return fmt.Errorf("%w: a secret is bound to either a file or a variable, whose name has no =", gcpcanon.ErrInvalid)
	case b.File != "":
		return e.bindFile(container, b)
	}
	variable := soleVariable(container, b.Env)
	variable.Delete("value")
	if e.api == V1 {
		variable.Get(e.envSource).Delete("configMapKeyRef")
	}
	ref := variable.Ensure(e.envSource, "secretKeyRef")
	ref.Set(e.version, doc.Text(b.Ref.version))
	return e.point(ref, e.envSecret, b.Ref.Secret())
}

// soleVariable returns the variable of that name, after adding it or removing its
// repeats. A variable that comes from a secret must be the only one of its name.
func soleVariable(container schema.Value, name string) schema.Value {
	isNamed := func(variable schema.Value) bool { return variable.Str("name") == name }
	at := slices.IndexFunc(container.Items("env"), isNamed)
	if at < 0 {
		return container.Append("env", doc.ObjectOf(doc.Text(name).As("name")))
	}
	seen := 0
	container.Get("env").DeleteFunc(func(variable schema.Value) bool {
		if isNamed(variable) {
			seen++
		}
		return isNamed(variable) && seen > 1
	})
	return container.Items("env")[at]
}

// point makes a field name the secret, unless it does already.
func (e *editor) point(holder schema.Value, field string, secret SecretRef) error {
	if current, err := e.resolve(holder.Str(field), ""); err == nil && e.full(current) == secret {
		return nil
	}
	name, err := e.nameFor(secret)
	holder.Set(field, doc.Text(name))
	return err
}

func (e *editor) nameFor(secret SecretRef) (string, error) {
	// A misplaced alias will shadow the name as soon as it is repaired.
	taken := e.misplacedAliases(e.root)
	for alias := range e.defined.secrets {
		taken[alias] = true
	}
	if secret.isIn(project.Key(e.own, e.settings)) && !taken[secret.name] {
		return secret.name, nil
	}
	if e.api == V2 && secret.project != "" {
		return secret.String(), nil
	}
	if secret.project == "" {
		return "", fmt.Errorf("%w: an alias hides the local secret %s; give its full path", gcpcanon.ErrConflict, secret)
	}
	for alias, target := range e.defined.All() {
		if e.full(target) == secret {
			return alias, nil
		}
	}
	maps.Copy(taken, e.usedNames())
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
	removeFrom(container, "env", func(variable schema.Value) bool { return variable.Str("name") == b.Env && e.envRef(variable).Exists() })
	return nil
}

// removeFrom removes entries from a list, and the list if that empties it.
func removeFrom(holder schema.Value, key string, drop func(schema.Value) bool) {
	list := holder.Get(key)
	if list.Len() == 0 {
		return
	}
	list.DeleteFunc(drop)
	if list.Len() == 0 {
		holder.Delete(key)
	}
}
