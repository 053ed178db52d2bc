package effect

import (
	"maps"
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// A comparison collects the effects of one change.
type comparison struct {
	dialect
	isConfigured func(Path) bool
	// project is the ID of the project that a planned resource stays in.
	project string
	// home is the ID of the project that holds the resource after the change, or "".
	home string
	// bootsFromImage says that the resource is a VM with a known image.
	bootsFromImage bool
	// owner is the nearest ancestor of an asset, such as projects/111.
	owner string
	// isCreation says that no resource stood in this one's place.
	isCreation    bool
	isReplacement bool
	effects       []Effect
}

// A site is one attribute, or one entry of a block, on both sides of a change.
type site struct {
	// row is nil if the table lacks the attribute.
	row      *row
	path     Path
	old, new *doc.Node
	// isNew says that the value belongs to something new, which has nothing to loosen.
	isNew bool
	// isLeftToServer says that a block around the value is the server's to choose.
	isLeftToServer bool
}

// at follows names, in the provider's spelling or the API's, without looking up rows.
func (s site) at(names ...string) site {
	for _, name := range names {
		s = s.oneOf(name)
	}
	return s
}

// oneOf returns an attribute that the provider and the API give different names.
func (s site) oneOf(names ...string) site {
	inner := site{old: member(s.old, names...), new: member(s.new, names...)}
	key := names[0]
	for _, value := range []*doc.Node{inner.old, inner.new} {
		if value != nil && !isUnknown(value) {
			key = value.Key
		}
	}
	inner.path = append(slices.Clip(s.path), key)
	return inner
}

// latest returns the new value, or else the old.
func (s site) latest() *doc.Node {
	if s.new != nil {
		return s.new
	}
	return s.old
}

func newEffect(direction Direction, cause Cause, concern string) Effect {
	return Effect{Direction: direction, Cause: cause, Concern: concern, Reason: reasons[concern]}
}

// report adds an effect at a site, and returns it for more to be filled in.
func (c *comparison) report(s site, direction Direction, cause Cause, concern string) *Effect {
	e := newEffect(direction, cause, concern)
	if len(s.path) > 0 {
		e.Path, e.Sources = s.path, []Path{s.path}
	}
	if len(s.path) > 0 && !mayHoldSecret(concern) {
		e.Old = c.prune(s.row, s.old)
		if !isUnknown(s.new) {
			e.New = c.prune(s.row, s.new)
		}
	}
	c.effects = append(c.effects, e)
	return &c.effects[len(c.effects)-1]
}

func (c *comparison) doubt(s site, cause Cause) *Effect {
	return c.report(s, Unknown, cause, s.row.concern)
}

func (c *comparison) loosen(s site) *Effect { return c.report(s, Opens, Loosened, s.row.concern) }

func (c *comparison) tighten(s site) {
	if !s.isNew {
		c.report(s, Closes, Tightened, s.row.concern)
	}
}

// resource judges a creation, a change, a deletion or a replacement.
func (c *comparison) resource(k *kind, old, new *doc.Node, replaces bool) []Effect {
	if old != nil && old.Kind != doc.Object || new != nil && new.Kind != doc.Object {
		return []Effect{newEffect(Unknown, Unreadable, unlistedConcern)}
	}
	c.isCreation, c.isReplacement = old == nil, replaces
	whole := site{row: &k.row, old: old, new: new, isNew: old == nil}
	if old != nil && (new == nil || replaces) && k.deletion.hasEffect {
		c.report(site{}, k.deletion.direction, Deleted, k.concern)
		subjectOf(k.name).describe(&c.effects[0], site{old: old})
	}
	described := len(c.effects)
	if new != nil && (old == nil || replaces) && k.creation.hasEffect {
		c.report(site{}, k.creation.direction, Created, k.concern)
	}
	if k.word != "" {
		c.judge(whole)
	}
	c.attributes(whole)
	if replaces && c.isRenamed(whole) {
		c.addCreation(whole)
	}
	for i := described; i < len(c.effects); i++ {
		subjectOf(k.name).describe(&c.effects[i], whole)
	}
	return c.effects
}

func (c *comparison) isRenamed(s site) bool {
	return s.old != nil && slices.ContainsFunc(s.new.Items(), func(attribute doc.Node) bool {
		r := s.row.child(attribute.Key)
		if r == nil || r.class != naming {
			return false
		}
		if isUnknown(&attribute) {
			return c.mayBeConfigured(Path{attribute.Key})
		}
		return !isAlike(s.old.Get(attribute.Key), &attribute, c.project)
	})
}

// addCreation judges a replacement as the new resource that it is. What was open on the
// old one, such as a public address, is newly open on this one.
func (c *comparison) addCreation(s site) {
	creation := *c
	creation.effects = nil
	creation.attributes(site{row: s.row, new: s.new, isNew: true})
	changed := c.effects
	for _, e := range creation.effects {
		isReported := func(other Effect) bool { return other.Direction == e.Direction && slices.Equal(other.Path, e.Path) }
		if !slices.ContainsFunc(changed, isReported) {
			c.effects = append(c.effects, e)
		}
	}
}

// attributes compares the members of two objects, either of which may be nil.
func (c *comparison) attributes(s site) {
	isDeletion := len(s.path) == 0 && s.new == nil
	members := map[string]site{}
	for _, attribute := range doc.Pointers(s.old.Items()) {
		members[attribute.Key] = site{old: attribute}
	}
	for _, attribute := range doc.Pointers(s.new.Items()) {
		members[attribute.Key] = site{old: members[attribute.Key].old, new: attribute}
	}
	// What a new resource leaves out can open it too, as a missing disable_public_ip does.
	if s.isNew || s.isLeftToServer {
		addOmitted(s.row, members)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		inner := members[key]
		inner.row = c.child(s.row, key)
		isIgnored := inner.row != nil && inner.row.isIgnored()
		// Whatever a resource allowed ends with it, but so does what its rules denied.
		if isIgnored || isDeletion && (inner.row == nil || inner.row.word != rulesByPriority) {
			continue
		}
		inner.path = append(slices.Clip(s.path), key)
		inner.isNew, inner.isLeftToServer = s.isNew, s.isLeftToServer
		if s.isLeftToServer {
			inner.new = unknownValue()
		}
		c.attribute(inner)
	}
}

func addOmitted(block *row, members map[string]site) {
	isPresent := map[*row]bool{}
	for key := range members {
		isPresent[block.child(key)] = true
	}
	for _, child := range block.children {
		if !isPresent[child] && (child.countsWhenNew || child.children != nil) {
			members[child.name] = site{}
		}
	}
}

func (c *comparison) attribute(s site) {
	if s.row != nil && s.row.isMap {
		s.old, s.new = asMap(s.old), asMap(s.new)
	}
	switch {
	case !s.isNew && !holdsUnknown(s.new) && doc.Same(s.old, s.new):
	case s.row == nil:
		c.unlisted(s)
	case isUnknown(s.new):
		c.unknown(s)
	case s.row.children != nil && (!isBlock(s.row, s.old) || !isBlock(s.row, s.new)):
		c.misshapen(s)
	case !s.row.matters(s.isNew):
		c.entries(s)
	default:
		c.judge(s)
	}
}

func isBlock(r *row, n *doc.Node) bool {
	if r.isMap {
		return isAbsent(n) || n.Kind == doc.Object
	}
	return !slices.ContainsFunc(entriesOf(n), func(entry *doc.Node) bool { return entry.Kind != doc.Object })
}

func (c *comparison) misshapen(s site) {
	switch {
	case slices.ContainsFunc(entriesOf(s.new), isUnknown):
		c.unknownConfigured(s)
	case !doc.Same(c.prune(s.row, s.old), c.prune(s.row, s.new)):
		c.report(s, Unknown, Unreadable, unlistedConcern)
	}
}

// entries compares the entries of a block by position. Reordering them can therefore
// draw a doubt, but cannot hide one: each new entry is held against some old one.
func (c *comparison) entries(s site) {
	if s.row.children == nil {
		return
	}
	olds, news := entriesOf(s.old), entriesOf(s.new)
	count := max(len(olds), len(news))
	// A block that a new resource leaves out has its defaults, and those may be open.
	if count == 0 && s.isNew {
		count = 1
	}
	for i := range count {
		s.old, s.new = entryAt(olds, i), entryAt(news, i)
		c.attributes(s)
	}
}

// unlisted does not take false or zero for unset, since the default may be another.
func (c *comparison) unlisted(s site) {
	if isUnknown(s.new) && isAbsent(s.old) && c.isServerChosen(s) {
		return
	}
	if holdsUnknown(s.new) || !doc.Same(c.prune(nil, s.old), c.prune(nil, s.new)) {
		c.report(s, Unknown, UnlistedAttribute, unlistedConcern)
	}
}

func (c *comparison) mayBeConfigured(path Path) bool {
	return c.isConfigured == nil || c.isConfigured(path)
}

// isServerChosen reports whether an unknown value is one that the user left open. Only a
// computed attribute can be, whatever the configuration seems to say.
func (c *comparison) isServerChosen(s site) bool {
	if s.isLeftToServer {
		return true
	}
	// A resource that stays keeps the blocks that the server chose. One that becomes
	// unknown is therefore a dynamic block, which the configuration does not show.
	mayBeBlock := s.row == nil || s.row.children != nil
	if mayBeBlock && !c.isCreation && !c.isReplacement {
		return false
	}
	return (s.row == nil || s.row.isComputed) && !c.mayBeConfigured(s.path)
}

// unknown judges a value that is unknown until apply.
func (c *comparison) unknown(s site) {
	r := s.row
	switch {
	case !s.isNew && scaleOf(r.word).isLoosest(s.old):
	case s.isNew && r.word == bootOrigin && c.bootsFromImage:
		// Google takes one of an image, a snapshot and a disk, so a module passes null here.
	case !c.isServerChosen(s):
		c.unknownConfigured(s)
	case r.word == onByDefault:
		s.new = &doc.Node{Kind: doc.Bool, Text: "true"}
		c.judge(s)
	case r.word == "off" && r.countsWhenNew, r.word == offOrUnseen && s.isNew:
		s.new = nil
		c.judge(s)
	case r.class == relevant && r.word != assigned && r.word != bootOrigin && c.prune(r, s.old) != nil:
		c.doubt(s, LeftToServer)
	case r.children != nil:
		s.isLeftToServer = true
		olds := entriesOf(s.old)
		for i := range max(len(olds), 1) {
			s.old, s.new = entryAt(olds, i), nil
			c.attributes(s)
		}
	}
}

func (c *comparison) unknownConfigured(s site) {
	inner := s.row.firstRelevant(s.isNew)
	if inner != nil {
		c.report(s, Unknown, causeOfUnknown(inner), inner.concern)
	}
}

func causeOfUnknown(r *row) Cause {
	if r.word == query {
		return QueryChanged
	}
	return UnknownValue
}
