package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/effect"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A builder puts assets together into an export. What it builds does not depend on the
// order in which they come.
type builder struct {
	export *Export
	// containers finds a project, a folder or an organization by a name such as folders/1.
	containers map[string]*estate.Resource
	// disputed holds the resources to which two lines give different parents, with those lines.
	disputed map[*estate.Resource][2]position
	// files lists the files that held an asset, and at is where the latest asset stands.
	files []fileStart
	at    position
	// inherited holds the settings that containers pass down, until all their names are known.
	inherited []setting
	// skipped holds the counts behind pointers, since a map copies its key on each write.
	skipped map[string]*int
}

func newBuilder() *builder {
	return &builder{
		export: &Export{
			documents:   map[string]document{},
			byType:      map[string]*assetsOfType{},
			passedDown:  map[string][]effect.Asset{},
			cutSettings: map[string]bool{},
			truncated:   map[string]bool{},
			estate:      estate.New(),
			facts:       world.Facts{Projects: naming.Projects{}, Accounts: map[string]string{}},
		},
		containers: map[string]*estate.Resource{},
		disputed:   map[*estate.Resource][2]position{},
		skipped:    map[string]*int{},
	}
}

func (b *builder) addAll(file string, assets []asset) error {
	for i := range assets {
		b.advance(file, assets[i].line)
		if err := b.add(&assets[i]); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) add(a *asset) error {
	b.export.assets++
	b.export.content |= a.content
	if a.skipped != "" {
		if b.skipped[a.skipped] == nil {
			b.skipped[strings.Clone(a.skipped)] = new(int)
		}
		*b.skipped[a.skipped]++
	}

	name, isResource := a.name, true
	for _, d := range a.detailsOrNone().documents {
		name, isResource = d.name, d.kind.isResource
		if err := b.addDocument(a, d); err != nil {
			return err
		}
	}
	if !isResource && a.policy == "" {
		b.lineage(a.ancestors)
	} else {
		r := b.resourceOf(a)
		name = r.Name
		if err := b.addToResource(r, a); err != nil {
			return err
		}
	}
	// An asset that has only settings is among the cutSettings, and hides no grant.
	if a.truncated && (a.skipped == "" || a.skipped == withoutContent || a.policy != "") {
		b.export.truncated[name] = true
	}
	return nil
}

func (a *asset) detailsOrNone() details {
	if a.details == nil {
		return details{}
	}
	return *a.details
}

func (b *builder) addDocument(a *asset, d document) error {
	if earlier, isRepeated := b.export.documents[d.name]; isRepeated {
		if earlier.kind != d.kind || len(earlier.diff(d, nil)) > 0 {
			return errRepeated(a, d.name)
		}
		d.packed, d.text = min(d.packed, earlier.packed), min(d.text, earlier.text)
	}
	b.export.documents[d.name] = d
	return nil
}

func (b *builder) addToResource(r *estate.Resource, a *asset) error {
	more := a.detailsOrNone()
	for _, s := range more.settings {
		if err := b.addSetting(r, a, s); err != nil {
			return err
		}
	}
	if more.projectID != "" && naming.IsProjectNumber(more.projectNumber) {
		b.export.facts.Projects[more.projectID] = more.projectNumber
	}
	if more.accountID != "" && more.accountAddress != "" {
		b.export.facts.Accounts[more.accountID] = more.accountAddress
	}
	more.audit.addTo(&b.export.audit, r.Name)
	b.export.estate.Record(r, a.uses)
	switch {
	case a.policy == "" || a.policy == r.Policy:
	case r.Policy == "":
		r.Policy = a.policy
		ofType := b.assetsOf(a.assetType)
		ofType.withPolicy = append(ofType.withPolicy, r)
	case len(policyDocument(r.Policy).diff(policyDocument(a.policy), nil)) > 0:
		return errRepeated(a, r.Name)
	default:
		r.Policy = min(r.Policy, a.policy)
	}
	return nil
}

func (b *builder) assetsOf(assetType string) *assetsOfType {
	assets := b.export.byType[assetType]
	if assets == nil {
		assets = &assetsOfType{settings: map[settingKey]effect.Asset{}}
		b.export.byType[strings.Clone(assetType)] = assets
	}
	return assets
}

func (b *builder) addSetting(r *estate.Resource, a *asset, s setting) error {
	assetType := a.assetType
	if s.isConstraint {
		assetType = effect.OrgPolicyContent
	}
	if a.truncated {
		b.export.cutSettings[r.Name] = true
	}
	settings, key := b.assetsOf(assetType).settings, settingKey{r.Name, s.constraint}
	if earlier, isRepeated := settings[key]; isRepeated {
		if earlier != s.Asset && len(effect.CompareAssets(earlier, s.Asset))+len(effect.CompareAssets(s.Asset, earlier)) > 0 {
			return errRepeated(a, r.Name)
		}
		return nil
	}
	settings[key] = s.Asset
	if s.passedDownBy == nil {
		r.Prevention = max(r.Prevention, s.prevention)
	} else {
		b.inherited = append(b.inherited, s)
	}
	return nil
}

// passDown gives each container the settings that all below it inherit.
func (b *builder) passDown() {
	for _, s := range b.inherited {
		for _, name := range s.passedDownBy {
			r := cmp.Or(b.containers[b.export.facts.Projects.NameKey(name)], b.containers[name])
			if r == nil {
				continue
			}
			b.export.passedDown[r.Name] = append(b.export.passedDown[r.Name], s.Asset)
			// Both forms of one constraint can be exported, and the second shows more.
			r.Prevention = max(r.Prevention, s.prevention)
		}
	}
}

func errRepeated(a *asset, name string) error {
	return &gcpcanon.ParseError{Cause: gcpcanon.ErrDuplicateKey, Line: int(a.line),
		Detail: "an earlier asset says something else of " + usertext.Quote(name) + "; keep exports of different times apart"}
}

// finish does what needs the whole export.
func (b *builder) finish() (*Export, error) {
	e := b.export
	if e.assets == 0 {
		return nil, &gcpcanon.ParseError{Cause: gcpcanon.ErrEmpty, Detail: "it holds no asset; check that the export succeeded"}
	}
	e.skipped = make(map[string]int, len(b.skipped))
	for what, count := range b.skipped {
		e.skipped[what] = *count
	}
	e.estate.Whole = e.content&policyContent != 0
	for _, name := range slices.Sorted(maps.Keys(e.documents)) {
		b.attach(e.documents[name])
	}
	for _, name := range slices.Sorted(maps.Keys(e.truncated)) {
		if r := e.estate.Find(name); r != nil {
			r.AddGap(notShown("the asset is truncated", estate.Grants, ""))
		}
	}
	for r, lines := range b.disputed {
		detail := b.describe(lines[0]) + " and " + b.describe(lines[1]) + " disagree on its parent, as assets can during a move"
		r.AddGap(notShown(detail, estate.Anything, ""))
	}
	// An export can be stale enough to hold both IDs of an account that was made again.
	for _, id := range slices.Sorted(maps.Keys(e.facts.Accounts)) {
		e.estate.Accounts[e.facts.Accounts[id]] += id
	}
	b.placeByName()
	b.passDown()
	if err := b.countReach(); err != nil {
		return nil, err
	}
	return e, nil
}

func notShown(detail string, hides estate.Hidden, version string) estate.Gap {
	return estate.Gap{Obstacle: proof.Obstacle{Code: gcpcanon.DoubtNotShown, Detail: detail}, Hides: hides, Version: version}
}

// attach hands a document to the estate, if it bears on access.
func (b *builder) attach(d document) {
	e := b.export.estate
	switch d.kind {
	case roleKind:
		e.Roles[d.name] = d.stored(nil)
		if b.export.truncated[d.name] {
			// A role without permissions is not known, and is then compared by its name.
			e.Roles[d.name] = estate.Built(nil, role.Role{})
		}
	case levelKind:
		e.Levels[d.name] = d.stored(nil)
	case perimeterKind:
		e.Perimeters[d.name] = d.stored(nil)
	case datasetKind:
		b.attachDataset(d)
	case denyKind:
		b.attachDeny(d)
	}
}

func (b *builder) attachDataset(d document) {
	r := b.export.estate.Find(d.name)
	switch {
	case d.stored(nil).Value().Has("access"):
		b.export.estate.Attach(r, d.stored(nil))
	case r.Policy == "":
		r.AddGap(notShown("the dataset does not show its access list", estate.Grants, "none"))
	}
}

func (b *builder) attachDeny(d document) {
	name, _ := attachmentPoint(d.name) // A policy without one was refused on its line.
	r := b.container(b.export.facts.Projects.NameKey(name))
	_, id, _ := strings.Cut(d.name, "/denypolicies/")
	b.export.estate.Attach(r, d.stored(&gcpcanon.Origin{DenyPolicy: id}))
	switch version, isHidden := d.hiddenRules(); {
	case b.export.truncated[d.name]:
		r.AddGap(notShown("the deny policy "+id+" is truncated", estate.Denials, ""))
	case isHidden:
		r.AddGap(notShown("the deny policy "+id+" shows no rules", estate.Denials, version))
	}
}

// hiddenRules returns the etag of a deny policy that shows no rules. The API leaves the rules
// out of a list, and an export might do the same.
func (d document) hiddenRules() (etag string, isHidden bool) {
	policy := d.stored(nil).Value()
	if policy.Len("rules") > 0 {
		return "", false
	}
	return policy.Str("etag"), true
}
