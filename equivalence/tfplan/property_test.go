package tfplan_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

// This file holds the judgement to a model of Google that shares no code with it. The
// model is a small world in which every request can be listed.

// A thing is one resource of the small world.
type thing struct {
	kind   string // member, binding, policy, deny, project, rule or condition
	target int    // This is a topic, a project or a perimeter.
	role   int
	who    [2]bool // This says which of the two people, or of the two projects, it lists.
	expiry int     // This is the first year in which a grant does not hold, or 0.
}

var (
	people   = [2]string{ana, ben}
	projects = [2]string{one, two}
	topics   = [3][2]string{{"shop", "orders"}, {"shop", "refunds"}, {"other", "orders"}}
	kinds    = []string{"member", "binding", "policy", "deny", "project", "rule", "condition"}
)

func drawThing(t *rapid.T, kinds []string) thing {
	th := thing{kind: rapid.SampledFrom(kinds).Draw(t, "kind")}
	th.who[rapid.IntRange(0, 1).Draw(t, "who")] = true
	if th.kind != "member" && th.kind != "project" && rapid.Bool().Draw(t, "both") {
		th.who = [2]bool{true, true}
	}
	switch th.kind {
	case "member", "binding", "policy":
		th.target, th.role = rapid.IntRange(0, 2).Draw(t, "topic"), rapid.IntRange(0, 1).Draw(t, "role")
		th.expiry = rapid.SampledFrom([]int{0, 0, 2040, 2041}).Draw(t, "expiry")
	case "deny":
		th.target = rapid.IntRange(0, 1).Draw(t, "project")
	}
	return th
}

func (th thing) listed(names [2]string, prefix string) (listed list) {
	for i, name := range names {
		if th.who[i] {
			listed = append(listed, prefix+name[len("user:"):])
		}
	}
	return listed
}

func (th thing) typeName() string {
	return map[string]string{
		"member": "google_pubsub_topic_iam_member", "binding": "google_pubsub_topic_iam_binding", "policy": "google_pubsub_topic_iam_policy",
		"deny": "google_iam_deny_policy", "project": acm + "service_perimeter_resource", "rule": acm + "service_perimeter_ingress_policy",
		"condition": acm + "access_level_condition",
	}[th.kind]
}

// attributes spells a thing as the state does, or as the configuration does.
func (th thing) attributes(name string, inState bool) object {
	members := th.listed(people, "user:")
	switch th.kind {
	case "deny":
		rule := object{"denied_principals": th.listed(people, "principal://goog/subject/"), "denied_permissions": list{"iam.googleapis.com/roles.create"}}
		return object{"name": name, "parent": "cloudresourcemanager.googleapis.com%2F" + projects[th.target], "rules": list{object{"deny_rule": list{rule}}}}
	case "project":
		return projectPart(projects[slices.Index(th.who[:], true)])
	case "rule":
		return rulePart(members...)
	case "condition":
		return object{"access_level": office, "members": members}
	}
	value := object{"project": topics[th.target][0], "topic": topics[th.target][1]}
	if inState {
		value["topic"] = fmt.Sprintf("projects/%s/topics/%s", value["project"], value["topic"])
	}
	grant := object{"role": fmt.Sprint("roles/r", th.role), "members": members}
	if th.kind == "policy" {
		if th.expiry != 0 {
			grant["condition"] = until(th.expiry)[0]
		}
		return with(value, "policy_data", string(encode(object{"bindings": list{grant}})))
	}
	maps.Copy(value, grant)
	if th.expiry != 0 {
		value["condition"] = until(th.expiry)
	}
	if th.kind == "member" {
		delete(value, "members")
		value["member"] = members[0]
	}
	return value
}

// A world is what is live, by the name of the resource that made it.
type world map[string]thing

func (w world) any(test func(thing) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(w)), test)
}

// allowed lists every request that the world allows. The perimeter always holds a third
// project, and the level always has a condition on the address.
func (w world) allowed(combining string) map[string]bool {
	allowed := map[string]bool{}
	for p, person := range people {
		for _, th := range w {
			for _, year := range []int{2039, 2040, 2041} {
				if slices.Contains(kinds[:3], th.kind) && th.who[p] && (th.expiry == 0 || year < th.expiry) {
					allowed[fmt.Sprint(person, " has role ", th.role, " on topic ", th.target, " in ", year)] = true
				}
			}
		}
		hasRule := w.any(func(th thing) bool { return th.kind == "rule" && th.who[p] })
		allowed[person+" enters the third project"] = hasRule
		for i, project := range projects {
			isInside := w.any(func(th thing) bool { return th.kind == "project" && th.who[i] })
			allowed[person+" enters "+project] = hasRule || !isInside
			allowed["a stranger enters "+project] = !isInside
			allowed[person+" goes from "+project+" to the third"] = isInside
			allowed[person+" is not denied in "+project] = !w.any(func(th thing) bool { return th.kind == "deny" && th.target == i && th.who[p] })
		}
		meetsAll := !w.any(func(th thing) bool { return th.kind == "condition" && !th.who[p] })
		meetsAny := w.any(func(th thing) bool { return th.kind == "condition" && th.who[p] })
		allowed[person+" has the level in the office"] = combining == "OR" || meetsAll
		allowed[person+" has the level elsewhere"] = combining == "OR" && meetsAny
	}
	allowed["a stranger has the level in the office"] = combining == "OR" || !w.any(func(th thing) bool { return th.kind == "condition" })
	return allowed
}

// wholes returns the perimeter and the level as a refresh shows them.
func (w world) wholes(combining string) []resource {
	resources, rules, conditions := list{"projects/333"}, list{}, list{from("203.0.113.0/24")}
	for _, name := range slices.Sorted(maps.Keys(w)) {
		switch th := w[name]; th.kind {
		case "project":
			resources = append(resources, th.attributes(name, true)["resource"])
		case "rule":
			rules = append(rules, ingress(th.listed(people, "user:")...))
		case "condition":
			conditions = append(conditions, object{"members": th.listed(people, "user:")})
		}
	}
	return []resource{keep(wholePerimeter, perimeterOf(resources, rules...)), keep(acm+"access_level.office", levelOf(combining, conditions...))}
}

// disguise makes one attribute unknown or sensitive, now and then. It reports whether the
// plan still shows all that the apply does.
func disguise(t *rapid.T, value object) (isExact bool) {
	key := rapid.SampledFrom(slices.Sorted(maps.Keys(value))).Draw(t, "attribute")
	switch rapid.IntRange(0, 7).Draw(t, "disguise") {
	case 6:
		value[key] = sensitive{value[key]}
	case 7:
		value[key] = unknown
		return false
	}
	return true
}

func TestNoGainIsEverPassed(t *testing.T) {
	verdicts := map[string]int{}
	property := func(t *rapid.T) {
		// A plan of few kinds is more often safe, and so says more.
		some := rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 3).Draw(t, "kinds")
		combining := rapid.SampledFrom([]string{"AND", "OR"}).Draw(t, "combining")
		old, new := world{}, world{}
		var resources []resource
		isExact := true
		for i := range rapid.IntRange(1, 6).Draw(t, "count") {
			name, before := fmt.Sprint("r", i), drawThing(t, some)
			after := drawThing(t, []string{before.kind})
			r := resource{
				address: before.typeName() + "." + name, before: before.attributes(name, true), after: after.attributes(name, false),
				actions: rapid.SampledFrom([]string{"no-op", "delete", "create", "delete create", "create delete", "forget", "rename"}).Draw(t, "actions"),
			}
			// The provider refuses to add an entry that a list has already.
			isEntry := slices.Contains(kinds[4:], before.kind)
			if isEntry && (old.any(func(th thing) bool { return th == before || th == after }) || new.any(func(th thing) bool { return th == before || th == after })) {
				continue
			}
			old[name], new[name] = before, after
			switch r.actions {
			case "no-op":
				r.after, new[name] = r.before, before
			case "forget":
				r.after, new[name] = nil, before
			case "delete":
				r.after = nil
				delete(new, name)
			case "create":
				r.before = nil
				delete(old, name)
			case "rename":
				resources = append(resources, destroy(r.address, r.before))
				r, new[name] = create(r.address+"_renamed", before.attributes(name, false)), before
			}
			if r.after != nil && !reflect.DeepEqual(r.before, r.after) {
				isExact = disguise(t, r.after) && isExact
			}
			resources = append(resources, r)
		}

		report := judge(t, planOf(append(resources, old.wholes(combining)...)...))
		before, gained := old.allowed(combining), ""
		for request, isAllowed := range new.allowed(combining) {
			if isAllowed && !before[request] {
				gained = max(gained, request)
			}
		}
		if gained != "" && report.IsSafe() {
			t.Fatalf("passed, although %s:\n%s", gained, report)
		}
		if gained == "" && isExact && !report.IsSafe() {
			t.Fatalf("not passed, although nobody gains:\n%s", report)
		}
		verdicts[verdictOf(report)]++
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			property(t)
		}
	})
	t.Log(verdicts)
}
