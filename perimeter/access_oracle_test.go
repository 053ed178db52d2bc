package perimeter_test

import (
	"slices"
	"strings"

	acm "google.golang.org/api/accesscontextmanager/v1"
)

// The oracle decides fully known calls from Google's own structs, and shares no
// code with the library.

const (
	storage   = "storage.googleapis.com"
	bigquery  = "bigquery.googleapis.com"
	registry  = "containerregistry.googleapis.com"
	firestore = "firestore.googleapis.com"
	datastore = "datastore.googleapis.com"

	office  = "accessPolicies/1/accessLevels/office"
	network = "//compute.googleapis.com/projects/host/global/networks/vpc"
	folder  = "folders/5"

	ana       = "user:ana@example.com"
	loader    = "serviceAccount:loader@example-app.iam.gserviceaccount.com"
	team      = "group:team@example.com"
	federated = "principal://iam.googleapis.com/locations/global/workforcePools/staff/subject/cy"
	wholePool = "principalSet://iam.googleapis.com/locations/global/workforcePools/staff/*"
)

// A world settles all that no document says. A proof must hold in every world.
type world struct {
	// inFolder is a project that the folder holds, and host is the network's project.
	inFolder, host string
	// typesCoverFederated and wildcardCoversClouds are not documented.
	typesCoverFederated, wildcardCoversClouds bool
	// These say which half counts in a rule that has both: "first", "second",
	// "either" or "both".
	typeAndList, operationsAndRoles string
	bareServiceAllowsAll            bool
}

// plainWorld is the one that witnesses speak of: no name holds another unseen.
var plainWorld = world{typeAndList: "both", operationsAndRoles: "both"}

type oracleCall struct {
	kind         string
	identities   []string // These are the caller and the sets that hold it.
	source       string
	level        string
	fromNetwork  bool
	target       string
	service      string
	method, role string
	permissions  []string
	isSignedURL  bool
	// inside names the end that counts as inside although no document lists it.
	inside string
}

func (w world) liesIn(place, holder string) bool {
	switch {
	case holder == "":
		return false
	case place == holder:
		return true
	case place == network:
		return w.host != "" && w.liesIn(w.host, holder)
	default:
		return holder == folder && place == w.inFolder
	}
}

func (w world) liesInAny(place string, holders []string) bool {
	return slices.ContainsFunc(holders, func(holder string) bool { return w.liesIn(place, holder) })
}

func (w world) allows(c *acm.ServicePerimeterConfig, r *oracleCall) bool {
	sourceInside := r.inside == "source" || r.inside == "both" || w.liesInAny(r.source, c.Resources)
	targetInside := r.inside == "resource" || r.inside == "both" || w.liesInAny(r.target, c.Resources)
	isRestricted := slices.Contains(c.RestrictedServices, r.service) || r.service == datastore && slices.Contains(c.RestrictedServices, firestore)
	if v := c.VpcAccessibleServices; v != nil && sourceInside && r.fromNetwork && !slices.Contains(v.AllowedServices, r.service) {
		if !slices.Contains(v.AllowedServices, "RESTRICTED-SERVICES") || !isRestricted {
			return false
		}
	}
	if !isRestricted || sourceInside == targetInside {
		return true
	}
	if targetInside {
		return r.level != "" && slices.Contains(c.AccessLevels, r.level) || slices.ContainsFunc(c.IngressPolicies, func(p *acm.IngressPolicy) bool {
			from, to := p.IngressFrom, p.IngressTo
			return w.isBy(r, from.IdentityType, from.Identities) && w.isTo(r, to.Resources, nil) && w.isFor(r, to.Operations, to.Roles) &&
				slices.ContainsFunc(from.Sources, func(s *acm.IngressSource) bool { return w.isFrom(r, s.AccessLevel, s.Resource) })
		})
	}
	return slices.ContainsFunc(c.EgressPolicies, func(p *acm.EgressPolicy) bool {
		from, to := p.EgressFrom, p.EgressTo
		return w.isBy(r, from.IdentityType, from.Identities) && w.isTo(r, to.Resources, to.ExternalResources) && w.isFor(r, to.Operations, to.Roles) &&
			(from.SourceRestriction == "" || slices.ContainsFunc(from.Sources, func(s *acm.EgressSource) bool { return w.isFrom(r, s.AccessLevel, s.Resource) }))
	})
}

func (w world) isFrom(r *oracleCall, level, resource string) bool {
	return level == "*" || level != "" && level == r.level || w.liesIn(r.source, resource)
}

func (w world) isTo(r *oracleCall, resources, external []string) bool {
	if strings.HasPrefix(r.target, "s3:") {
		return slices.Contains(external, r.target) || w.wildcardCoversClouds && slices.Contains(resources, "*")
	}
	return slices.Contains(resources, "*") || w.liesInAny(r.target, resources)
}

func combine(reading string, hasBoth, first, second bool) bool {
	switch {
	case !hasBoth || reading == "either":
		return first || second
	case reading == "first":
		return first
	case reading == "second":
		return second
	default:
		return first && second
	}
}

func (w world) isBy(r *oracleCall, typ string, identities []string) bool {
	fitsType := typ == "ANY_USER_ACCOUNT" && (r.kind == "user" || r.kind == "other" && w.typesCoverFederated) ||
		typ == "ANY_SERVICE_ACCOUNT" && r.kind == "serviceAccount"
	byType := typ == "ANY_IDENTITY" || fitsType && !r.isSignedURL && r.service != registry
	byList := slices.ContainsFunc(identities, func(identity string) bool { return slices.Contains(r.identities, identity) })
	hasList := slices.ContainsFunc(identities, func(identity string) bool { return identity != "" })
	return combine(w.typeAndList, typ != "" && hasList, byType, byList)
}

func (w world) isFor(r *oracleCall, operations []*acm.ApiOperation, roles []string) bool {
	byOperation := slices.ContainsFunc(operations, func(op *acm.ApiOperation) bool {
		if op.ServiceName != r.service {
			return op.ServiceName == "*"
		}
		held := 0
		for _, needed := range r.permissions {
			if slices.ContainsFunc(op.MethodSelectors, func(s *acm.MethodSelector) bool { return s.Permission == needed }) {
				held++
			}
		}
		return held > 0 && held == len(r.permissions) || len(op.MethodSelectors) == 0 && w.bareServiceAllowsAll ||
			slices.ContainsFunc(op.MethodSelectors, func(s *acm.MethodSelector) bool { return s.Method == "*" || s.Method != "" && s.Method == r.method })
	})
	return combine(w.operationsAndRoles, len(operations) > 0 && len(roles) > 0, byOperation, slices.Contains(roles, r.role))
}

// everyCall lists calls with every value that the generator writes, and with one
// that it never writes in each part.
func everyCall() []oracleCall {
	calls := []oracleCall{{}}
	vary := func(changes ...func(*oracleCall)) {
		varied := make([]oracleCall, 0, len(calls)*len(changes))
		for _, call := range calls {
			for _, change := range changes {
				next := call
				change(&next)
				varied = append(varied, next)
			}
		}
		calls = varied
	}
	by := func(kind string, identities ...string) func(*oracleCall) {
		return func(r *oracleCall) { r.kind, r.identities = kind, identities }
	}
	from := func(source string, fromNetwork bool) func(*oracleCall) {
		return func(r *oracleCall) { r.source, r.fromNetwork = source, fromNetwork }
	}
	to := func(target string) func(*oracleCall) { return func(r *oracleCall) { r.target = target } }
	of := func(service string, isSignedURL bool) func(*oracleCall) {
		return func(r *oracleCall) { r.service, r.isSignedURL = service, isSignedURL }
	}
	doing := func(method, role string, permissions ...string) func(*oracleCall) {
		return func(r *oracleCall) { r.method, r.role, r.permissions = method, role, permissions }
	}
	const stranger, robot = "user:stranger@example.org", "serviceAccount:robot@example.org"
	vary(by("user", ana), by("user", stranger), by("user", stranger, team), by("serviceAccount", loader),
		by("serviceAccount", robot), by("serviceAccount", robot, team), by("other", federated, wholePool), by("anonymous"))
	vary(from("internet", false), from("projects/1", false), from("projects/1", true), from("projects/2", false),
		from("projects/8", false), from("projects/77", false), from(network, true))
	vary(func(*oracleCall) {}, func(r *oracleCall) { r.level = office })
	vary(to("projects/1"), to("projects/2"), to("projects/8"), to("projects/77"), to("s3://exports"))
	vary(of(storage, false), of(storage, true), of(bigquery, false), of(registry, false), of(datastore, false), of("other.googleapis.com", false))
	vary(doing("other", "roles/other"), doing("get", "roles/other"), doing("other", "roles/viewer"), doing("get", "roles/viewer"),
		doing("other", "roles/other", "p"), doing("other", "roles/other", "q"), doing("other", "roles/other", "p", "q"))
	return calls
}

// callOf reads the attributes of a witness as docs/perimeter-access.md describes them.
func callOf(attributes map[string]string) *oracleCall {
	r := &oracleCall{
		kind: attributes["identityKind"], source: attributes["source"], level: attributes["accessLevel"],
		target: attributes["resource"] + attributes["externalResource"], inside: attributes["inside"],
		service: attributes["service"], method: attributes["method"], role: attributes["role"],
	}
	for _, key := range []string{"identity", "group"} {
		if attributes[key] != "" {
			r.identities = append(r.identities, attributes[key])
		}
	}
	if attributes["identity"] == federated {
		r.identities = append(r.identities, wholePool)
	}
	if r.source == office {
		r.source, r.level = "internet", office
	}
	if attributes["permission"] != "" {
		r.permissions = strings.Split(attributes["permission"], ",")
	}
	r.fromNetwork = r.source == network
	if attributes["direction"] == "inside" {
		r.fromNetwork, r.target = true, r.source
		r.inside = strings.Replace(r.inside, "source", "both", 1)
	}
	return r
}
