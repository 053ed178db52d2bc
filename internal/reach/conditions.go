package reach

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/condition"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// tags holds the tags of a network, and what has been settled with them.
type tags struct {
	boundTo map[*estate.Resource][]TagBinding
	// hasTagsBelow has the ancestors of the resources to which tags are bound.
	hasTagsBelow map[*estate.Resource]bool
	// areTagsKnown is false for an export with no binding, which was probably not asked for them.
	areTagsKnown bool
	// hasStrayTags says that a tag is bound to a resource that the export lacks, or has under
	// another name. Only buckets and accounts are sure not to be that one, or above it.
	hasStrayTags bool
	// places has the place of each resource that has been seen as a parent.
	places    map[*estate.Resource]place
	foreign   map[place]*target
	isExpired map[string]bool
}

func (n *Network) readTags() {
	n.tags = tags{
		boundTo: map[*estate.Resource][]TagBinding{}, hasTagsBelow: map[*estate.Resource]bool{},
		areTagsKnown: len(n.facts.Bindings) > 0, places: map[*estate.Resource]place{},
		foreign: map[place]*target{}, isExpired: map[string]bool{},
	}
	var byOneName map[gcpcanon.Resource]*estate.Resource
	for _, binding := range n.facts.Bindings {
		name := n.world.Resource(binding.Resource)
		r := cmp.Or(n.sites[name], n.estate.Find(string(name)))
		if r == nil && byOneName == nil {
			byOneName = map[gcpcanon.Resource]*estate.Resource{}
			for _, each := range n.estate.Resources() {
				byOneName[n.world.Resource(each.Name)] = each
			}
		}
		r = cmp.Or(r, byOneName[name])
		if r == nil {
			n.hasStrayTags = true
			n.areTagsKnown = n.areTagsKnown && name.IsFull() && !isSite(string(name))
			continue
		}
		n.boundTo[r] = append(n.boundTo[r], binding)
		for ancestor := range n.estate.Lineage(r.Parent) {
			n.hasTagsBelow[ancestor] = true
		}
	}
}

// A place is the same for resources to which the same deny rules and tags apply.
type place struct {
	// anchor is the nearest resource that has a rule or a tag, or nil.
	anchor *estate.Resource
	// hasOpenTags says that the tags are not known, or differ among the resources below.
	hasOpenTags bool
}

// placeAmong returns the place of the first resource of a lineage.
func (n *Network) placeAmong(lineage []*estate.Resource) place {
	at := place{hasOpenTags: !n.areTagsKnown || !lineage[len(lineage)-1].Placed}
	if i := slices.IndexFunc(lineage, func(r *estate.Resource) bool { return n.rulesOn[r] != nil || n.boundTo[r] != nil }); i >= 0 {
		at.anchor = lineage[i]
	}
	return at
}

// placeOf returns the place of a resource with all that is below it.
func (n *Network) placeOf(r *estate.Resource) place {
	parent, isKnown := n.places[r.Parent]
	if !isKnown && r.Parent != nil {
		parent = n.placeAmong(slices.Collect(n.estate.Lineage(r.Parent)))
		n.places[r.Parent] = parent
	}
	at := n.placeAmong([]*estate.Resource{r})
	if r.Parent != nil {
		at = place{cmp.Or(at.anchor, parent.anchor), parent.hasOpenTags}
	}
	mayBeStray := n.hasStrayTags && !strings.HasPrefix(r.Name, naming.Storage) && naming.AccountIn(r.Name) == ""
	at.hasOpenTags = at.hasOpenTags || n.hasTagsBelow[r] || mayBeStray
	return at
}

// tagValues returns the attributes for the tags of a place. It leaves out the names or the
// IDs, if those of some tag are not known.
func (n *Network) tagValues(at place) map[string]condition.Value {
	values := map[string]condition.Value{}
	if at.hasOpenTags {
		return values
	}
	byName, byID := map[string]string{}, map[string]string{}
	hasNames, hasIDs := true, true
	// A binding overrides one of the same key further up.
	for _, r := range slices.Backward(slices.Collect(n.estate.Lineage(at.anchor))) {
		for _, binding := range n.boundTo[r] {
			value := n.facts.Values[binding.Value]
			name := cmp.Or(binding.Namespaced, value.Namespaced)
			cut := strings.LastIndexByte(name, '/')
			hasNames, hasIDs = hasNames && cut > 0, hasIDs && value.Key != ""
			byName[name[:max(cut, 0)]], byID[value.Key] = name[cut+1:], binding.Value
		}
	}
	if hasNames {
		values[condition.Tags] = condition.Map(byName)
	}
	if hasIDs {
		values[condition.TagIDs] = condition.Map(byID)
	}
	return values
}

// A target is what conditions see of the requests that a question is about.
type target struct {
	request condition.Request
	// within is CEL that is true of each of those requests, or "".
	within string
	// lacksAttributes says that a request may also have no name, type and service at all.
	// No condition that tests one is then sure to be met.
	lacksAttributes bool
	settled         map[requirement]settlement
}

type requirement struct {
	condition string
	unknown   grants.Unknown
}

type settlement struct {
	verdict   gcpcanon.Verdict
	dependsOn []string
}

// describedServices lists the services whose resources conditions are known to see, after
// Google's reference of resource attributes. A service that it lacks is only settled less.
var describedServices = map[string]struct {
	// types gives the type of the resources in a collection.
	types map[string]string
	// byID and byNumber say how a name may have its project.
	byID, byNumber bool
}{
	"storage.googleapis.com":       {types: map[string]string{"buckets": "Bucket"}},
	"bigquery.googleapis.com":      {types: map[string]string{"datasets": "Dataset", "tables": "Table", "models": "Model", "routines": "Routine"}, byID: true},
	"secretmanager.googleapis.com": {types: map[string]string{"secrets": "Secret", "versions": "SecretVersion"}, byNumber: true},
	"spanner.googleapis.com":       {types: map[string]string{"instances": "Instance", "databases": "Database", "backups": "Backup"}, byID: true},
	"compute.googleapis.com":       {types: map[string]string{"instances": "Instance", "disks": "Disk", "images": "Image", "snapshots": "Snapshot"}, byID: true},
	"cloudkms.googleapis.com":      {types: map[string]string{"keyRings": "KeyRing", "cryptoKeys": "CryptoKey"}, byID: true, byNumber: true},
}

const bucketsPath = "projects/_/buckets/"

// foreignTarget returns the target for a resource of none of the described services, such as
// a service account.
func (n *Network) foreignTarget(at place) *target {
	if at.hasOpenTags {
		at.anchor = nil // Nothing else tells such places apart.
	}
	if n.foreign[at] == nil {
		tests := []string{fmt.Sprintf("!resource.name.startsWith(%q)", bucketsPath)}
		for _, service := range slices.Sorted(maps.Keys(describedServices)) {
			tests = append(tests, fmt.Sprintf("resource.service != %q && !resource.type.startsWith(%q)", service, service+"/"))
		}
		n.foreign[at] = &target{request: condition.Request{Values: n.tagValues(at)}, within: strings.Join(tests, " && "), lacksAttributes: true}
	}
	return n.foreign[at]
}

// targetOf returns the target of a question. A grant on a bucket is also about its objects,
// so a condition is settled only if it says the same of all that the question can mean.
func (n *Network) targetOf(q Question) *target {
	at := n.placeOf(q.Resource)
	host, path := naming.Split(q.Resource.Name)
	t := &target{request: condition.Request{Values: n.tagValues(at)}}
	service, isDescribed := describedServices[host]
	switch {
	case strings.HasPrefix(q.Resource.Name, naming.Hierarchy):
		return t
	case !isDescribed:
		return n.foreignTarget(at)
	}
	t.request.Values[condition.ResourceService] = condition.Text(host)
	var names []string
	if strings.HasPrefix(q.Resource.Name, naming.Storage) {
		path = bucketsPath + strings.TrimPrefix(path, bucketsPath)
		names = []string{path}
		if t.narrowInBucket(path, q) {
			return t
		}
	}
	project := n.world.Project(naming.ProjectOf(path))
	t.within = fmt.Sprintf("resource.type.startsWith(%q) && !resource.name.startsWith(%q)", host+"/", bucketsPath)
	if naming.ProjectOf(path) == "" || service.byID && project.ID == "" || service.byNumber && project.Number == "" {
		return t
	}
	if service.byID {
		names = append(names, naming.WithProject(path, project.ID))
	}
	if service.byNumber {
		names = append(names, naming.WithProject(path, project.Number))
	}
	parts := strings.Split(path, "/")
	t.within = atOrBelow(names, host, service.types[parts[max(len(parts)-2, 0)]])
	return t
}

// atOrBelow returns CEL for the resource with one of some names and a type, which may be
// unknown, and for all that is below it.
func atOrBelow(names []string, service, typ string) string {
	isOwnType, isOtherType := "true", "true"
	if typ != "" {
		isOwnType, isOtherType = fmt.Sprintf("resource.type == %q", service+"/"+typ), fmt.Sprintf("resource.type != %q", service+"/"+typ)
	}
	var cases []string
	for _, name := range names {
		cases = append(cases, fmt.Sprintf("resource.name == %q && %s || resource.name.startsWith(%q) && %s", name, isOwnType, name+"/", isOtherType))
	}
	return fmt.Sprintf("resource.type.startsWith(%q) && (%s)", service+"/", strings.Join(cases, " || "))
}

// narrowInBucket confines the target to the bucket itself, to its objects or to one of them,
// and reports whether the question shows which is meant.
func (t *target) narrowInBucket(bucket string, q Question) bool {
	permission, typ := string(q.Permission), "storage.googleapis.com/Object"
	switch {
	// Objects are listed by a request about their bucket.
	case strings.HasPrefix(permission, "storage.buckets."), permission == "storage.objects.list":
		t.request.Values[condition.ResourceName], typ = condition.Text(bucket), "storage.googleapis.com/Bucket"
	case q.Object != "":
		t.request.Values[condition.ResourceName] = condition.Text(bucket + "/objects/" + q.Object)
	case strings.HasPrefix(permission, "storage.objects."):
		t.within = fmt.Sprintf("resource.name.startsWith(%q)", bucket+"/objects/")
	default:
		return false
	}
	t.request.Values[condition.ResourceType] = condition.Text(typ)
	return true
}

// HasExpired reports whether no request from the caller's time on meets a condition, although
// an earlier one may.
func (n *Network) HasExpired(expression string) bool {
	if !condition.MayTestTime(expression) || n.world.Settings.Now.IsZero() {
		return false
	}
	isExpired, isKnown := n.isExpired[expression]
	if !isKnown {
		// An audit asks this of every condition. One prover would keep them all, and run out of budget.
		prover := condition.NewProver(new(proof.Budget))
		met := prover.True(expression)
		isExpired = prover.Never(prover.All(met, prover.Since(n.world.Settings.Now))) && !prover.Never(met)
		n.isExpired[expression] = isExpired
	}
	return isExpired
}

// applies says whether a grant's condition is met by all the requests of a target from now on, or by none.
func (n *Network) applies(r requirement, t *target) (verdict gcpcanon.Verdict, dependsOn []string) {
	if n.HasExpired(r.condition) {
		return gcpcanon.No, nil
	}
	return n.settle(r, t)
}

// settle is applies for requests of any time.
func (n *Network) settle(r requirement, t *target) (verdict gcpcanon.Verdict, dependsOn []string) {
	if r == (requirement{}) {
		return gcpcanon.Yes, nil
	}
	s, isKnown := t.settled[r]
	if isKnown {
		return s.verdict, s.dependsOn
	}
	met := n.prover.All(n.prover.True(r.condition), r.unknown.Holds(n.prover))
	isImpossible := func(f *condition.Formula) bool {
		verdict, _ := n.prover.Evaluate(n.prover.All(n.prover.True(t.within), f), t.request)
		return verdict == gcpcanon.No
	}
	s.verdict, s.dependsOn = n.prover.Evaluate(met, t.request)
	switch {
	case s.verdict != gcpcanon.Depends:
	case isImpossible(met):
		s = settlement{verdict: gcpcanon.No}
	case !t.lacksAttributes && isImpossible(n.prover.Not(met)):
		s = settlement{verdict: gcpcanon.Yes}
	}
	if t.settled == nil {
		t.settled = map[requirement]settlement{}
	}
	t.settled[r] = s
	return s.verdict, s.dependsOn
}
