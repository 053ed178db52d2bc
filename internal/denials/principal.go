package denials

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/principal"
)

// Everyone is the principal that holds every other.
const Everyone = "principalSet://goog/public:all"

const (
	deletedPrefix  = "deleted:"
	customerPrefix = "principalSet://goog/cloudIdentityCustomerId/"
	// accountsPrefix starts the name of the set of service accounts or service
	// agents in a project, folder or organization.
	accountsPrefix = "principalSet://cloudresourcemanager.googleapis.com/"
)

// addressForms lists the principals that an address names, in both spellings.
var addressForms = []struct{ memberType, prefix string }{
	{"user", "principal://goog/subject/"},
	{"serviceAccount", "principal://iam.googleapis.com/projects/-/serviceAccounts/"},
	{"group", "principalSet://goog/group/"},
}

// PrincipalOf returns a deny policy's spelling of an allow policy's member, if it
// has one.
func PrincipalOf(member string) (string, bool) {
	if member == "allUsers" {
		return Everyone, true
	}
	live, deleted := cutDeleted(member)
	for _, form := range addressForms {
		address, fits := strings.CutPrefix(live, form.memberType+":")
		if fits && principal.Split(member).IsEmail() {
			return deleted + form.prefix + address, true
		}
	}
	if isSpelledAlike(live) {
		return member, true
	}
	return "", false
}

// MemberOf returns an allow policy's spelling of a deny policy's principal, if it
// has one.
func MemberOf(text string) (string, bool) {
	if text == Everyone {
		return "allUsers", true
	}
	live, deleted := cutDeleted(text)
	for _, form := range addressForms {
		address, fits := strings.CutPrefix(live, form.prefix)
		if !fits {
			continue
		}
		if member := deleted + form.memberType + ":" + address; principal.Split(member).IsEmail() {
			return member, true
		}
	}
	if isSpelledAlike(live) {
		return text, true
	}
	return "", false
}

// cutDeleted returns the text without its mark of deletion, and that mark or "".
func cutDeleted(text string) (live, mark string) {
	live = strings.TrimPrefix(text, deletedPrefix)
	return live, text[:len(text)-len(live)]
}

// isSpelledAlike reports whether both kinds of policy know a principal by this name.
func isSpelledAlike(text string) bool {
	pool, _ := principal.Pool(text)
	return pool != "" || isAccountSet(text, "ServiceAccount")
}

func isAccountSet(text, accountType string) bool {
	return strings.HasPrefix(text, accountsPrefix) && strings.HasSuffix(text, "/type/"+accountType)
}

// IsKnownPrincipal reports whether the text has a form that Google documents for
// deny policies.
func IsKnownPrincipal(text string) bool {
	_, hasMember := MemberOf(text)
	isCustomer := strings.HasPrefix(text, customerPrefix) && text != customerPrefix
	return hasMember || isCustomer || isAccountSet(text, "ServiceAgent")
}

// IsGroupOrDomain reports whether the principal counts towards Google's limit on
// groups and domains.
func IsGroupOrDomain(text string) bool {
	member, _ := MemberOf(text)
	return strings.HasPrefix(member, "group:") || strings.HasPrefix(text, customerPrefix)
}

// A principalID is a principal with what its name shows. A name of an unknown form
// shows nothing, and so stands for a set that may hold anyone.
type principalID struct {
	text string
	key  string // This is the text with its address in lower case.
	// realm is the kind of account, or the identity pool, that the principal
	// belongs to. Nobody is in two realms. It is "" for a set that may hold
	// principals of any realm.
	realm        string
	isIndividual bool
	isByUID      bool     // An individual can have one such name beside its usual one.
	within       []string // These sets hold all of it, besides Everyone.
}

func parsePrincipal(text string) principalID {
	p := principalID{text: text, key: text}
	member, _ := MemberOf(text)
	switch parts := principal.Split(member); {
	case parts.IsEmail():
		p.key, _ = PrincipalOf(principal.Key(member, &option.Settings{}))
		if parts.Type != "group" {
			p.realm, p.isIndividual = parts.Type, true
		}
	case isAccountSet(text, "ServiceAccount"), isAccountSet(text, "ServiceAgent"):
		p.realm = "serviceAccount"
	default:
		p.realm, _ = principal.Pool(text)
		p.isIndividual = p.realm != "" && parts.Type == "principal"
		p.isByUID = principal.IsByUID(text)
		p.within = principal.EnclosingSets(text)
	}
	return p
}

// An identity is someone who makes a request. It is in the principals that it was
// made from and in the sets that hold those, and in no other.
type identity struct {
	principals []principalID
	keys       []string
	realm      string
	// These are the keys of its usual name and of its name by UID, or "" if it has none yet.
	usualName, uidName string
}

// nameLike returns the field for the kind of name that an individual principal is.
func (who *identity) nameLike(p principalID) *string {
	if p.isByUID {
		return &who.uidName
	}
	return &who.usualName
}

func anyone() identity { return identity{keys: []string{Everyone}} }

func (who identity) canBeIn(p principalID) bool {
	isOtherRealm := who.realm != "" && p.realm != "" && who.realm != p.realm
	name := *who.nameLike(p)
	isSomeoneElse := p.isIndividual && name != "" && name != p.key
	return !isOtherRealm && !isSomeoneElse
}

// in returns the identity with p added to the principals that it is in. The
// caller must have checked that it can be in p.
func (who identity) in(p principalID) identity {
	if p.isIndividual {
		*who.nameLike(p) = p.key
	}
	if p.realm != "" {
		who.realm = p.realm
	}
	who.principals = append(slices.Clip(who.principals), p)
	who.keys = slices.Concat(who.keys, []string{p.key}, p.within)
	return who
}

func (r *readRule) excepts(who identity) bool {
	return slices.ContainsFunc(who.keys, func(key string) bool { return r.isExcepted[key] })
}

// names returns the principal that best names the identity, and the other sets that
// it must be in.
func (who identity) names() (name string, sets []string) {
	var needed []principalID
	for _, p := range who.principals {
		holdsAnother := slices.ContainsFunc(who.principals, func(other principalID) bool {
			return slices.Contains(other.within, p.key) || p.key == Everyone && other.key != Everyone
		})
		if !holdsAnother {
			needed = append(needed, p)
		}
	}
	first := max(0, slices.IndexFunc(needed, func(p principalID) bool { return p.isIndividual }))
	for i, p := range needed {
		if i != first {
			sets = append(sets, p.text)
		}
	}
	return needed[first].text, sets
}

// PrincipalKey returns the principal with its address, if it has one, in lower case.
func PrincipalKey(text string) string { return parsePrincipal(text).key }
