package guardrail

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// Judge returns a report with a ruling on each gain, and on each doubt that could hide one.
// Its Passes method is then true only if it is proved that nothing forbidden is gained, but
// by an accepted finding. For one document, judge gcpcanon.NewReport(access, nil, nil).
//
// Give it the options with which the report was made, and [gcpcanon.AsOf]. The library reads
// no clock, so without a date an acceptance that has an end counts as expired.
//
// It fails if a catalogue of roles shows that a rule has a misspelt name.
func (g Guardrails) Judge(report gcpcanon.Report, opts ...gcpcanon.Option) (gcpcanon.Report, error) {
	return g.judge(report, gcpcanon.PurposeGate, opts)
}

func (g Guardrails) judge(report gcpcanon.Report, purpose gcpcanon.Purpose, opts []gcpcanon.Option) (gcpcanon.Report, error) {
	if len(g.rules) == 0 {
		return gcpcanon.Report{}, fmt.Errorf("%w: the guardrails forbid nothing; make them with Parse or New", gcpcanon.ErrInvalid)
	}
	access := report.Access()
	r := g.newRun(opts)
	if purpose == gcpcanon.PurposeGate {
		r.direct = sync.OnceValue(func() map[grant]bool { return directGrants(access.Gains(), access.Undecided()) })
	}
	warnings, err := r.checkNames()
	if err != nil {
		return gcpcanon.Report{}, err
	}
	ruled := access.WithRulings(func(finding gcpcanon.Doubt) gcpcanon.Ruling {
		return r.judgeOf(finding.Origin.Input, report.ScopeOf(finding.Origin.Input)).rulingOn(&finding)
	})
	if !report.IsSafe() && len(r.judges) == 0 {
		return gcpcanon.Report{}, fmt.Errorf("%w: the report is empty, as one is that comes with an error", gcpcanon.ErrInvalid)
	}
	warnings = slices.Concat(report.Warnings(), warnings, r.idleAcceptances())
	return gcpcanon.NewReport(ruled, warnings, report.Notes()).WithPurpose(purpose), nil
}

func isMatch(ruling gcpcanon.Ruling) bool { return len(ruling.Breaks)+len(ruling.MayBreak) > 0 }

// A run is the judgement of one report.
type run struct {
	Guardrails
	settings *option.Settings
	world    *world.World
	// isUsed says of each acceptance whether it matches a finding that breaks a rule.
	isUsed []bool
	// direct has the gains of groups. It is nil in an audit, where every member's finding has one behind it.
	direct func() map[grant]bool
	judges map[string]*judge
	// users has those whom the caller's groups show to be users. It is made on first use.
	users map[gcpcanon.Principal]bool
}

func (g Guardrails) newRun(opts []gcpcanon.Option) *run {
	r := &run{Guardrails: g, settings: option.Apply(opts), isUsed: make([]bool, len(g.acceptances)), judges: map[string]*judge{}}
	r.world = world.New(r.settings)
	return r
}

func directGrants(gains []gcpcanon.Delta, doubts []gcpcanon.Doubt) map[grant]bool {
	direct := map[grant]bool{}
	add := func(d *gcpcanon.Delta) {
		if len(d.Chain) == 0 && world.IsGoogleGroup(d.Who) {
			direct[grant{d.Who, d.Role, d.Resource}] = true
		}
	}
	for i := range gains {
		add(&gains[i])
	}
	for i := range doubts {
		if doubts[i].Effect != gcpcanon.MayLose {
			add(&doubts[i].Delta)
		}
	}
	return direct
}

// A judge rules on the findings of one input, and remembers what it has worked out from its scope.
type judge struct {
	*run
	scope             gcpcanon.Scope
	parties           map[gcpcanon.Principal]*party
	listed            map[*people][]*party
	candidates        map[gained][]candidate
	givesWay          world.Cache[gained, bool]
	deniedGroups      map[gcpcanon.Permissions][]pattern
	lastPlace         gcpcanon.Resource
	overlapsLastPlace map[gcpcanon.Resource]gcpcanon.Verdict
}

func (r *run) judgeOf(input string, scope gcpcanon.Scope) *judge {
	if r.judges[input] != nil {
		return r.judges[input]
	}
	if scope == nil {
		// A document or a stored report shows nothing around it, so only names and options count.
		scope = estate.NewScope(estate.New(), estate.New(), r.world)
	}
	r.judges[input] = &judge{
		run: r, scope: scope, parties: map[gcpcanon.Principal]*party{}, listed: map[*people][]*party{},
		candidates: map[gained][]candidate{}, deniedGroups: map[gcpcanon.Permissions][]pattern{},
		overlapsLastPlace: map[gcpcanon.Resource]gcpcanon.Verdict{},
	}
	return r.judges[input]
}

func (j *judge) rulingOn(finding *gcpcanon.Doubt) gcpcanon.Ruling {
	c := j.claimOf(finding)
	ruling := j.rule(&c)
	if isMatch(ruling) {
		j.accept(&c, &ruling)
	}
	return ruling
}
