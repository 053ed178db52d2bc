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
	return f.layout() == other.layout() && doc.Same(f.normalised(s), other.normalised(s))
}

// Diff returns the changes from f to new.
func (f Function) Diff(new Function, opts ...gcpcanon.Option) gcpcanon.Diff {
	if f.layout() != new.layout() {
		was, is := doc.Text(string(f.API())), doc.Text(string(new.API()))
		return gcpcanon.Diff{schema.Whole("api", &was, &is)}
	}
	s := option.Apply(opts)
	return f.layout().model.Diff("", f.normalised(s), new.normalised(s))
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
	return f.layout().marked(f.normalised(option.Apply(opts)))
}

// normalised applies the table of rules, and the two defaults that depend on
// the name: the entry point and a secret's project.
func (f Function) normalised(s *option.Settings) *doc.Node {
	l := f.layout()
	root := l.model.Edit(l.model.Canonical(&f.root, s), func(root *doc.Node) {
		if build := root.Get(l.build...); build.Str("entryPoint") == idOf(root) {
			build.Delete("entryPoint")
		}
		own := project.Of(root.Str("name"))
		for _, list := range []string{secretEnv, secretVolumes} {
			for _, entry := range doc.Pointers(root.Get(l.service...).Items(list)) {
				if entry.Str("projectId") == own {
					entry.Delete("projectId")
				}
			}
		}
	})
	return l.model.Canonical(&root, s)
}

// sourceFields are the ways to give a function's one source.
var sourceFields = []string{"sourceArchiveUrl", "sourceRepository", "sourceUploadUrl", "source"}

// updateDefault is the update policy that the server picks.
const updateDefault = "automaticUpdatePolicy"

// derived lists what the server works out from the other fields of a block.
var derived = []struct{ block, fields, from []string }{
	{[]string{"buildConfig", "source", "storageSource"}, []string{"generation"}, []string{"bucket", "object"}},
	{[]string{"eventTrigger"}, []string{"service", "triggerRegion", "pubsubTopic"}, []string{"eventType", "eventFilters", "resource"}},
}

// withoutDerived returns the live function f less the values that the canonical
// desired one makes stale: the generation of another object is none of the new one's.
func (f Function) withoutDerived(desired *doc.Node) Function {
	was := f.layout().model.Canonical(&f.root, &option.Settings{})
	return f.edit(func(root *doc.Node) {
		for _, d := range derived {
			changes := func(field string) bool {
				return !doc.Same(was.Get(d.block...).Get(field), desired.Get(d.block...).Get(field))
			}
			if slices.ContainsFunc(d.from, changes) {
				root.Get(d.block...).DeleteFunc(func(field *doc.Node) bool { return slices.Contains(d.fields, field.Key) })
			}
		}
	})
}

// filledFrom returns the desired function f with what it leaves to live.
func (f Function) filledFrom(live Function) Function {
	l := live.layout()
	// With only a name, labels and the like, a document reads as v1.
	if f.layout() == v1 && l == v2 && f.root.Get("@type") == nil {
		if root, err := v2.model.Parse(f.root.JSON()); err == nil && !v2.model.HasUnknown(&root) {
			f = Function{root, v2}
		}
	}
	if f.layout() != l {
		return f
	}
	desired := l.model.Canonical(&f.root, &option.Settings{})
	keepUnless := func(root *doc.Node, kept []string, rivals ...string) {
		for _, field := range append(rivals, kept...) {
			if desired.Get(l.build...).Get(field) != nil {
				return
			}
		}
		for _, field := range kept {
			if value := live.build().Get(field); value != nil {
				root.Ensure(l.build...).Set(field, value.Clone())
			}
		}
	}
	applicable := live.withoutDerived(desired)
	filled := Function{l.model.Fill(&f.root, &applicable.root), l}
	return filled.edit(func(root *doc.Node) {
		keepUnless(root, sourceFields)
		keepUnless(root, []string{updateDefault}, "onDeployUpdatePolicy")
	})
}
