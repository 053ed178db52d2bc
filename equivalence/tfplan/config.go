package tfplan

import (
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// A configuration holds what the plan says of the Terraform code. Only the code can tell
// an attribute that is left to the provider from one that is computed at apply, because
// both are unknown.
type configuration struct {
	providers doc.Node
	// resources holds each block by its address, which has no instance keys.
	resources          map[string]*doc.Node
	sensitiveVariables []string
}

func newConfiguration() *configuration { return &configuration{resources: map[string]*doc.Node{}} }

func (cfg *configuration) read(w *doc.Walker) error {
	return w.Members(func(key string) (err error) {
		switch key {
		case "provider_config":
			cfg.providers, err = w.Value()
		case "root_module":
			err = cfg.readModule(w, "")
		}
		return err
	})
}

// readModule reads a module whose resources have addresses that start with prefix.
func (cfg *configuration) readModule(w *doc.Walker, prefix string) error {
	return w.Members(func(key string) error {
		switch {
		case key == "resources":
			return w.Entries(func() error {
				resource, err := w.Value()
				cfg.resources[prefix+resource.Str("address")] = &resource
				return err
			})
		case key == "module_calls":
			return w.Members(func(name string) error {
				return readAt(w, []string{"module"}, func() error { return cfg.readModule(w, prefix+"module."+name+".") })
			})
		case key == "variables" && prefix == "":
			return cfg.readVariables(w)
		}
		return nil
	})
}

func (cfg *configuration) readVariables(w *doc.Walker) error {
	variables, err := w.Value()
	for _, variable := range doc.Pointers(variables.Kids) {
		if isTrue(variable.Get("sensitive")) {
			cfg.sensitiveVariables = append(cfg.sensitiveVariables, variable.Key)
		}
	}
	return err
}

// providerDefaults gives, for each attribute that a resource may omit, the setting of the
// provider that it then takes. Provider 7.33 does so in every family.
var providerDefaults = map[string]string{"project": "project", "location": "region", "region": "region", "zone": "zone"}

// apply gives a change its block, and the values that it leaves to its provider.
func (cfg *configuration) apply(c *change) {
	var address strings.Builder
	for i, part := range splitAddress(c.address) {
		if i%2 == 0 {
			address.WriteString(part)
		}
	}
	resource := cfg.resources[address.String()]
	if resource != nil {
		c.expressions = resource.Ensure("expressions")
	}
	typ := typeOf(c.typ)
	if typ.form == unjudgedForm || !c.creates {
		return
	}
	// Only a constant is known. The plan lists the same references for var.project and
	// for "${var.project}-prod".
	defaultOf := func(attribute string) string {
		return textAt(&cfg.providers, resource.Str("provider_config_key"), "expressions", attribute, "constant_value")
	}
	for attribute, setting := range providerDefaults {
		if isUnknown(c.after.Get(attribute)) && !c.maySet(attribute) && defaultOf(setting) != "" {
			c.after.Set(attribute, doc.Text(defaultOf(setting)))
		}
	}
	completeSlashName(c.after, typ.family, defaultOf("project"))
}

// maySet reports whether the configuration may set an attribute at the top of a resource.
func (c *change) maySet(attribute string) bool {
	if c.expressions == nil {
		return true
	}
	expression := c.expressions.Get(attribute)
	if constant := expression.Get("constant_value"); constant != nil {
		return !isUnset(constant)
	}
	return expression != nil
}
