package condition

import (
	"cmp"
	"maps"
	"strings"
	"time"
)

// These are the attributes of a request. CEL reaches the tags and the two
// compute attributes only through functions, so those names are this library's
// own.
const (
	Time                = "request.time"
	Host                = "request.host"
	Path                = "request.path"
	AccessLevels        = "request.auth.access_levels"
	ResourceName        = "resource.name"
	ResourceType        = "resource.type"
	ResourceService     = "resource.service"
	Tags                = "resource.tags"
	TagIDs              = "resource.tagIds"
	DestinationIP       = "destination.ip"
	DestinationPort     = "destination.port"
	PrincipalType       = "principal.type"
	PrincipalSubject    = "principal.subject"
	ForwardingRule      = "compute.forwardingRuleCreation"
	LoadBalancingScheme = "compute.loadBalancingScheme"
	// APIPrefix comes before the name that api.getAttribute is given.
	APIPrefix = "api."
)

// A sort is the type of an attribute, such as text or integer. The word is used
// because "type" is a keyword.
type sort uint8

const (
	noSort sort = iota // The sort of an attribute that the request lacks.
	textSort
	intSort
	boolSort
	timeSort
	listSort   // A list of strings, whose order and repeats make no difference.
	mapSort    // A map from strings to strings.
	opaqueSort // The result of CEL that is not understood.
	factSort   // A fact that the caller cannot settle.
)

// namedAttributes holds the attributes that CEL reads by their names.
var namedAttributes = map[string]sort{
	Time: timeSort, Host: textSort, Path: textSort, AccessLevels: listSort,
	ResourceName: textSort, ResourceType: textSort, ResourceService: textSort,
	DestinationIP: textSort, DestinationPort: intSort,
	PrincipalType: textSort, PrincipalSubject: textSort,
}

// A Request is what is known about one request.
type Request struct {
	// Values holds the attributes by name. The zero Value says that the request
	// lacks the attribute.
	Values map[string]Value
	// Complete says that the request lacks every attribute that Values does not
	// hold. Otherwise those are unknown.
	Complete bool
}

// A Value is the value of one attribute. The zero Value is a missing attribute.
type Value struct {
	sort    sort
	scalar  scalar
	entries map[string]string // For a list, each item is a key.
}

// Text returns a string value.
func Text(text string) Value { return Value{sort: textSort, scalar: scalar{text: text}} }

// Int returns an integer value.
func Int(number int64) Value { return Value{sort: intSort, scalar: scalar{number: number}} }

// Bool returns a truth value.
func Bool(truth bool) Value { return Value{sort: boolSort, scalar: boolScalar(truth)} }

// Instant returns a timestamp.
func Instant(t time.Time) Value { return Value{sort: timeSort, scalar: timeScalar(t)} }

// List returns a list of strings.
func List(items ...string) Value {
	entries := make(map[string]string, len(items))
	for _, item := range items {
		entries[item] = ""
	}
	return Value{sort: listSort, entries: entries}
}

// Map returns a map of strings.
func Map(entries map[string]string) Value {
	copied := make(map[string]string, len(entries))
	maps.Copy(copied, entries)
	return Value{sort: mapSort, entries: copied}
}

// A scalar is what one variable can be.
type scalar struct {
	missing bool
	text    string
	number  int64 // Also the seconds of a timestamp, and 1 for true.
	nanos   int
}

var (
	missing = scalar{missing: true}
	yes     = scalar{number: 1}
)

func boolScalar(truth bool) scalar {
	if truth {
		return yes
	}
	return scalar{}
}

func timeScalar(t time.Time) scalar { return scalar{number: t.Unix(), nanos: t.Nanosecond()} }

func (x scalar) time() time.Time { return time.Unix(x.number, int64(x.nanos)).UTC() }

// compare orders integers and timestamps.
func (x scalar) compare(other scalar) int {
	return cmp.Or(cmp.Compare(x.number, other.number), cmp.Compare(x.nanos, other.nanos))
}

// lookUp returns the attribute that a variable is part of, and whether it is
// known. A value of another sort than the condition expects is not known, since
// evaluators differ on what comparing it gives.
func (r Request) lookUp(v variable) (Value, bool) {
	if v.isOpaque() {
		return Value{}, false
	}
	value, given := r.Values[v.attribute]
	if given {
		return value, value.sort == v.sort || value.sort == noSort
	}
	if v.attribute == ResourceService {
		if service, ok := serviceOf(r.Values[ResourceType].scalar.text); ok {
			return Text(service), true
		}
	}
	return Value{}, r.Complete
}

// sharedTypes is the prefix of the resource types that belong to many services,
// such as cloud.googleapis.com/Location.
const sharedTypes = "cloud.googleapis.com/"

// serviceOf returns the service that a resource type implies, if it implies one.
// Any beginning of the type that includes the slash implies the same.
func serviceOf(resourceType string) (string, bool) {
	service, _, found := strings.Cut(resourceType, "/")
	return service, found && strings.HasSuffix(service, ".googleapis.com") && !strings.HasPrefix(resourceType, sharedTypes)
}
