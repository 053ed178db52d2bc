package guardrail

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/principal"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// people is the members and the words of one list in the file.
type people struct {
	public, outsider bool
	members          []world.Member
}

// name reports whether names alone show that a member is among these people. The nil people
// name nobody. Membership of a group does not count, since a group never excuses a gain.
func (p *people) name(m *world.Member) bool {
	if p == nil {
		return false
	}
	for i := range p.members {
		if names(&p.members[i], m) {
			return true
		}
	}
	return false
}

// list reports whether these people have a member itself, and not only its domain or its pool.
func (p *people) list(name gcpcanon.Principal) bool {
	return p != nil && slices.ContainsFunc(p.members, func(listed world.Member) bool { return listed.Name == name })
}

// names reports whether a member of the file is another, or is its pool or its domain. In the
// file, allUsers stands for that member alone, and not for each person.
func names(listed, m *world.Member) bool {
	isInDomain := listed.Type == "domain" && m.Type == "user" && m.Domain() == listed.Domain()
	return listed.Name == m.Name || isInDomain || slices.Contains(m.Within, string(listed.Name))
}

func (p *people) areAllAmong(others *people) bool {
	isLeft := func(m world.Member) bool { return !others.name(&m) }
	return !p.public && !p.outsider && !slices.ContainsFunc(p.members, isLeft)
}

// A party is one principal who gains, with what the input shows of it.
type party struct {
	world.Member
	isOurs bool
	// hasOneName says that it is a person or an account for which no other spelling stands.
	hasOneName bool
	// isOpened says that the fields below are filled.
	isOpened bool
	// members has all that are known to be in a group or a set. outsiders has those that are
	// not ours, and isComplete says that there are no other members.
	members, outsiders []*party
	isComplete         bool
	// mayHideMembers says that the caller gave groups, and that one of those in it is missing.
	mayHideMembers bool
	// hasUnnamedMember says that the scope does not name some member.
	hasUnnamedMember bool
}

func (j *judge) party(name gcpcanon.Principal) *party {
	if j.parties[name] != nil {
		return j.parties[name]
	}
	p := &party{Member: world.Parse(name)}
	p.isOurs = j.ours.holds(&p.Member, j.scope)
	p.hasOneName = p.IsIndividual && p.IsEmail() && !p.Deleted && !principal.IsConsumerDomain(p.Domain())
	j.parties[name] = p
	return p
}

// opened returns a party with its members. Those are not opened themselves, since the scope
// lists the members of a set at every depth.
func (j *judge) opened(name gcpcanon.Principal) *party {
	p := j.party(name)
	if p.IsIndividual || p.isOpened {
		return p
	}
	p.isOpened = true
	var members []gcpcanon.Principal
	members, p.isComplete = j.scope.Members(name)
	if j.settings.Groups != nil && !p.isComplete {
		p.mayHideMembers = world.IsGoogleGroup(name) || slices.ContainsFunc(members, j.isIncompleteGroup)
	}
	for _, name := range members {
		if name == "" {
			p.hasUnnamedMember = true
			continue
		}
		member := j.party(name)
		p.members = append(p.members, member)
		if !member.isOurs && !member.Deleted {
			p.outsiders = append(p.outsiders, member)
		}
	}
	return p
}

func (j *judge) isIncompleteGroup(name gcpcanon.Principal) bool {
	return world.IsGoogleGroup(name) && !j.opened(name).isComplete
}

// A whoMatch says whether those who gain match a rule.
type whoMatch struct {
	verdict gcpcanon.Verdict
	open    gcpcanon.OpenQuestion
	// members has those in a group or a set who match.
	members []gcpcanon.Principal
}

func (m *whoMatch) add(verdict gcpcanon.Verdict, open gcpcanon.OpenQuestion) {
	if verdict == gcpcanon.Depends && m.verdict == gcpcanon.No {
		m.open = open
	}
	m.verdict = either(m.verdict, verdict)
}

// mayConcern says whether a rule is about any of those who gain by a claim.
func (j *judge) mayConcern(rule *entry, c *claim) whoMatch {
	match := whoMatch{verdict: gcpcanon.No}
	if c.granted != nil && rule.except.name(&c.granted.Member) {
		return match
	}
	if c.excludesPublic && !c.isPublic && rule.who != nil && !rule.who.outsider && rule.who.members == nil {
		return match
	}
	if c.mayBeAnyone {
		match.add(verdictOf(rule.who == nil && rule.except == nil, gcpcanon.Depends), gcpcanon.OpenWho)
	}
	switch {
	case rule.who == nil && c.isByPlace, rule.who == nil && len(c.parties) == 0 && !c.mayBeAnyone:
		match.add(gcpcanon.Yes, "")
	case rule.who == nil:
	case c.isPublic && (rule.who.public || rule.who.outsider), c.isForeign && rule.who.outsider:
		match.add(gcpcanon.Yes, "")
	case c.isByPlace && rule.who.members != nil:
		// Anyone may be at an address.
		match.add(gcpcanon.Depends, gcpcanon.OpenWho)
	}
	for _, p := range c.parties {
		if !rule.except.name(&p.Member) {
			j.matchParty(&match, rule, p)
		}
	}
	if c.asGroup != nil && !rule.except.list(c.parties[0].Name) && !rule.except.name(&c.asGroup.Member) {
		ifGroup := whoMatch{verdict: gcpcanon.No}
		j.matchParty(&ifGroup, rule, c.asGroup)
		if ifGroup.verdict != gcpcanon.No {
			match.add(gcpcanon.Depends, gcpcanon.OpenMembers)
		}
	}
	return match
}

// mayBeGroup reports whether someone who joins a group, and stands in a finding as a user, may be
// a group. A membership has a bare address.
func (j *judge) mayBeGroup(who gcpcanon.Principal) bool {
	member := j.party(who)
	if member.Type != "user" || principal.IsConsumerDomain(member.Domain()) || j.ours.members.list(who) {
		return false
	}
	if j.users == nil {
		j.users = map[gcpcanon.Principal]bool{}
		for _, group := range j.settings.Groups {
			for _, listed := range group.Members {
				if !listed.MayBeGroup {
					j.users[gcpcanon.Principal(listed.Member)] = true
				}
			}
		}
	}
	return !j.users[who]
}

func (j *judge) matchParty(match *whoMatch, rule *entry, p *party) {
	who := rule.who
	if who == nil || who.public && principal.IsPublic(p.Name) || who.outsider && !p.isOurs {
		match.add(gcpcanon.Yes, "")
		return
	}
	addMember := func(member *party) {
		match.add(gcpcanon.Yes, "")
		match.members = append(match.members, member.Name)
	}
	if who.public && p.Type == "" && !p.isOurs {
		// A name of an unknown form may stand for anyone.
		match.add(gcpcanon.Depends, gcpcanon.OpenWho)
	}
	if p.hasUnnamedMember || who.outsider && p.mayHideMembers {
		match.add(gcpcanon.Depends, gcpcanon.OpenMembers)
	}
	for _, member := range p.outsiders {
		isMeant := who.outsider || who.public && principal.IsPublic(member.Name)
		if isMeant && !rule.except.name(&member.Member) {
			addMember(member)
		}
	}
	for _, listed := range j.partiesOf(who) {
		match.add(shareSomeone(listed, p), gcpcanon.OpenMembers)
		for _, member := range p.members {
			if rule.except.name(&member.Member) {
				continue
			}
			switch shareSomeone(listed, member) {
			case gcpcanon.Yes:
				addMember(member)
			case gcpcanon.Depends:
				// The members of a group within the set are in the list too.
				if !p.isComplete || !world.IsGoogleGroup(member.Name) {
					match.add(gcpcanon.Depends, gcpcanon.OpenMembers)
				}
			case gcpcanon.No:
			}
		}
	}
}

// partiesOf returns the members of a list in the file, opened.
func (j *judge) partiesOf(p *people) []*party {
	if len(p.members) == 0 {
		return nil
	}
	if j.listed[p] == nil {
		for _, member := range p.members {
			j.listed[p] = append(j.listed[p], j.opened(j.world.Principal(string(member.Name))))
		}
	}
	return j.listed[p]
}

// shareSomeone says whether a member of the file takes in a party, or anyone in it who is
// not among its known members.
func shareSomeone(listed, p *party) gcpcanon.Verdict {
	isListed := func(member *party) bool { return names(&member.Member, &p.Member) }
	isOpenSet := func(member *party) bool {
		return !world.IsGoogleGroup(member.Name) && shareSomeone(member, p) != gcpcanon.No
	}
	switch {
	case listed.hasOneName && p.hasOneName:
		return verdictOf(listed == p, gcpcanon.No)
	case names(&listed.Member, &p.Member), p.Holds(&listed.Member) == gcpcanon.Yes, names(&p.Member, &listed.Member):
		return gcpcanon.Yes
	case isSameAtGmail(&listed.Member, &p.Member):
		return gcpcanon.Yes
	case listed.IsIndividual && p.IsIndividual:
		return p.Holds(&listed.Member)
	case principal.IsPublic(listed.Name), p.isComplete, !listed.MayShare(&p.Member):
		return gcpcanon.No
	case listed.Type == "domain" && (p.IsIndividual || p.Type == "domain"):
		return gcpcanon.No
	case world.IsGoogleGroup(listed.Name) && slices.ContainsFunc(listed.members, isListed):
		return gcpcanon.Yes
	case world.IsGoogleGroup(listed.Name) && listed.isComplete && !slices.ContainsFunc(listed.members, isOpenSet):
		return gcpcanon.No
	}
	return gcpcanon.Depends
}

// isSameAtGmail reports whether two members meet in another spelling. Gmail has two domains, and
// ignores the dots in an address.
func isSameAtGmail(a, b *world.Member) bool {
	if !principal.IsConsumerDomain(a.Domain()) || !principal.IsConsumerDomain(b.Domain()) || a.Deleted || b.Deleted {
		return false
	}
	mailbox := func(m *world.Member) string {
		name, _, _ := strings.Cut(m.ID, "@")
		return strings.ReplaceAll(name, ".", "")
	}
	return a.Type == "domain" || b.Type == "domain" || mailbox(a) == mailbox(b)
}

// surelyConcerns reports whether an acceptance names all those who gain by a claim.
func (p *people) surelyConcerns(c *claim) bool {
	isNamed := func(gainer *party) bool {
		return p.name(&gainer.Member) || p.public && principal.IsPublic(gainer.Name) || p.outsider && !gainer.isOurs
	}
	switch {
	case c.granted != nil && isNamed(c.granted):
		return true
	case c.mayBeAnyone, len(c.parties) == 0 && !c.isByPlace:
		return false
	case c.asGroup != nil && !p.list(c.parties[0].Name) && !isNamed(c.asGroup):
		return false
	case c.isPublic && (p.public || c.isPublicByName() && p.name(&c.parties[0].Member)):
		return true
	case c.isByPlace && (!p.outsider || !c.isForeign):
		return false
	}
	return !slices.ContainsFunc(c.parties, func(gainer *party) bool { return !isNamed(gainer) })
}

func verdictOf(isYes bool, otherwise gcpcanon.Verdict) gcpcanon.Verdict {
	if isYes {
		return gcpcanon.Yes
	}
	return otherwise
}

func either(a, b gcpcanon.Verdict) gcpcanon.Verdict {
	if a == gcpcanon.Yes || b == gcpcanon.No {
		return a
	}
	return b
}
