package tfplan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// DefaultProject says which project a provider of the root module has, for a plan that does not
// prove it. A resource that omits its project is in that one. The alias is "" for the providers
// that have none. It is not believed of a plan that points to another project.
// Several of these options add up, and only [Plan.CompareAccess] reads them.
func DefaultProject(alias, project string) gcpcanon.Option {
	return func(s *option.Settings) {
		if s.DefaultProjects == nil {
			s.DefaultProjects = map[string]string{}
		}
		s.DefaultProjects[alias] = project
	}
}

// A provider is one configuration of a provider.
type provider struct {
	key, alias string
	// isRepeated says that it has several instances, to which OpenTofu gives one key.
	isRepeated bool
	// isOfModule says that a module declares it, so that its alias is not one of the root's.
	isOfModule bool
	// settings holds those of project, region and zone that the plan proves. One that is
	// empty has rival values.
	settings map[string]string
	// variable names the one variable of the root module that its project refers to, if there is one.
	variable string
	// These prove nothing, and can still show that a [DefaultProject] is wrong. projectPart is the
	// value of that variable, and usedProjects has the projects that the provider gave to resources.
	projectPart  string
	usedProjects map[string]bool
}

// providerDefaults gives, for each attribute that a resource may omit, the setting of the
// provider that it then takes. Provider 7.33 does so in every family.
var providerDefaults = map[string]string{"project": "project", "location": "region", "region": "region", "zone": "zone"}

// newProvider reads an entry of provider_config. Only a constant is known from that, since the
// plan lists the same references for var.project and for "${var.project}-prod".
func newProvider(entry *doc.Node) *provider {
	p := &provider{key: entry.Key, alias: entry.Str("alias"), isOfModule: entry.Str("module_address") != "", settings: map[string]string{}}
	p.usedProjects = map[string]bool{}
	references := entry.Get("expressions", "project").Strings("references")
	if len(references) == 1 && strings.HasPrefix(references[0], "var.") {
		p.variable = strings.TrimPrefix(references[0], "var.")
	}
	for _, setting := range providerDefaults {
		expression := entry.Get("expressions", setting)
		p.learn(setting, textAt(constantOf(expression), "constant_value"))
		isPerInstance := func(reference string) bool { return strings.HasPrefix(reference, "each.") }
		p.isRepeated = p.isRepeated || slices.ContainsFunc(expression.Strings("references"), isPerInstance)
	}
	return p
}

func (p *provider) learn(setting, value string) {
	known, isKnown := p.settings[setting]
	switch {
	case value == "":
	case !isKnown:
		p.settings[setting] = value
	case known != value:
		p.settings[setting] = ""
	}
}

// showProvider lets the provider of a change learn what the change proves of it. A resource that
// exists already proves nothing, since it keeps its project when the provider's changes.
func (c *change) showProvider() {
	switch {
	case c.provider == nil || c.provider.isRepeated:
	case c.typ == clientConfigType:
		for _, setting := range providerDefaults {
			c.provider.learn(setting, textAt(c.before, setting))
		}
	case c.creates && c.before == nil && c.expressions.Get("project") == nil:
		c.provider.learn("project", textAt(c.after, "project"))
	case c.expressions.Get("project") == nil && textAt(c.before, "project") != "":
		c.provider.usedProjects[textAt(c.before, "project")] = true
	}
}

// showVariables gives each provider the value of its variable. One that is named for something
// else, such as an environment, may only choose among projects.
func (cfg *configuration) showVariables(variables *doc.Node) {
	for _, p := range cfg.providers {
		if strings.Contains(p.variable, "project") {
			p.projectPart = textAt(variables.Get(p.variable), "value")
		}
	}
}

// contradicts reports whether the plan points to another project for the provider.
func (p *provider) contradicts(project string, w *world.World) bool {
	mayBe := func(other string) bool { return w.Project(project).Same(w.Project(other)) != gcpcanon.No }
	proved, isShown := p.settings["project"]
	if isShown {
		return proved == "" || !mayBe(proved)
	}
	// The variable may stand in a template, as in "${var.project}-prod".
	if !strings.Contains(project, p.projectPart) && !mayBe(p.projectPart) {
		return true
	}
	return len(p.usedProjects) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(p.usedProjects)), mayBe)
}

// believedProjects returns the caller's default projects, less those that the plan contradicts.
func (cfg *configuration) believedProjects(w *world.World) map[string]string {
	projects := maps.Clone(w.Settings.DefaultProjects)
	for _, p := range cfg.providers {
		project, isGiven := projects[p.alias]
		if isGiven && strings.HasPrefix(p.key, "google") && !p.isOfModule && p.contradicts(project, w) {
			delete(projects, p.alias)
		}
	}
	return projects
}

// setting returns a setting of a provider, which may be nil, or "" if it is not known.
func (p *provider) setting(name string, defaultProjects map[string]string) string {
	switch {
	case p == nil:
		return ""
	case name != "project" || p.isRepeated || p.isOfModule:
		return p.settings[name]
	}
	return cmp.Or(p.settings[name], defaultProjects[p.alias])
}

// withDefaults returns the change with the values that it leaves to its provider. The change
// itself stays as it is, since a plan can be judged under other options.
func (c *change) withDefaults(defaultProjects map[string]string) *change {
	typ := typeOf(c.typ)
	if typ.form == settingForm {
		return c
	}
	completed := *c
	for attribute, setting := range providerDefaults {
		if !c.creates || !isUnknown(c.after.Get(attribute)) || maySet(c.expressions, attribute) {
			continue
		}
		value := c.provider.setting(setting, defaultProjects)
		if value != "" {
			completed.after = withText(completed.after, attribute, value)
		}
	}
	completed.before = c.completeIDList(completed.before, typ.family, defaultProjects)
	completed.after = c.completeIDList(completed.after, typ.family, defaultProjects)
	if completed.before == c.before && completed.after == c.after {
		return c
	}
	return new(completed)
}

// completeIDList puts the provider's project in front of a list of IDs that lacks one, as the
// provider does on both sides. If that project is not known, the provider becomes a part of the
// name, which then equals only those under the same provider.
func (c *change) completeIDList(side *doc.Node, family string, defaultProjects map[string]string) *doc.Node {
	const projectAndLocation = 2
	attribute := idLists[family]
	if attribute == "" {
		return side
	}
	text, project := textAt(side, attribute), c.provider.setting("project", defaultProjects)
	switch {
	case strings.Count(text, "/") != strings.Count(nameTemplates()[family], "{")-projectAndLocation:
		return side
	case project != "":
		return withText(side, attribute, project+"/"+text)
	case c.provider == nil || c.provider.isRepeated:
		return withText(side, "provider", "that of "+c.address)
	}
	return withText(side, "provider", c.provider.key)
}

// withText returns a copy of an object in which one attribute has a text.
func withText(object *doc.Node, attribute, text string) *doc.Node {
	copied := *object
	copied.Kids = slices.Clone(object.Kids)
	copied.Set(attribute, doc.Text(text))
	return &copied
}
