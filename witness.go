package gcpcanon

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
)

// A Witness is a request that one side allows and the other does not. It is another view
// of a [Delta], from which iampolicy.RequestFor and perimeter.RequestFor make a request
// that can be evaluated.
type Witness struct {
	// Summary says in a sentence who gains or loses what, and when.
	Summary string `json:"summary"`
	// Request holds the attributes that matter. docs/reference/witnesses.md lists them.
	Request map[string]string `json:"request"`
	// Extent is set when the request stands for a group of requests. Its keys are
	// those of Request, and it lists every value that each can take. Any
	// combination of them, with the rest of Request, is a witness too. The witnesses
	// of one call may share their lists of permissions.
	Extent map[string][]string `json:"extent,omitempty"`
}

func witnessesOf(deltas []*Delta, verb verb) []Witness {
	var witnesses []Witness
	w := newWording()
	lists := map[Permissions][]string{}
	for _, d := range deltas {
		if lists[d.Permissions] == nil {
			lists[d.Permissions] = d.spelledPermissions()
		}
		witnesses = append(witnesses, Witness{Summary: w.summary(d, verb), Request: d.request(), Extent: d.extent(lists[d.Permissions])})
	}
	return witnesses
}

// spelledPermissions returns the permissions as the document that changes spells them.
func (d *Delta) spelledPermissions() []string {
	spelled := make([]string, 0, d.Permissions.Len())
	for permission := range d.Permissions.All() {
		spelled = append(spelled, d.spell(permission))
	}
	slices.Sort(spelled)
	return spelled
}

func (d *Delta) spell(permission Permission) string {
	if d.Cause == CauseDenial {
		return naming.DenySpelling(string(permission))
	}
	return string(permission)
}

// spellWho returns a principal as the document that changes spells it.
func (d *Delta) spellWho(who Principal) string {
	if d.Cause != CauseDenial {
		return string(who)
	}
	inDeny, _ := principal.InDenyPolicy(string(who))
	return cmp.Or(inDeny, string(who))
}

// request returns the Request of the delta's witness.
func (d *Delta) request() map[string]string {
	request := map[string]string{}
	set := func(key, value string) {
		if value != "" {
			request[key] = value
		}
	}
	switch {
	case d.Stored != nil:
		maps.Copy(request, d.Stored.Request)
		return request
	case d.Crossing != nil:
		maps.Copy(request, d.Crossing.Example)
		if _, isGiven := request["identity"]; !isGiven && request["identityKind"] != "" {
			request["identity"] = string(d.Who)
		}
		return request
	case d.Cause == CauseDenial:
		set("principal", d.spellWho(d.Who))
		var sets []string
		for _, name := range d.AsMemberOf {
			sets = append(sets, d.spellWho(name))
		}
		set("sets", strings.Join(sets, " "))
	default:
		set("member", string(d.Who))
		set("role", string(d.Role))
	}
	if d.Permissions.Len() > 0 {
		set("permission", d.spell(d.Permissions.first(1)[0]))
	}
	for _, attribute := range d.attributes() {
		if !attribute.Missing {
			request[attribute.Name] = attribute.Example
		}
	}
	return request
}

// extent returns the Extent of the delta's witness, given its spelled permissions.
func (d *Delta) extent(permissions []string) map[string][]string {
	switch {
	case d.Stored != nil:
		return cloneExtent(d.Stored.Extent)
	case d.Crossing != nil:
		return cloneExtent(d.Crossing.Extent)
	}
	extent := map[string][]string{}
	if len(permissions) > 1 {
		extent["permission"] = permissions
	}
	for _, attribute := range d.attributes() {
		if len(attribute.Values) > 0 {
			extent[attribute.Name] = slices.Clone(attribute.Values)
		}
	}
	if len(extent) == 0 {
		return nil
	}
	return extent
}

func (d *Delta) attributes() []Attribute {
	if d.Condition == nil {
		return nil
	}
	return d.Condition.Attributes
}
