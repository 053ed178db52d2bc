package level

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// evaluated lists the fields that the prover takes into account. The name says where
// a level is used, and not what it admits, and the location of an expression is only
// for error reports.
var evaluated = sync.OnceValue(func() *schema.Evaluated {
	const condition, device = "basic.conditions.", "basic.conditions.devicePolicy."
	return model().Evaluating(
		"name", "custom.expr.expression", "custom.expr.location", "basic.combiningFunction=AND,OR",
		condition+"negate", condition+"ipSubnetworks", condition+"members", condition+"regions", condition+"requiredAccessLevels",
		condition+"vpcNetworkSources.vpcSubnetwork.network", condition+"vpcNetworkSources.vpcSubnetwork.vpcIpSubnetworks",
		device+"requireScreenlock", device+"requireAdminApproval", device+"requireCorpOwned",
		device+"allowedEncryptionStatuses=ENCRYPTION_UNSPECIFIED,ENCRYPTION_UNSUPPORTED,UNENCRYPTED,ENCRYPTED",
		device+"allowedDeviceManagementLevels=MANAGEMENT_UNSPECIFIED,NONE,BASIC,COMPLETE",
		device+"osConstraints.osType=DESKTOP_MAC,DESKTOP_WINDOWS,DESKTOP_LINUX,ANDROID,IOS,DESKTOP_CHROME_OS,GOOGLEBOOK_OS",
		device+"osConstraints.minimumVersion", device+"osConstraints.requireVerifiedChromeOs",
	)
})

// CompareAccess says which requests gain or lose the level if new replaces l. Ranges
// are compared as addresses and versions as numbers, and a basic level can be compared
// with a custom one.
//
// Same and Narrower are proofs that hold whatever the other levels admit, as long as
// those do not change; see [Level.References]. They speak of this level alone: where
// it is used negated, a narrower level lets more in. docs/levels.md says what is decided.
func (l Level) CompareAccess(new Level, opts ...gcpcanon.Option) gcpcanon.Access {
	s := option.Apply(opts)
	s.IgnoreDescriptions = true
	a, b := l.value().Canonical(s), new.value().Canonical(s)
	var record proof.Record
	record.DoubtSkipped(evaluated(), "", a.Without("basic", "custom"), b.Without("basic", "custom"))
	if a.Same(b.Value) {
		return record.Access()
	}
	t := newTranslator(a, b)
	// A file that leaves the name out is about the same level as one that has it.
	oldPolicy, newPolicy := policyOf(l.Name()), policyOf(new.Name())
	before, after := t.reading(a, cmp.Or(oldPolicy, newPolicy)), t.reading(b, cmp.Or(newPolicy, oldPolicy))
	proof.BothWays(&record, before, after, func(old, new reading) { findGains(&record, old, new) })
	if l.mayBeOr(new) || new.mayBeOr(l) {
		before.combining, after.combining = Or, Or
		doubtCombining(&record, before, after)
	}
	return record.Access()
}

// mayBeOr reports whether the level is a bare list of conditions that may stand for
// an Or level, as it does if gcloud writes it to the other level and that is one.
func (l Level) mayBeOr(other Level) bool {
	return l.combiningUnstated && (other.combiningUnstated || other.Combining() == Or)
}

// doubtCombining records a doubt if Or would give a gain, or a loss, and And gave none.
func doubtCombining(record *proof.Record, old, new reading) {
	var underOr proof.Record
	proof.BothWays(&underOr, old, new, func(old, new reading) { findGains(&underOr, old, new) })
	found, other := record.Access(), underOr.Access()
	const cause = "a bare list does not say how its conditions combine, and the answer is another under OR; " +
		"put the list in basic.conditions, beside basic.combiningFunction"
	if found.IsSafe() && !other.IsSafe() {
		record.AddDoubt(gcpcanon.Doubt{Path: "basic.combiningFunction", Cause: cause, Effect: gcpcanon.MayGain})
	}
	mayLose := len(other.Lost()) > 0 || slices.ContainsFunc(other.Undecided(), func(d gcpcanon.Doubt) bool { return d.Effect == gcpcanon.MayLose })
	if len(found.Lost()) == 0 && mayLose {
		record.AddDoubt(gcpcanon.Doubt{Path: "basic.combiningFunction", Cause: cause, Effect: gcpcanon.MayLose})
	}
}

// A reading is what a level admits, kept in parts so that those which both levels
// have need no search.
type reading struct {
	combining Combining
	parts     []part
}

// A part is a condition, or a whole level that has none.
type part struct {
	admits *formula
	path   string
}

func (t *translator) reading(level schema.Canonical, policy string) reading {
	whole := func(path string, admits *formula) reading { return reading{And, []part{{admits, path}}} }
	unknown := func(phrase string) reading {
		identity := policy + string(level.Get("basic").JSON()) + " " + string(level.Get("custom").JSON())
		return whole("", t.fact(phrase, identity).isTrue)
	}
	basic, custom := level.Get("basic"), level.Get("custom")
	switch {
	case basic.Exists() && custom.Exists():
		return unknown("what Google makes of a level that is both basic and custom")
	case evaluated().At("basic").Skips(basic.Without("conditions")) || evaluated().At("custom").Skips(custom):
		return unknown("a field or value of the level that this library does not know")
	case custom.Has("expr", "expression"):
		return whole("custom.expr.expression", celTranslator{t, policy}.expression(custom.Str("expr", "expression")))
	case !basic.Has("conditions"):
		return unknown("what a level admits that has neither conditions nor an expression")
	}
	r := reading{combining: cmp.Or(Combining(basic.Str("combiningFunction")), And)}
	for _, condition := range basic.Items("conditions") {
		path := doc.Entry("basic.conditions", conditionLabel(schema.Match{Old: condition}))
		r.parts = append(r.parts, part{t.condition(condition), path})
	}
	return r
}

// split returns the parts as the operands of a combining function. If the level has
// the other function, that is one part which stands for them all.
func (r reading) split(by Combining) []part {
	if r.combining == by || len(r.parts) == 1 {
		return r.parts
	}
	formulas := make([]*formula, len(r.parts))
	for i, p := range r.parts {
		formulas[i] = p.admits
	}
	if r.combining == Or {
		return []part{{anyOf(formulas...), "basic.conditions"}}
	}
	return []part{{allOf(formulas...), "basic.conditions"}}
}

// unshared returns the parts of r, split by a combining function, less those that the
// other level has under that same function.
func (r reading) unshared(other reading, by Combining) []part {
	isShared := map[*formula]bool{}
	if other.combining == by || len(other.parts) == 1 {
		for _, p := range other.parts {
			isShared[p.admits] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(r.split(by)), func(p part) bool { return isShared[p.admits] })
}

// mostWitnesses limits the witnesses of one direction. Conditions that overlap can cut
// one gain into very many boxes.
const mostWitnesses = 50

// findGains searches for requests that meet one of the new level's alternatives and
// fail one of the old level's requirements. An alternative that the old level also had
// gains nobody, and nor does a requirement that the new level keeps, so a removal under
// Or and an addition under And are proved safe without any search.
func findGains(record *proof.Record, old, new reading) {
	ways := new.unshared(old, Or)
	if len(ways) == 0 {
		return
	}
	g := gains{record: record}
	for _, requirement := range old.unshared(new, And) {
		fails := not(requirement.admits)
		for _, way := range ways {
			if goOn := g.ask(allOf(way.admits, fails), moreExact(way.path, requirement.path)); !goOn {
				return
			}
		}
	}
}

// moreExact returns the first path, unless only the second leads to one condition.
func moreExact(first, second string) string {
	if !strings.Contains(first, "[") && strings.Contains(second, "[") {
		return second
	}
	return first
}

// gains records the findings of one direction, each once.
type gains struct {
	record *proof.Record
	found  int   // This counts the boxes that were found, shown or not.
	shown  []box // None of these is inside an earlier one.
}

// ask records the requests that meet a formula, and reports whether more can be asked.
func (g *gains) ask(f *formula, path string) (goOn bool) {
	g.record.Begin()
	s := search{budget: &g.record.Budget, most: mostWitnesses - g.found}
	s.explore(f, box{})
	isComplete := !g.record.Exhausted()
	g.found += len(s.found)
	g.record.Begin()
	for _, b := range s.found {
		s.loosen(f, b)
		if !slices.ContainsFunc(g.shown, func(earlier box) bool { return earlier.contains(b) }) {
			g.shown = append(g.shown, b)
			g.record.Add(b.witness(g.record.Losing))
		}
	}
	if s.doubt != nil {
		g.record.Possible(path, "a request", "the level", "it depends on "+s.doubt.noun)
	}
	switch {
	case !isComplete:
		g.record.Possible(path, "a request", "the level", proof.OverBudget)
	case g.found == mostWitnesses:
		g.record.Possible(path, "other requests", "the level", "the search stops after "+strconv.Itoa(mostWitnesses)+" groups of requests")
	default:
		return true
	}
	return false
}
