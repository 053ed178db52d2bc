package cloudrun

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// API is a version of the Cloud Run or Cloud Functions API.
type API string

// The API versions.
const (
	V1 API = "v1"
	V2 API = "v2"
)

// Kind is a kind of workload.
type Kind string

// The kinds of workload.
const (
	Service    Kind = "Service"
	Job        Kind = "Job"
	WorkerPool Kind = "WorkerPool"
)

// A dialect is how one API version spells the fields that hold secrets.
type dialect struct {
	api                                         API
	envSource, envSecret, volumeSecret, version string
	account, concurrency                        string
}

var (
	v1 = dialect{V1, "valueFrom", "name", "secretName", "key", "serviceAccountName", "containerConcurrency"}
	v2 = dialect{V2, "valueSource", "secret", "secret", "version", "serviceAccount", "maxInstanceRequestConcurrency"}
)

// A layout is one kind of workload in one API version.
type layout struct {
	dialect
	kind       Kind
	collection string   // in a v2 name
	pod        []string // the path to what holds containers and volumes
	model      *schema.Model
}

var layouts = []*layout{
	newLayout(v2, Service, "services", v2Service, "template"),
	newLayout(v2, Job, "jobs", v2Job, "template.template"),
	newLayout(v2, WorkerPool, "workerPools", v2WorkerPool, "template"),
	newLayout(v1, Service, "services", v1Service, v1Revisions),
	newLayout(v1, Job, "jobs", v1Job, v1Tasks),
	newLayout(v1, WorkerPool, "workerPools", v1WorkerPool, v1Revisions),
}

func newLayout(d dialect, kind Kind, collection string, shape *schema.Type, pod string) *layout {
	return &layout{d, kind, collection, strings.Split(pod, "."), &schema.Model{Type: shape.Ruled(rules), Kind: detect.CloudRun, Verbatim: true}}
}

func layoutFor(api API, kind Kind) *layout {
	if i := slices.IndexFunc(layouts, func(l *layout) bool { return l.api == api && l.kind == kind }); i >= 0 {
		return layouts[i]
	}
	return nil
}

// layoutOf tells the version and kind of a document that is not yet bound. A
// v2 worker pool with no name, "@type" or splits passes for a service.
func layoutOf(d detect.Document) (*layout, error) {
	has := func(paths ...string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return detect.Find(d.Root, path) != nil })
	}
	v2Kind, typed := strings.CutPrefix(detect.Find(d.Root, "@type").Str(), detect.RunV2TypePrefix)
	api, kind := V2, Kind("")
	switch {
	case typed:
		kind = Kind(v2Kind)
	case has("apiVersion") || has("kind", "spec", "metadata") && !has("template"):
		api, kind = V1, Kind(detect.Find(d.Root, "kind").Str())
	}
	if version := detect.Find(d.Root, "apiVersion").Str(); api == V1 && version != "" &&
		!strings.HasPrefix(version, "serving.knative.dev/") && !strings.HasPrefix(version, "run.googleapis.com/") {
		return nil, d.Source.Errorf(d.Root, gcpcanon.ErrWrongKind, "want a Cloud Run workload, got a resource of %s", doc.Quote(version))
	}
	name := detect.Find(d.Root, "name").Str()
	switch {
	case kind != "":
	case strings.Contains(name, "/services/"):
		kind = Service
	case strings.Contains(name, "/jobs/") || has("template.template", "spec.template.spec.template"):
		kind = Job
	case strings.Contains(name, "/workerPools/") || has("instanceSplits", "spec.instanceSplits"):
		kind = WorkerPool
	default:
		kind = Service
	}
	if l := layoutFor(api, kind); l != nil {
		return l, nil
	}
	return nil, d.Source.Errorf(d.Root, gcpcanon.ErrWrongKind, "want a Service, Job or WorkerPool, got %s", doc.Quote(string(kind)))
}

// mark writes down the version and kind, where a document leaves them implied.
func (l *layout) mark(root *doc.Node) {
	if l.api == V2 {
		root.Set("@type", doc.Text(detect.RunV2TypePrefix+string(l.kind)))
		return
	}
	root.Set("kind", doc.Text(string(l.kind)))
	if root.Str("apiVersion") != "" {
		return
	}
	if l.kind == Service {
		root.Set("apiVersion", doc.Text("serving.knative.dev/v1"))
	} else {
		root.Set("apiVersion", doc.Text("run.googleapis.com/v1"))
	}
}

func (l *layout) containers(root *doc.Node) []*doc.Node {
	return doc.Pointers(root.Get(l.pod...).Items("containers"))
}

func (l *layout) volumes(root *doc.Node) []*doc.Node {
	return doc.Pointers(root.Get(l.pod...).Items("volumes"))
}

// A use is one place where a workload names a secret.
type use struct {
	name   *doc.Node // the text that names it
	volume *doc.Node // or nil for a variable
}

func (l *layout) uses(root *doc.Node) []use {
	var uses []use
	for _, container := range l.containers(root) {
		for _, variable := range doc.Pointers(container.Items("env")) {
			if name := l.envRef(variable).Get(l.envSecret); name != nil {
				uses = append(uses, use{name: name})
			}
		}
	}
	for _, volume := range l.volumes(root) {
		if name := volume.Get("secret", l.volumeSecret); name != nil {
			uses = append(uses, use{name, volume})
		}
	}
	return uses
}

func (l *layout) envRef(variable *doc.Node) *doc.Node {
	return variable.Get(l.envSource, "secretKeyRef")
}

// mentions returns every text in the parts of a workload that could name an
// alias or a volume in a way that this library does not follow.
func (l *layout) mentions(root *doc.Node) map[string]bool {
	mentioned := map[string]bool{}
	var collect func(n *doc.Node, foreign bool)
	collect = func(n *doc.Node, foreign bool) {
		foreign = foreign || slices.Contains([]string{"envFrom", "sandboxes", "imagePullSecrets", "localObjectReference"}, n.Key)
		if foreign && n.Kind == doc.String {
			mentioned[n.Text] = true
		}
		for i := range n.Kids {
			collect(&n.Kids[i], foreign)
		}
	}
	if pod := root.Get(l.pod...); pod != nil {
		collect(pod, false)
	}
	for _, unknown := range l.model.Unknowns("", root) {
		collect(unknown.Value, true)
	}
	return mentioned
}
