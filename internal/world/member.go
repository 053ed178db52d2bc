package world

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/principal"
)

// A Member is a principal, taken apart once, with all that its name shows. A name of an
// unknown form shows nothing, and so stands for a set that may hold anyone.
type Member struct {
	Name gcpcanon.Principal
	principal.Parts
	// Realm is the kind of account, or the identity pool, that the principal belongs to.
	// Nobody is in two realms. It is "" for a set that may hold principals of any realm.
	Realm string
	// IsIndividual says that it is one identity and no set. IsByUID says that it is a GKE
	// workload under its UID, which it has beside its usual name.
	IsIndividual, IsByUID bool
	// Within lists the sets that hold all of it, besides the public.
	Within []string
	// Aliases is set for a member of a GKE pool, which has two spellings. It holds the
	// principal.GKEAlias of the member, and then of each set that holds it.
	Aliases []string
	inPool  string // This is what follows the pool in the name.
}

// These are the realms that are not pools.
const (
	Users           = "user"
	ServiceAccounts = "serviceAccount"
)

// Parse takes a principal apart.
func Parse(name gcpcanon.Principal) Member {
	text := string(name)
	m := Member{Name: name, Parts: principal.Split(text)}
	switch {
	case m.IsEmail() && m.Type != "group":
		m.Realm, m.IsIndividual = m.Type, true
	case m.IsEmail():
	case m.Type == "domain":
		m.Realm = Users
	case principal.AccountSetOf(text) != "":
		m.Realm = ServiceAccounts
	default:
		m.Within = principal.EnclosingSets(text)
		if alias := principal.GKEAlias(text); alias != "" {
			m.Aliases = append([]string{alias}, principal.EnclosingSets(alias)...)
			text = alias
		}
		m.Realm, m.inPool = principal.Pool(text)
		m.IsIndividual = m.Realm != "" && strings.HasPrefix(text, "principal:")
		m.IsByUID = principal.IsByUID(text)
	}
	return m
}

// Key is the same for the two ways to name a GKE workload, and is otherwise the name.
func Key(name gcpcanon.Principal) string {
	return cmp.Or(principal.GKEAlias(string(name)), string(name))
}

// HolderKeys returns, sorted, the [Key] of each principal whose name alone shows that it holds one
// of some members or may, or that it is another spelling of one that does.
func HolderKeys(members ...gcpcanon.Principal) []string {
	keys := append(make([]string, 0, 2+len(members)), principal.AllAuthenticatedUsers, principal.AllUsers)
	for _, name := range members {
		m := Parse(name)
		if m.Aliases != nil {
			keys = append(keys, m.Aliases...)
		} else {
			keys = append(append(keys, string(name)), m.Within...)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// IsGroup reports whether the member is a group of Google's or of an identity pool.
func (m *Member) IsGroup() bool {
	return m.Type == "group" && m.IsEmail() || strings.HasPrefix(m.inPool, "group/")
}

// IsSpelledOtherwiseBy reports whether a principal is the member, or a set that holds it,
// in the other way to name a GKE workload. Only one of them has the project's number, so
// that is likely and not sure.
func (m *Member) IsSpelledOtherwiseBy(set *Member) bool {
	return set.Aliases != nil && slices.Contains(m.Aliases, set.Aliases[0])
}

// Holds says whether a principal holds everyone for whom another stands, as far as their
// names show.
func (m *Member) Holds(who *Member) gcpcanon.Verdict {
	switch {
	case m.Name == who.Name, m.Name == gcpcanon.AllUsers, slices.Contains(who.Within, string(m.Name)):
		return gcpcanon.Yes
	case m.Deleted, who.Name == gcpcanon.AllUsers, who.Name == gcpcanon.AllAuthenticatedUsers:
		return gcpcanon.No
	case m.Name == gcpcanon.AllAuthenticatedUsers:
		return who.isSignedIn()
	case who.IsSpelledOtherwiseBy(m):
		return gcpcanon.Depends
	case m.inPool == "*", m.inPool != "" && m.Realm != who.Realm, m.IsIndividual && !who.IsIndividual:
		return gcpcanon.No
	case m.Type == "user" && !m.IsIndividual, m.Type == "serviceAccount" && !m.IsIndividual, m.Type == "principal" && !m.IsIndividual:
		// The name is malformed, but its type shows that it is no set.
		return gcpcanon.No
	case m.MayShare(who):
		return gcpcanon.Depends
	}
	return gcpcanon.No
}

// isSignedIn says whether allAuthenticatedUsers holds the member. It holds Google accounts,
// and no federated identity.
func (m *Member) isSignedIn() gcpcanon.Verdict {
	switch {
	case strings.HasPrefix(m.ID, naming.IAM):
		return gcpcanon.No
	case m.IsEmail() && m.IsIndividual:
		return gcpcanon.Yes
	}
	return gcpcanon.Depends
}

// MayShare reports whether someone can be in both of two principals that have different names.
func (m *Member) MayShare(other *Member) bool {
	isOtherRealm := m.Realm != "" && other.Realm != "" && m.Realm != other.Realm
	isSomeoneElse := m.IsIndividual && other.IsIndividual && m.IsByUID == other.IsByUID
	return !m.Deleted && !isOtherRealm && !isSomeoneElse
}
