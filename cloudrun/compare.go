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
	return w.layout() == other.layout() && w.normalised(s, byPath).Same(other.normalised(s, byPath).Value)
}

// Diff returns the changes from w to new. Secrets show by their paths, and
// secret volumes by where they are mounted.
func (w Workload) Diff(new Workload, opts ...gcpcanon.Option) gcpcanon.Diff {
	if w.layout() != new.layout() {
		was, is := doc.Text(string(w.API())+" "+string(w.Kind())), doc.Text(string(new.API())+" "+string(new.Kind()))
		return gcpcanon.Diff{schema.Whole("kind", &was, &is)}
	}
	s := option.Apply(opts)
	return w.normalised(s, byPath).Diff("", new.normalised(s, byPath))
}

// Drift is [Workload.Diff] from the desired workload w to live, less what the
// server chooses where w leaves it unset: the default account, limits, a
// startup probe, the maximum scale and names. Any other setting that only live
// has is drift.
func (w Workload) Drift(live Workload, opts ...gcpcanon.Option) gcpcanon.Diff {
	// Without a name, a v2 worker pool reads as a service.
	if w.API() == V2 && live.API() == V2 && live.Kind() == WorkerPool && w.Kind() == Service && !w.value().Has("name") && !w.value().Has("@type") {
		if pool, err := live.layout().model().Rebind(w.value()); err == nil {
			w = live.layout().workload(pool)
		}
	}
	if w.layout() == live.layout() {
		w = w.layout().workload(w.value().Fill(live.choosable(option.Apply(opts))))
	}
	return w.Diff(live, opts...)
}

// choosable returns the live workload w less the values that look like the
// server's choice and, given the rest of it, cannot be.
func (w Workload) choosable(s *option.Settings) schema.Value {
	l := w.layout()
	return w.value().Edit(func(root schema.Value) {
		if own := project.Key(w.Project(), s); project.IsNumber(own) && !strings.HasPrefix(w.ServiceAccount(), own+"-") {
			root.Get(l.pod...).Delete(l.account)
		}
		for _, container := range l.containers(root) {
			dropOtherProbePorts(container)
		}
	})
}

// dropOtherProbePorts removes the port of each probe that is not the container's
// own, since the server would not choose it.
func dropOtherProbePorts(container schema.Value) {
	port := "8080"
	if ports := container.Items("ports"); len(ports) > 0 {
		port = cmp.Or(ports[0].Str("containerPort"), port)
	}
	for _, probe := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
		for _, name := range []string{"tcpSocket", "httpGet", "grpc"} {
			if action := container.Get(probe, name); action.Str("port") != port {
				action.Delete("port")
			}
		}
	}
}

// Canonical returns the comparison key: JSON that is the same for two workloads
// exactly when they are equal. It is not for sending.
func (w Workload) Canonical(opts ...gcpcanon.Option) []byte {
	return w.normalised(option.Apply(opts), byAlias).JSON()
}
