package inventory_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A world is a small organization, in terms that share nothing with the code under test.
type world struct {
	parents map[string]string // This lists every resource, by its short name.
	grants  []grant
	rules   []denyRule
	custom  []string // These are the permissions of customRole.
}

type grant struct {
	on, member, role string
	until            int // The grant ends when this year starts, unless it is 0.
}

type denyRule struct{ on, principal, except, permission string }

const (
	organization = "organizations/1"
	customRole   = organization + "/roles/custom"
	ana, ben     = "user:ana@example.com", "user:ben@example.com"
	team         = "group:team@example.com"
	everyone     = "allUsers"
)

var (
	members     = []string{ana, ben, team, everyone}
	permissions = []string{"storage.objects.delete", "storage.objects.get", "storage.objects.list"}
	predefined  = map[string][]string{"roles/reader": permissions[1:], "roles/remover": permissions[:1], "roles/admin": permissions}
	roleNames   = []string{"roles/reader", "roles/remover", "roles/admin", customRole}
	years       = []int{2029, 2030, 2031}
)

// A caller is one person, who may be in the team.
type caller struct {
	user   string
	inTeam bool
}

func callers() (all []caller) {
	for _, user := range []string{ana, ben, "user:stranger@example.com"} {
		all = append(all, caller{user, false}, caller{user, true})
	}
	return all
}

func (c caller) is(member string) bool {
	return member == everyone || member == c.user || member == team && c.inTeam
}

func (w world) isUnder(resource, ancestor string) bool {
	for ; resource != ""; resource = w.parents[resource] {
		if resource == ancestor {
			return true
		}
	}
	return false
}

func (w world) contains(role, permission string) bool {
	return slices.Contains(predefined[role], permission) || role == customRole && slices.Contains(w.custom, permission)
}

func (w world) denies(c caller, resource, permission string) bool {
	return slices.ContainsFunc(w.rules, func(r denyRule) bool {
		return w.isUnder(resource, r.on) && r.permission == permission && c.is(r.principal) && !c.is(r.except)
	})
}

func (w world) allows(c caller, resource, permission string, year int) bool {
	return !w.denies(c, resource, permission) && slices.ContainsFunc(w.grants, func(g grant) bool {
		return w.isUnder(resource, g.on) && c.is(g.member) && w.contains(g.role, permission) && (g.until == 0 || year < g.until)
	})
}

func (w world) resources() []string { return slices.Sorted(maps.Keys(w.parents)) }

// withResourcesOf adds the resources that only the other world has, with no policy.
func (w world) withResourcesOf(other world) world {
	parents := maps.Clone(other.parents)
	maps.Copy(parents, w.parents)
	w.parents = parents
	return w
}

func pick[T any](rng *rand.Rand, items []T) T { return items[rng.IntN(len(items))] }

func (w world) pickResource(rng *rand.Rand, prefixes ...string) string {
	return pick(rng, slices.DeleteFunc(w.resources(), func(name string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}))
}

func (w world) randomGrant(rng *rand.Rand) grant {
	return grant{w.pickResource(rng, ""), pick(rng, members), pick(rng, roleNames), pick(rng, []int{0, 0, 2030, 2031})}
}

func (w world) randomRule(rng *rand.Rand) denyRule {
	return denyRule{w.pickResource(rng, "org", "folders", "projects"), pick(rng, members), pick(rng, []string{"", "", ana, team}), pick(rng, permissions)}
}

func randomWorld(rng *rand.Rand) world {
	w := world{custom: permissions[1:2], parents: map[string]string{
		organization: "", "folders/1": organization, "folders/2": organization, "folders/3": "folders/1",
		"projects/1": "folders/3", "projects/2": "folders/2", "a": "projects/1", "b": "projects/1", "c": "projects/2",
	}}
	for range 4 + rng.IntN(10) {
		w.grants = append(w.grants, w.randomGrant(rng))
	}
	for range rng.IntN(4) {
		w.rules = append(w.rules, w.randomRule(rng))
	}
	return w
}

// changed returns the world after one everyday change.
func (w world) changed(rng *rand.Rand) world {
	w.parents, w.grants, w.rules = maps.Clone(w.parents), slices.Clone(w.grants), slices.Clone(w.rules)
	switch choice := rng.IntN(11); {
	case choice == 0 || len(w.grants) == 0:
		w.grants = append(w.grants, w.randomGrant(rng))
	case choice == 1:
		w.grants = w.grants[1:]
	case choice == 2:
		w.grants[0].on = w.pickResource(rng, "")
	case choice == 3:
		w.grants[0].role, w.grants[0].until = pick(rng, roleNames), pick(rng, []int{0, 2030, 2031})
	case choice == 4:
		w.custom = permissions[rng.IntN(3):]
		w.custom = w.custom[:1+rng.IntN(len(w.custom))]
	case choice == 5 || choice == 6:
		moved, to := w.pickResource(rng, "folders", "projects"), w.pickResource(rng, "org", "folders")
		if !w.isUnder(to, moved) {
			w.parents[moved] = to
		}
	case choice == 7:
		delete(w.parents, "b")
		w.grants = slices.DeleteFunc(w.grants, func(g grant) bool { return g.on == "b" })
		w.parents["d"] = "projects/2"
		w.grants = append(w.grants, grant{"d", pick(rng, members), pick(rng, roleNames), 0})
	case choice == 8 || len(w.rules) == 0:
		w.rules = append(w.rules, w.randomRule(rng))
	case choice == 9:
		w.rules = w.rules[1:]
	default:
		w.rules[0].on = w.pickResource(rng, "org", "folders", "projects")
	}
	return w
}

type object = map[string]any

func fullName(resource string) string {
	if strings.Contains(resource, "/") {
		return "//cloudresourcemanager.googleapis.com/" + resource
	}
	return "//storage.googleapis.com/" + resource
}

func shortName(full string) string { return full[strings.Index(full, ".com/")+len(".com/"):] }

var denySpellings = map[string]string{
	ana: "principal://goog/subject/ana@example.com", ben: "principal://goog/subject/ben@example.com",
	team: "principalSet://goog/group/team@example.com", everyone: "principalSet://goog/public:all",
}

func startOf(year int) time.Time { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }

func (g grant) expression() string {
	if g.until == 0 {
		return ""
	}
	return fmt.Sprintf("request.time < timestamp(%q)", startOf(g.until).Format(time.RFC3339))
}

func (w world) ancestors(resource string) (names []string) {
	for ; resource != ""; resource = w.parents[resource] {
		if strings.Contains(resource, "/") {
			names = append(names, resource)
		}
	}
	return names
}

// export returns the world as Cloud Asset Inventory would, with its lines shuffled.
func (w world) export(rng *rand.Rand) string {
	assets := []object{{"name": "//iam.googleapis.com/" + customRole, "asset_type": "iam.googleapis.com/Role", "ancestors": []string{organization},
		"resource": object{"data": object{"name": customRole, "includedPermissions": w.custom}}}}
	for _, resource := range w.resources() {
		assets = append(assets, object{"name": fullName(resource), "asset_type": "example.com/Thing", "ancestors": w.ancestors(resource),
			"iam_policy": object{"etag": fmt.Sprint(rng.Int()), "bindings": w.bindings(resource)}})
		if rules := w.denyRules(resource); rules != nil {
			name := "policies/cloudresourcemanager.googleapis.com%2F" + strings.ReplaceAll(resource, "/", "%2F") + "/denypolicies/guard"
			assets = append(assets, object{"name": "//iam.googleapis.com/" + name, "asset_type": "iam.googleapis.com/PolicyV2",
				"ancestors": w.ancestors(resource), "resource": object{"data": object{"name": name, "rules": rules}}})
		}
	}
	var text []byte
	for _, i := range rng.Perm(len(assets)) {
		text = append(append(text, must(json.Marshal(assets[i]))...), '\n')
	}
	return string(text)
}

func (w world) bindings(resource string) (bindings []object) {
	for _, g := range w.grants {
		binding := object{"role": g.role, "members": []string{g.member}}
		if g.until != 0 {
			binding["condition"] = object{"title": "expiry", "expression": g.expression()}
		}
		if g.on == resource {
			bindings = append(bindings, binding)
		}
	}
	return bindings
}

func (w world) denyRules(resource string) (rules []object) {
	for _, r := range w.rules {
		rule := object{
			"deniedPrincipals":  []string{denySpellings[r.principal]},
			"deniedPermissions": []string{strings.Replace(r.permission, ".", ".googleapis.com/", 1)},
		}
		if r.except != "" {
			rule["exceptionPrincipals"] = []string{denySpellings[r.except]}
		}
		if r.on == resource {
			rules = append(rules, object{"denyRule": rule})
		}
	}
	return rules
}
