package cloudrun

import (
	"cmp"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/project"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Equal reports whether a reconciler that holds one workload and finds the
// other has nothing to write. docs/equivalence.md lists what is set aside. A v1
// and a v2 document are never equal; compare their [Workload.Secrets].
func (w Workload) Equal(other Workload) bool { return w.EqualWith(other) }

// EqualWith is [Workload.Equal] under options.
func (w Workload) EqualWith(other Workload, opts ...gcpcanon.Option) bool {
	s := option.Apply(opts)
	return w.layout() == other.layout() && doc.Same(w.normalised(s, byPath), other.normalised(s, byPath))
}

// Diff returns the changes from w to new. Secrets show by their paths, and
// secret volumes by where they are mounted.
func (w Workload) Diff(new Workload, opts ...gcpcanon.Option) gcpcanon.Diff {
	if w.layout() != new.layout() {
		was, is := doc.Text(string(w.API())+" "+string(w.Kind())), doc.Text(string(new.API())+" "+string(new.Kind()))
		return gcpcanon.Diff{schema.Whole("kind", &was, &is)}
	}
	s := option.Apply(opts)
	return w.layout().model.Diff("", w.normalised(s, byPath), new.normalised(s, byPath))
}

// Drift is [Workload.Diff] from the desired workload w to live, less what the
// server chooses where w leaves it unset: the default account, limits, a
// startup probe, the maximum scale and names. Any other setting that only live
// has is drift.
func (w Workload) Drift(live Workload, opts ...gcpcanon.Option) gcpcanon.Diff {
	// Without a name, a v2 worker pool reads as a service.
	if w.API() == V2 && live.API() == V2 && live.Kind() == WorkerPool && w.Kind() == Service && w.root.Get("name") == nil && w.root.Get("@type") == nil {
		if pool, err := live.layout().model.Parse(w.root.JSON()); err == nil {
			w = Workload{pool, live.layout()}
		}
	}
	if w.layout() == live.layout() {
		w.root = w.layout().model.Fill(&w.root, live.choosable(option.Apply(opts)))
	}
	return w.Diff(live, opts...)
}

// choosable returns the live workload w less the values that look like the
// server's choice and, given the rest of it, cannot be.
func (w Workload) choosable(s *option.Settings) *doc.Node {
	l, root := w.layout(), w.root.Clone()
	if own := project.Key(w.Project(), s); project.IsNumber(own) && !strings.HasPrefix(w.ServiceAccount(), own+"-") {
		root.Get(l.pod...).Delete(l.account)
	}
	for _, container := range l.containers(&root) {
		port := "8080"
		if ports := container.Items("ports"); len(ports) > 0 {
			port = cmp.Or(ports[0].Str("containerPort"), port)
		}
		for _, probe := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
			for _, action := range []string{"tcpSocket", "httpGet", "grpc"} {
				if action := container.Get(probe, action); action.Str("port") != port {
					action.Delete("port")
				}
			}
		}
	}
	return &root
}

// Canonical returns the comparison key: JSON that is the same for two workloads
// exactly when they are equal. It is not for sending.
func (w Workload) Canonical(opts ...gcpcanon.Option) []byte {
	return w.normalised(option.Apply(opts), byAlias).JSON()
}
