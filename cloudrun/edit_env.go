package cloudrun

import (
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

func (e *editor) bindEnv(c *containerDraft, b SecretBinding) error {
	variable := c.soleVariable(b.Env)
	name, err := e.keepOrName(e.envRef(variable.Value).Str(e.envSecret), b.Ref.Secret())
	if err != nil {
		return err
	}
	variable.Change(func(variable schema.Value) {
		variable.Delete("value")
		if e.api == V1 {
			variable.Get(e.envSource).Delete("configMapKeyRef")
		}
		ref := variable.Ensure(e.envSource, "secretKeyRef")
		ref.Set(e.version, doc.Text(b.Ref.version))
		ref.Set(e.envSecret, doc.Text(name))
	})
	return nil
}

// soleVariable returns the variable of that name, after adding it or removing its
// repeats. A variable that comes from a secret must be the only one of its name.
func (c *containerDraft) soleVariable(name string) *schema.Entry {
	named := c.variables[name]
	if len(named) == 0 {
		named = append(named, c.env.Append(doc.ObjectOf(doc.Text(name).As("name"))))
	}
	for _, repeat := range named[1:] {
		repeat.Remove()
	}
	c.variables[name] = named[:1]
	return named[0]
}

func (e *editor) unbindEnv(c *containerDraft, name string) {
	c.variables[name] = slices.DeleteFunc(c.variables[name], func(variable *schema.Entry) bool {
		isSecret := e.envRef(variable.Value).Exists()
		if isSecret {
			variable.Remove()
		}
		return isSecret
	})
}
