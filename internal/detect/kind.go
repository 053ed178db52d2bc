// Package detect tells the kinds of document apart, and finds a document
// inside the envelopes that Google's APIs and exports put around it.
package detect

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/spelling"
)

// A Kind is a kind of document, with the marks that give it away.
type Kind struct {
	Name string // as equivalence.ParseKind takes it
	Noun string // for messages

	keys      []string // dotted paths that only this kind has
	nameParts []string // what its resource names hold
	typeParts []string // what its "@type" or "apiVersion" holds
	envelopes []string // dotted paths at which it is found in other documents
}

const assetData = "resource.data"

// The values of "@type" that name an API version where the fields do not.
const (
	RunV2TypePrefix = "type.googleapis.com/google.cloud.run.v2." // then the kind of workload
	FunctionV1Type  = "type.googleapis.com/google.cloud.functions.v1.CloudFunction"
	FunctionV2Type  = "type.googleapis.com/google.cloud.functions.v2.Function"
)

// The kinds of document.
var (
	IAM = &Kind{Name: "iam", Noun: "an IAM policy",
		keys:      []string{"bindings", "auditConfigs"},
		envelopes: []string{"policy", "iamPolicy"}}
	Perimeter = &Kind{Name: "perimeter", Noun: "a service perimeter",
		keys: slices.Concat([]string{"perimeterType", "useExplicitDryRunSpec"},
			configKeys("status."), configKeys("spec.")),
		nameParts: []string{"/servicePerimeters/"},
		envelopes: []string{"servicePerimeter", "servicePerimeters", assetData}}
	Ingress  = &Kind{Name: "ingress", Noun: "an ingress rule", keys: []string{"ingressFrom", "ingressTo"}}
	Egress   = &Kind{Name: "egress", Noun: "an egress rule", keys: []string{"egressFrom", "egressTo"}}
	CloudRun = &Kind{Name: "cloudrun", Noun: "a Cloud Run workload",
		keys:      []string{"template", "spec.template"},
		nameParts: []string{"/services/", "/jobs/", "/workerPools/"},
		typeParts: []string{"serving.knative.dev/", "run.googleapis.com/", "google.cloud.run."},
		envelopes: []string{assetData}}
	Function = &Kind{Name: "function", Noun: "a function",
		keys: []string{"runtime", "entryPoint", "httpsTrigger", "eventTrigger", "availableMemoryMb", "serviceAccountEmail",
			"serviceConfig", "buildConfig.runtime", "buildConfig.entryPoint", "buildConfig.source"},
		nameParts: []string{"/functions/"},
		typeParts: []string{"google.cloud.functions."},
		envelopes: []string{assetData}}

	// Binding and Config are parts of a document that can be stored alone.
	Config  = &Kind{Noun: "a perimeter's configuration", keys: configKeys("")}
	Binding = &Kind{Noun: "a binding", keys: []string{"role", "members"}}

	kinds = []*Kind{IAM, Perimeter, Ingress, Egress, CloudRun, Function}
)

func configKeys(prefix string) []string {
	keys := []string{"resources", "accessLevels", "restrictedServices", "vpcAccessibleServices", "ingressPolicies", "egressPolicies"}
	for i, key := range keys {
		keys[i] = prefix + key
	}
	return keys
}

// marks reports whether the object bears a mark of this kind.
func (k *Kind) marks(n *doc.Node) bool {
	holds := func(key string, parts []string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(Find(n, key).Str(), part) })
	}
	return slices.ContainsFunc(k.keys, func(path string) bool { return Find(n, path) != nil }) ||
		holds("name", k.nameParts) && !isAsset(n) || holds("@type", k.typeParts) || holds("apiVersion", k.typeParts)
}

// isAsset reports whether the object is from Cloud Asset Inventory. An asset is
// named after its resource, but is only an envelope.
func isAsset(n *doc.Node) bool {
	return slices.ContainsFunc([]string{"assetType", "iamPolicy", "servicePerimeter", assetData}, func(path string) bool { return Find(n, path) != nil })
}

// Find follows a dotted path through a tree that is not yet bound to a schema,
// so keys may be in any spelling and blocks wrapped in a list. It returns nil
// for a missing or null value.
func Find(n *doc.Node, path string) *doc.Node {
	for name := range strings.SplitSeq(path, ".") {
		if n = unwrap(n); n.Kind != doc.Object {
			return nil
		}
		var found *doc.Node
		for i := range n.Kids {
			if kid := &n.Kids[i]; kid.Kind != doc.Null && spelling.Alike(kid.Key, name) {
				found = kid
				break
			}
		}
		if n = found; n == nil {
			return nil
		}
	}
	return n
}

func unwrap(n *doc.Node) *doc.Node {
	if n.Kind == doc.List && len(n.Kids) == 1 {
		return &n.Kids[0]
	}
	return n
}
