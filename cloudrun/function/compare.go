package function

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/project"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Equal reports whether both describe the same function. An unset account means
// the default one here, so it differs from any that is named. A v1 and a v2
// document are never equal.
func (f Function) Equal(other Function) bool { return f.EqualWith(other) }

// EqualWith is [Function.Equal] under options.
func (f Function) EqualWith(other Function, opts ...gcpcanon.Option) bool {
	s := option.Apply(opts)
	return f.layout() == other.layout() && f.normalised(s).Same(other.normalised(s).Value)
}

// Diff returns the changes from f to new.
func (f Function) Diff(new Function, opts ...gcpcanon.Option) gcpcanon.Diff {
	if f.layout() != new.layout() {
		was, is := doc.Text(string(f.API())), doc.Text(string(new.API()))
		return gcpcanon.Diff{schema.Whole("api", &was, &is)}
	}
	s := option.Apply(opts)
	return f.normalised(s).Diff("", new.normalised(s))
}

// Drift is [Function.Diff] from the desired function f to live, less what f
// leaves unset and the server chooses or an update keeps, such as accounts and
// the source. If it is empty, [PlanUpdate] has nothing to write.
func (f Function) Drift(live Function, opts ...gcpcanon.Option) gcpcanon.Diff {
	return f.filledFrom(live).Diff(live, opts...)
}

// Canonical returns the comparison key: JSON that is the same for two functions
// exactly when they are equal. It is not for sending.
func (f Function) Canonical(opts ...gcpcanon.Option) []byte {
	return f.layout().marked(f.normalised(option.Apply(opts)).Value)
}

// normalised applies the table of rules, and the two defaults that depend on
// the name: the entry point and a secret's project.
func (f Function) normalised(s *option.Settings) schema.Canonical {
	l := f.layout()
	root := f.value().Canonical(s).Edit(func(root schema.Value) {
		if build := root.Get(l.build...); build.Str("entryPoint") == idOf(root) {
			build.Delete("entryPoint")
		}
		own := project.Of(root.Str("name"))
		for _, list := range []string{secretEnv, secretVolumes} {
			for _, entry := range root.Get(l.service...).Items(list) {
				if entry.Str("projectId") == own {
					entry.Delete("projectId")
				}
			}
		}
	})
	return root.Canonical(s)
}

// updateDefault is the update policy that the server picks.
const updateDefault = "automaticUpdatePolicy"

// A derivation says that the server works out some fields of a block from others.
type derivation struct{ block, fields, from []string }

var derivations = map[*layout][]derivation{
	v1: {
		{[]string{"eventTrigger"}, []string{"service"}, []string{"eventType", "resource"}},
	},
	v2: {
		{[]string{"buildConfig", "source", "storageSource"}, []string{"generation"}, []string{"bucket", "object"}},
		{[]string{"eventTrigger"}, []string{"service", "triggerRegion", "pubsubTopic"}, []string{"eventType", "eventFilters"}},
	},
}

// withoutDerived returns the live function f without the values that the server
// worked out from fields which desired changes. For example, the generation of
// the old source object must not be sent with the name of the new one.
func (f Function) withoutDerived(desired schema.Canonical) Function {
	was := f.value().Canonical(nil)
	return f.edit(func(root schema.Value) {
		for _, d := range derivations[f.layout()] {
			changes := func(field string) bool {
				return !was.Get(d.block...).Get(field).Same(desired.Get(d.block...).Get(field))
			}
			if !slices.ContainsFunc(d.from, changes) {
				continue
			}
			for _, field := range d.fields {
				root.Get(d.block...).Delete(field)
			}
		}
	})
}

// filledFrom returns the desired function f with what it leaves to live.
func (f Function) filledFrom(live Function) Function {
	l := live.layout()
	// With only a name, labels and the like, a document reads as v1.
	if f.layout() == v1 && l == v2 && !f.value().Has("@type") {
		if value, err := v2.model().Rebind(f.value()); err == nil && !value.HasUnknown() {
			f = v2.function(value)
		}
	}
	if f.layout() != l {
		return f
	}
	desired := f.value().Canonical(nil)
	keepUnless := func(root schema.Value, kept []string, rivals ...string) {
		isSet := func(field string) bool { return desired.Get(l.build...).Has(field) }
		if slices.ContainsFunc(kept, isSet) || slices.ContainsFunc(rivals, isSet) {
			return
		}
		for _, field := range kept {
			if value := live.build().Get(field); value.Exists() {
				root.Ensure(l.build...).Put(field, value)
			}
		}
	}
	filled := f.value().Fill(live.withoutDerived(desired).value())
	return l.function(filled).edit(func(root schema.Value) {
		keepUnless(root, l.sources)
		keepUnless(root, []string{updateDefault}, "onDeployUpdatePolicy")
	})
}
