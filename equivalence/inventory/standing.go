package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/boundary"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/effect"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/levels"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/reach"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// Standing returns a report whose gains are the access that stands in the export: its grants,
// the rules of its perimeters, its levels, and settings such as firewalls and keys. A grant
// counts even where a deny rule blocks it. The warnings are about grants that give nothing.
// Package guardrail builds its audit on it.
//
// An organization has millions of grants, so the report keeps only the findings that are
// wanted. A finding with no Code is a gain. For a grant to an account, a group or a set,
// isWanted is also given a gain with no Who and one step to that member. If that is wanted,
// everyone who can use the grant is looked for.
func (e *Export) Standing(ctx context.Context, isWanted func(gcpcanon.Scope, gcpcanon.Doubt) bool, opts ...gcpcanon.Option) (gcpcanon.Report, error) {
	if err := refuseUnread(e); err != nil {
		return gcpcanon.Report{}, err
	}
	w := worldOf(opts, e)
	scope := estate.NewScope(e.estate, e.estate, w)
	s := &survey{
		Export: e, world: w, view: e.estate.View(w), network: reach.New(e.estate, w, e.audit), passedOn: map[*estate.Resource]map[passedGrant]bool{},
		isWanted: func(finding gcpcanon.Doubt) bool { return isWanted == nil || isWanted(scope, finding) },
	}
	for batch := range reach.Batches(e.estate.Resources()) {
		if err := ctx.Err(); err != nil {
			return gcpcanon.Report{}, err
		}
		for _, g := range e.audit.GrantsOn(s.view, w, batch...) {
			s.addGrant(g)
		}
	}
	for _, step := range []func(context.Context) error{s.addUsers, s.addSettings} {
		if err := step(ctx); err != nil {
			return gcpcanon.Report{}, err
		}
	}
	s.addBoundaries()
	s.addGaps()
	return gcpcanon.NewReport(s.found.Access(), s.warnings, notesOn(opts, e)).WithScope(scope), nil
}

// A survey collects what stands in an export.
type survey struct {
	*Export
	world    *world.World
	view     estate.View
	network  *reach.Network
	isWanted func(gcpcanon.Doubt) bool
	// passedOn has the grants of each resource that has been seen as an ancestor.
	passedOn map[*estate.Resource]map[passedGrant]bool
	// lastPlace names lastOn, the resource of the latest grant.
	lastOn    *estate.Resource
	lastPlace gcpcanon.Delta

	found proof.Findings
	// followed has the grants whose users are looked for.
	followed proof.Findings
	warnings []gcpcanon.Warning
}

type passedGrant struct {
	member    gcpcanon.Principal
	role      gcpcanon.Role
	condition string
}

func addTo(findings *proof.Findings, finding gcpcanon.Doubt) {
	if finding.Code == "" {
		findings.Gains = append(findings.Gains, finding.Delta)
	} else {
		findings.Doubts = append(findings.Doubts, finding)
	}
}

func (s *survey) add(finding gcpcanon.Doubt) {
	if finding.Effect != gcpcanon.MayLose && s.isWanted(finding) {
		addTo(&s.found, finding)
	}
}

func (s *survey) addAll(findings proof.Findings) {
	for _, gain := range findings.Gains {
		s.add(gcpcanon.Doubt{Delta: gain})
	}
	for _, doubt := range findings.Doubts {
		s.add(doubt)
	}
}

func (s *survey) addGrant(g reach.Grant) {
	if g.On != s.lastOn {
		s.lastOn, s.lastPlace = g.On, on(s.world, g.On.Name)
	}
	finding := gcpcanon.Doubt{Code: g.Doubt(), Delta: s.lastPlace}
	finding.Cause, finding.Who, finding.Role, finding.Origin.Reach = gcpcanon.CauseGrant, g.Member, g.Role, int(g.On.Reach)
	if g.Condition() != "" {
		finding.Condition = &gcpcanon.Condition{Expressions: []string{g.Condition()}}
	}
	if finding.Code != "" {
		finding.Effect = gcpcanon.MayGain
	}
	warn := func(code gcpcanon.Code, why string) {
		message := "the grant of " + usertext.Plain(string(g.Role)) + " to " + usertext.Plain(string(g.Member)) + " gives nothing, since " + why
		if warning, isReported := proof.Warning(s.world.Settings, finding.Origin, gcpcanon.Finding{Code: code, Message: message}); isReported {
			s.warnings = append(s.warnings, warning)
		}
	}
	switch {
	case principal.Split(string(g.Member)).Deleted:
		warn(gcpcanon.CodeDeletedMember, "the member is deleted")
		return
	case s.network.HasExpired(g.Condition()):
		warn(gcpcanon.CodeConditionExpired, "its condition has expired")
		return
	case s.estate.Prevention(g.On, g.Member) == estate.Prevented:
		warn(gcpcanon.CodePublicAccess, "public access is prevented; it works again once that is lifted")
		return
	}
	// The grant still counts, since it remains if the inherited one is removed.
	if ancestor := s.ancestorThatGives(g); ancestor != nil {
		warn(gcpcanon.CodeAlreadyInherited, "it is inherited from "+naming.Short(ancestor.Name))
	}
	s.add(finding)
	forAnyUser := gcpcanon.Doubt{Delta: finding.Delta}
	forAnyUser.Who, forAnyUser.Chain = "", []gcpcanon.Step{{To: g.Member, How: reach.ByAnyWay}}
	if reach.MayStandForOthers(s.world, g.Member) && s.isWanted(forAnyUser) {
		addTo(&s.followed, finding)
	}
}

func (s *survey) ancestorThatGives(g reach.Grant) *estate.Resource {
	if g.Kind != reach.Binding {
		return nil
	}
	for ancestor := range s.estate.Lineage(g.On.Parent) {
		passed, isRead := s.passedOn[ancestor]
		if !isRead {
			passed = map[passedGrant]bool{}
			for _, own := range s.audit.GrantsOn(s.view, s.world, ancestor) {
				if own.Doubt() == "" && own.Kind == reach.Binding {
					passed[passedGrant{own.Member, own.Role, own.Condition()}] = true
				}
			}
			s.passedOn[ancestor] = passed
		}
		if passed[passedGrant{g.Member, g.Role, ""}] || passed[passedGrant{g.Member, g.Role, g.Condition()}] {
			return ancestor
		}
	}
	return nil
}

// addUsers adds those who can use the followed grants through groups and accounts.
func (s *survey) addUsers(ctx context.Context) error {
	return s.network.EachUse(ctx, s.followed, s.addAll)
}

// grantConcerns are those of the settings that give nothing but grants, or that only decide
// whether grants apply. The grants themselves are all counted.
var grantConcerns = []string{"acl", "invoker", "prevention", "uniform", "constraint", "tag", "boundary", "service"}

func effectsBesideGrants(created effect.Asset) []effect.Effect {
	effects := effect.CompareAssets(effect.Asset{}, created)
	// The query of a view gives only what a dataset grants to the view.
	return slices.DeleteFunc(effects, func(e effect.Effect) bool {
		return slices.Contains(grantConcerns, e.Concern) || e.Cause == effect.QueryChanged
	})
}

// addSettings judges each setting as if it were created.
func (s *survey) addSettings(ctx context.Context) error {
	for _, assetType := range slices.Sorted(maps.Keys(s.byType)) {
		settings := s.settingsOf(assetType)
		// Most resources of a project have the same settings, which are then judged once.
		var effects world.Cache[effect.Asset, []effect.Effect]
		found, err := estate.Collect(ctx, changedKeys(nil, settings), func(key settingKey) []proof.Findings {
			var own proof.Findings
			for _, e := range effects.Get(settings[key], func() []effect.Effect { return effectsBesideGrants(settings[key]) }) {
				e.AddTo(&own, on(s.world, key.resource))
			}
			if own.IsEmpty() {
				return nil
			}
			return []proof.Findings{own}
		})
		if err != nil {
			return err
		}
		s.addAll(proof.Join(found))
	}
	return nil
}

// addBoundaries compares each perimeter with itself less its rules, and each level with one
// that admits nobody.
func (s *survey) addBoundaries() {
	for _, name := range slices.Sorted(maps.Keys(s.documents)) {
		d := s.documents[name]
		if d.kind != perimeterKind && d.kind != levelKind {
			continue
		}
		file, _ := doc.Read(d.json()) // Only what parses is stored.
		root := &file.Roots[0]
		if d.kind == levelKind {
			root.Delete("basic")
			root.Set("custom", doc.ObjectOf(doc.ObjectOf(doc.Text("false").As("expression")).As("expr")))
		}
		for _, config := range []*doc.Node{root.Get("status"), root.Get("spec")} {
			if config != nil {
				config.Delete("ingressPolicies")
				config.Delete("egressPolicies")
			}
		}
		closed, _ := binder.Model(d.kind.Kind).BindOne(file) // It has lost some fields, or gained known ones.
		open := d.stored(nil).Value()
		var found proof.Findings
		if d.kind == levelKind {
			found = levels.Compare(closed, open, false, s.world.Settings)
		} else {
			found = boundary.Compare([]schema.Value{closed}, []schema.Value{open}, s.world.Settings)
		}
		known := on(s.world, name)
		found = found.From(known.Origin)
		for finding := range found.Deltas() {
			finding.Resource = known.Resource
		}
		s.addAll(found)
	}
}

// addGaps doubts the parts of the export that could hide access.
func (s *survey) addGaps() {
	var found proof.Findings
	for _, r := range s.view.WithOwnGaps() {
		for _, gap := range s.view.OwnGaps(r) {
			if gap.Hides != estate.Denials {
				known := on(s.world, r.Name)
				known.Cause = gcpcanon.CauseGrant
				found.Doubts = append(found.Doubts, gap.Doubt(gcpcanon.MayGain, known))
			}
		}
	}
	found.Doubts = slices.Concat(found.Doubts, emptyFileDoubts(s.Export), truncationDoubts(s.world, s.Export))
	if !s.estate.Whole {
		found.Doubts = append(found.Doubts, gcpcanon.Doubt{Code: gcpcanon.DoubtIncomplete, Detail: "the export holds no allow policy; those come with IAM_POLICY content"})
	}
	slices.SortStableFunc(found.Doubts, func(a, b gcpcanon.Doubt) int { return cmp.Compare(a.Resource, b.Resource) })
	s.addAll(found)
}
