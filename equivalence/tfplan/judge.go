package tfplan

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/live"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/reach"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A judgement sorts the changes of a plan by target, rebuilds each target on both sides
// of the apply, and collects what is found.
type judgement struct {
	changes []*change
	secrets *secrets
	config  *configuration
	world   *world.World
	// export is what the plan is laid over, and is empty if the caller gives none.
	export *live.Organization
	// reading says whose word is taken where the state and the export disagree.
	reading   reading
	disagreed disagreements

	targets   []*target
	byKey     map[targetKey]*target
	lastNamed struct {
		family     string
		attributes []doc.Node
		named
	}
	// old is all that the plan and the export show before the apply, and new is laid over it.
	old, new *estate.Estate
	// partlyKnown holds the resources whose new side lacks something that is unknown. What
	// they seem to take away may well stay.
	partlyKnown map[string]bool
	// undecidedDenials holds the resources whose old deny rules give way to unknown ones.
	// Whom they seem to free may well stay denied, which a doubt already says.
	undecidedDenials map[string]bool
	// roleIDs has the ID of each custom role that the plan shows or grants before the apply.
	roleIDs map[string]bool

	found    proof.Findings
	warnings []gcpcanon.Warning
	// ofOtherProviders counts those changes by type.
	ofOtherProviders map[string]int

	// Few plans need these.
	created        func() creations
	instancesByKey map[string]map[string]*change
	authorizations func() grants.Authorizations
	deniesGroup    func() bool
	groups         func() *world.Groups
	constrained    func() map[string]bool
}

func (p *Plan) judge(ctx context.Context, w *world.World, export *live.Organization, how reading) (*judgement, error) {
	j := &judgement{
		secrets: p.secrets, config: p.config, world: w, export: export, reading: how,
		byKey: map[targetKey]*target{}, ofOtherProviders: map[string]int{}, old: estate.New(),
		instancesByKey: map[string]map[string]*change{},
		partlyKnown:    map[string]bool{}, undecidedDenials: map[string]bool{}, roleIDs: map[string]bool{},
	}
	if j.hasExport() {
		j.old = export.Estate.Overlay()
	}
	j.new = j.old.Overlay()
	j.groups = sync.OnceValue(j.world.Groups)
	j.created, j.authorizations, j.deniesGroup = sync.OnceValue(j.findCreations), sync.OnceValue(j.findAuthorizations), sync.OnceValue(j.findDeniedGroup)
	j.constrained = sync.OnceValue(j.findConstrained)
	defaultProjects := p.config.believedProjects(w)
	for _, c := range p.changes {
		j.changes = append(j.changes, c.withDefaults(defaultProjects))
	}
	for _, c := range j.changes {
		j.sort(c)
	}
	for _, address := range p.actions {
		j.doubtChange(&change{address: address, typ: "action"}, notJudged("it is invoked, and an action can run any code"))
	}
	j.sortVanished(p.vanished)
	j.noteAccounts()
	moves := j.buildHierarchy()
	j.noteOldPrevention()
	// Roles come last, since whether a new one is in use depends on the grants.
	rebuilders := []struct {
		kind    string
		rebuild func(*target)
	}{{"", j.rebuildResource}, {perimeterFamily, j.rebuildPerimeter}, {levelFamily, j.rebuildLevel}, {roleFamily, j.rebuildRole}}
	for _, r := range rebuilders {
		for _, t := range j.targets {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if t.kind == r.kind {
				r.rebuild(t)
			}
		}
	}
	j.dropUnlisted()
	j.warnOfWorkloads()
	j.applyMoves(moves)
	j.noteNewPrevention()
	compared, err := estate.Compare(ctx, j.old, j.new, j.world)
	if err != nil {
		return nil, err
	}
	j.add(compared)
	return j, reach.Extend(ctx, &j.found, j.new, j.world, export.Reach)
}

// add adds what a comparison found, less what rests on taking an unknown value for none.
func (j *judgement) add(compared proof.Findings) {
	compared.Gains = slices.DeleteFunc(compared.Gains, func(d gcpcanon.Delta) bool { return isByAny(&d, j.undecidedDenials) })
	compared.Losses = slices.DeleteFunc(compared.Losses, func(d gcpcanon.Delta) bool { return isByAny(&d, j.undecidedDenials) || isByAny(&d, j.partlyKnown) })
	compared.Doubts = slices.DeleteFunc(compared.Doubts, func(d gcpcanon.Doubt) bool { return isByAny(&d.Delta, j.undecidedDenials) })
	j.found.Append(compared)
}

// facts returns the names that the plan pairs.
func (p *Plan) facts() world.Facts {
	facts := world.Facts{Projects: naming.Projects{}, Accounts: map[string]string{}}
	for _, c := range p.changes {
		switch c.typ {
		case projectType:
			id, number := textAt(c.before, "project_id"), textAt(c.before, "number")
			if id != "" && !naming.IsProjectNumber(id) && naming.IsProjectNumber(number) {
				facts.Projects[id] = number
			}
		case accountType:
			if id, address := textAt(c.before, "unique_id"), textAt(c.before, "email"); id != "" && address != "" {
				facts.Accounts[id] = strings.ToLower(address)
			}
		}
	}
	return facts
}

// sort gives the shares of a change to their targets.
func (j *judgement) sort(c *change) {
	typ := typeOf(c.typ)
	if !c.isQuiet() {
		j.judgeSettings(c, typ)
	}
	if typ.form == settingForm {
		return
	}
	for _, value := range valuesOf(typ, c.before) {
		t, s := j.place(share{change: c, resourceType: typ, value: value})
		if t.kind == roleFamily {
			j.noteRole(t.name)
		}
		switch {
		case t.isUnknown && c.ends:
			j.doubt(t, s, s.unknownInName[0], notShown("the plan does not say what is deleted or overwritten"), gcpcanon.MayGainOrLose)
		case t.isUnknown:
		case c.ends:
			t.ended = append(t.ended, s)
		default:
			t.kept = append(t.kept, s)
		}
	}
	for _, value := range valuesOf(typ, c.after) {
		t, s := j.placeWritten(share{change: c, resourceType: typ, value: value})
		t.written = append(t.written, s)
	}
	if typ.form == pluralForm && c.creates {
		replacing := notShown("creating it replaces every " + typ.family + " of the access policy, and the plan does not show those")
		j.doubtChange(c, replacing.Doubt(gcpcanon.MayGainOrLose, gcpcanon.Delta{Cause: share{resourceType: typ}.cause(), Path: typ.nameAttribute}))
	}
}

// valuesOf returns the value of each share that one side of a resource holds.
func valuesOf(typ resourceType, side *doc.Node) []*doc.Node {
	switch {
	case side == nil:
		return nil
	case typ.form != pluralForm:
		return []*doc.Node{side}
	case isUnknown(side.Get(typ.nameAttribute)):
		return []*doc.Node{side.Get(typ.nameAttribute)}
	}
	return doc.Pointers(side.Items(typ.nameAttribute))
}

// place returns the target of a share, and the share with what is unknown of that.
func (j *judgement) place(s share) (*target, share) {
	key, unknown := j.targetOf(s)
	s.unknownInName = unknown
	return j.target(key), s
}

// placeWritten is place for a share that the apply writes, perhaps to something that it creates.
func (j *judgement) placeWritten(s share) (*target, share) {
	t, s := j.place(s)
	if !t.isUnknown {
		created := j.created().byName[t.name]
		if created != nil && t.newLabel == "" {
			t.newLabel = j.labelOf(created)
		}
		return t, s
	}
	name, label := j.newTargetOf(s)
	if name == "" {
		return t, s
	}
	t = j.target(targetKey{name: name})
	t.newLabel, s.unknownInName = label, nil
	// The reference does not prove that the grant leaves its former target.
	j.partlyKnown[s.address] = true
	return t, s
}

func (j *judgement) target(key targetKey) *target {
	t := j.byKey[key]
	if t == nil {
		t = &target{targetKey: key}
		j.byKey[key] = t
		j.targets = append(j.targets, t)
	}
	return t
}

func notShown(detail string) proof.Obstacle {
	return proof.Obstacle{Code: gcpcanon.DoubtNotShown, Detail: detail}
}

func competing(detail string) proof.Obstacle {
	return proof.Obstacle{Code: gcpcanon.DoubtCompeting, Detail: detail}
}

// unknownValue returns the obstacle of an attribute that is unknown until apply.
func (j *judgement) unknownValue(s share, attribute string) proof.Obstacle {
	return proof.Obstacle{Code: gcpcanon.DoubtUnknownValue, Detail: j.sourceInWords(s.change, attribute)}
}

// cause returns the kind of access that a share bears on.
func (s share) cause() gcpcanon.Cause {
	switch {
	case s.form == denyForm:
		return gcpcanon.CauseDenial
	case s.family == roleFamily:
		return gcpcanon.CauseRole
	case s.family == perimeterFamily:
		return gcpcanon.CausePerimeter
	case s.family == levelFamily:
		return gcpcanon.CauseLevel
	}
	return gcpcanon.CauseGrant
}

// about returns what is known of a doubt about an attribute of a share.
func (j *judgement) about(t *target, s share, attribute string) gcpcanon.Delta {
	origin := j.originOf(t, s.address)
	return gcpcanon.Delta{Cause: s.cause(), Resource: origin.Target, Path: attribute, Origin: origin}
}

func (j *judgement) doubt(t *target, s share, attribute string, obstacle proof.Obstacle, effect gcpcanon.Effect) {
	j.found.Doubts = append(j.found.Doubts, obstacle.Doubt(effect, j.about(t, s, attribute)))
}

// doubtUnknown adds a doubt for each of some attributes, and reports whether there is any.
func (j *judgement) doubtUnknown(t *target, s share, attributes []string, effect gcpcanon.Effect) bool {
	for _, attribute := range attributes {
		j.doubt(t, s, attribute, j.unknownValue(s, attribute), effect)
	}
	return len(attributes) > 0
}

// doubtUnreadable adds the doubt for a value that a model refuses.
func (j *judgement) doubtUnreadable(t *target, s share, err error) {
	j.doubt(t, s, "", proof.Obstacle{Code: gcpcanon.DoubtUnreadable, Detail: "the resource cannot be read: " + err.Error()}, gcpcanon.MayGainOrLose)
}

// warn adds a warning of the plan's own. Its message must have users' text only from [judgement.shown].
func (j *judgement) warn(t *target, address string, code gcpcanon.Code, message string) {
	j.warnAt(j.originOf(t, address), code, message)
}

func (j *judgement) warnAt(origin gcpcanon.Origin, code gcpcanon.Code, message string) {
	warning, isReported := proof.Warning(j.world.Settings, origin, gcpcanon.Finding{Code: code, Message: message})
	if isReported {
		j.warnings = append(j.warnings, warning)
	}
}

// pass turns what a model's Check found in some shares into warnings.
func (j *judgement) pass(t *target, findings []gcpcanon.Finding, shares ...share) {
	if len(findings) == 0 {
		return
	}
	// A check quotes values, respells them and suggests others, so no search could find them all.
	isSecret := slices.ContainsFunc(shares, func(s share) bool { return j.secrets.areInAny(s.value, s.isContent) })
	origin := j.originOf(t, addressesOf(shares)...)
	if len(shares) > 1 {
		origin.Addresses = t.addresses()
	}
	j.passAt(origin, findings, isSecret)
}

// passAt turns findings into warnings. isSecret says that what was checked holds a secret.
func (j *judgement) passAt(origin gcpcanon.Origin, findings []gcpcanon.Finding, isSecret bool) {
	for _, finding := range findings {
		finding.Line = 0 // A plan is one line.
		if isSecret || j.isSecretName(finding.Message) || j.isSecretName(finding.Path) {
			finding.Path, finding.Message = "", "the details rest on a sensitive value"
		}
		j.warnings = append(j.warnings, gcpcanon.Warning{Origin: origin, Finding: finding})
	}
}
