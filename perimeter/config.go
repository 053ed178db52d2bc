package perimeter

import (
	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A Config is what a perimeter enforces, or tries out in its dry run. It is
// immutable. The zero Config protects nothing.
type Config struct{ node doc.Node }

// ConfigFields are the parts of a [Config].
type ConfigFields struct {
	Resources          []string
	AccessLevels       []string
	RestrictedServices []string
	AccessibleServices AccessibleServices
	IngressRules       []IngressRule
	EgressRules        []EgressRule
}

// NewConfig returns the configuration with these parts.
func NewConfig(fields ConfigFields) Config {
	node := configModel.Build(doc.ObjectOf(
		doc.TextList(fields.Resources).As("resources"),
		doc.TextList(fields.AccessLevels).As("accessLevels"),
		doc.TextList(fields.RestrictedServices).As("restrictedServices"),
		doc.From(fields.AccessibleServices).As("vpcAccessibleServices")))
	node = configModel.With(&node, ingress.list, *NewRules(fields.IngressRules...).list())
	return Config{configModel.With(&node, egress.list, *NewRules(fields.EgressRules...).list())}
}

// Resources returns the protected projects, folders and networks, sorted.
func (c Config) Resources() []string { return c.node.Strings("resources") }

// AccessLevels returns the access levels that may come in, sorted.
func (c Config) AccessLevels() []string { return c.node.Strings("accessLevels") }

// RestrictedServices returns the services that the perimeter guards, sorted.
func (c Config) RestrictedServices() []string { return c.node.Strings("restrictedServices") }

// AccessibleServices returns the limits on the APIs that can be called inside.
func (c Config) AccessibleServices() AccessibleServices {
	return doc.Into[AccessibleServices](c.node.Get("vpcAccessibleServices"))
}

// IngressRules returns the ingress rules.
func (c Config) IngressRules() Rules[IngressRule] {
	return Rules[IngressRule]{c.node.Items(ingress.list)}
}

// EgressRules returns the egress rules.
func (c Config) EgressRules() Rules[EgressRule] { return Rules[EgressRule]{c.node.Items(egress.list)} }

// Equal reports whether both configure the same, in any order.
func (c Config) Equal(other Config) bool { return c.EqualWith(other) }

// EqualWith is [Config.Equal] under options.
func (c Config) EqualWith(other Config, opts ...gcpcanon.Option) bool {
	return configModel.Equal(&c.node, &other.node, opts)
}

// Diff returns the changes from c to new. From the enforced configuration to
// the dry run, that is what enforcing the dry run would change.
func (c Config) Diff(new Config, opts ...gcpcanon.Option) gcpcanon.Diff {
	return configModel.Changes("", &c.node, &new.node, opts)
}

// Canonical returns the JSON under which the configuration is compared.
func (c Config) Canonical(opts ...gcpcanon.Option) []byte {
	return configModel.CanonicalJSON(&c.node, opts)
}

// Fingerprint returns a versioned hash of the canonical form. It is the same
// in every release.
func (c Config) Fingerprint(opts ...gcpcanon.Option) string {
	return schema.Fingerprint(c.Canonical(opts...))
}

// String returns the configuration as JSON, for people.
func (c Config) String() string { return string(c.node.JSON()) }

// MarshalJSON returns the wire form.
func (c Config) MarshalJSON() ([]byte, error) { return configModel.JSON(&c.node), nil }

// UnmarshalJSON reads what a perimeter holds under status or spec. JSON null
// changes nothing.
func (c *Config) UnmarshalJSON(data []byte) error {
	return schema.Unmarshal(&c.node, data, configModel.Parse)
}
