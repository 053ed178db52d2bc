package effect

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// These words are asked for by name elsewhere.
const (
	assigned        = "assigned"
	bootOrigin      = "boot-origin"
	offOrUnseen     = "off-or-unseen"
	onByDefault     = "on-by-default"
	query           = "query"
	rulesByPriority = "rules-by-priority"
)

// judgeOf returns the meaning of a word of the table, or nil if there is no such word.
func judgeOf(word string) func(*comparison, site) {
	switch word {
	case "", assigned, bootOrigin:
		return (*comparison).anyChange
	case "admits":
		return (*comparison).admits
	case "lines":
		return (*comparison).admitsLines
	case "restricts":
		return (*comparison).restricts
	case "ranges":
		return func(c *comparison, s site) { c.ranges(s, false) }
	case "ranges-or-all":
		return func(c *comparison, s site) { c.ranges(s, true) }
	case "present":
		return (*comparison).opensIfPresent
	case "absent":
		return (*comparison).opensIfAbsent
	case offOrUnseen:
		return (*comparison).opensIfOffOrUnseen
	case query:
		return (*comparison).query
	case "columns":
		return (*comparison).columns
	case "copies":
		return (*comparison).copies
	case "services":
		return (*comparison).services
	case "bucket-acl":
		return (*comparison).bucketACL
	case "account-key":
		return (*comparison).accountKey
	case "firewall-rule":
		return (*comparison).classicRule
	case "policy-rule":
		return (*comparison).policyRule
	case rulesByPriority:
		return (*comparison).policyRules
	case "constraint-v1":
		return func(c *comparison, s site) { c.constraint(s, c.readPolicyV1) }
	case "constraint-v2":
		return func(c *comparison, s site) { c.constraint(s, c.readPolicyV2) }
	}
	if scaleOf(word).steps != nil {
		return (*comparison).ordered
	}
	return nil
}

func (c *comparison) judge(s site) { judgeOf(s.row.word)(c, s) }

// differs reports whether the parts of a value that are not harmless may differ.
func (c *comparison) differs(s site) bool {
	return !isAlike(c.prune(s.row, s.old), c.prune(s.row, s.new), c.project)
}

// anyChange judges an attribute whose direction is not known.
func (c *comparison) anyChange(s site) {
	switch {
	case s.row.children != nil && len(entriesOf(s.old)) == len(entriesOf(s.new)):
		c.entries(s)
	case holdsUnknown(c.prune(s.row, s.new)):
		c.doubt(s, UnknownValue)
	case c.differs(s):
		c.doubt(s, Changed)
	}
}

// listed returns the known entries of a list, each as text, and doubts the others.
func (c *comparison) listed(s site) (olds, news []string) {
	texts := func(list *doc.Node) []string {
		var texts []string
		for _, entry := range entriesOf(list) {
			switch {
			case holdsUnknown(entry):
			case entry.Kind == doc.Object:
				texts = append(texts, strings.Join(textsIn(entry), " "))
			default:
				texts = append(texts, entry.Text)
			}
		}
		return texts
	}
	new := c.prune(s.row, s.new)
	if holdsUnknown(new) {
		c.doubt(s, UnknownValue)
	}
	return texts(c.prune(s.row, s.old)), texts(new)
}

// settle reports a list by the entries that loosen it, and those that tighten it.
func (c *comparison) settle(s site, looser, tighter []string) {
	switch {
	case len(looser) > 0:
		c.loosen(s).Values = looser
	case len(tighter) > 0 && !holdsUnknown(s.new):
		c.tighten(s)
	}
}

// admits judges a list each of whose entries lets someone in.
func (c *comparison) admits(s site) {
	olds, news := c.listed(s)
	added, removed := missingFrom(olds, news), missingFrom(news, olds)
	// A block that is edited may admit more or less, as with a new expiry.
	if s.row.children != nil && len(added) > 0 && len(removed) > 0 {
		c.doubt(s, Changed).Values = added
		return
	}
	c.settle(s, added, removed)
}

// admitsLines judges a text that has an entry on each line, as SSH keys do.
func (c *comparison) admitsLines(s site) {
	lines := func(n *doc.Node) []string {
		var lines []string
		for line := range strings.Lines(strings.Join(textsIn(n), "\n")) {
			lines = append(lines, strings.TrimSpace(line))
		}
		return missingFrom([]string{""}, lines)
	}
	olds, news := lines(s.old), lines(s.new)
	c.settle(s, missingFrom(olds, news), missingFrom(news, olds))
}

// restricts judges a list each of whose entries keeps someone out.
func (c *comparison) restricts(s site) {
	olds, news := c.listed(s)
	if !holdsUnknown(s.new) {
		c.settle(s, missingFrom(news, olds), missingFrom(olds, news))
	}
}

// opensIfPresent judges a block that opens by being there, as access_config does.
func (c *comparison) opensIfPresent(s site) {
	olds, news := entriesOf(s.old), entriesOf(s.new)
	switch {
	case len(news) > len(olds):
		c.loosen(s)
	case len(news) == 0 && len(olds) > 0:
		c.tighten(s)
	default:
		c.entries(s)
	}
}

// opensIfAbsent judges a filter, without which everything gets through.
func (c *comparison) opensIfAbsent(s site) {
	isSet := func(n *doc.Node) bool { return !isAbsent(n) && (n.Kind != doc.Object || len(n.Kids) > 0) }
	switch {
	case isSet(s.old) && isSet(s.new):
		c.anyChange(s)
	case isSet(s.old):
		c.loosen(s).IsEveryone = s.row.concern == "networks"
	case isSet(s.new):
		c.tighten(s)
		s.old, s.isNew = nil, true
		c.entries(s)
	}
}

// opensIfOffOrUnseen judges a switch whose default is out of sight. A new node pool, for
// example, has public addresses if its cluster has.
func (c *comparison) opensIfOffOrUnseen(s site) {
	if s.isNew && isAbsent(s.new) {
		c.doubt(s, LeftToServer)
		return
	}
	c.ordered(s)
}

// query leaves it to the caller whether the view or routine is authorized. A new one is
// reported too, since an authorized dataset covers every view that is made in it.
func (c *comparison) query(s site) {
	if !isAbsent(s.new) && c.differs(s) {
		c.doubt(s, QueryChanged)
	}
}

// A scale lists the values of a setting from the strictest to the loosest. The spellings
// of one step are joined by "|", and an empty one stands for a value that is not set.
type scale struct {
	steps []string
	// whenNew is the loosest step that a new resource can have without opening anything.
	whenNew int
}

func scaleOf(word string) scale {
	const off, on = "false|False|FALSE", "true|True|TRUE"
	of := func(steps ...string) scale { return scale{steps: steps} }
	switch word {
	case "on", onByDefault:
		return of(off+"|", on)
	case "off", offOrUnseen:
		return of(on, off+"|")
	case "on-or-inherited":
		return scale{steps: []string{off, "", on}, whenNew: 1}
	case "off-or-inherited":
		return scale{steps: []string{on, "", off}, whenNew: 1}
	case "ingress":
		return of(
			"INGRESS_TRAFFIC_NONE|none",
			"INGRESS_TRAFFIC_INTERNAL_ONLY|ALLOW_INTERNAL_ONLY|INGRESS_TRAFFIC_ALLOWED_INTERNAL_ONLY|internal",
			"INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER|ALLOW_INTERNAL_AND_GCLB|INGRESS_TRAFFIC_ALLOWED_INTERNAL_AND_LB|internal-and-cloud-load-balancing",
			"INGRESS_TRAFFIC_ALL|ALLOW_ALL|INGRESS_TRAFFIC_ALLOWED_ALL|all|")
	case "prevention":
		return of("enforced", "inherited|unspecified|")
	case "filter-mode":
		return of("Enabled", "Disabled")
	case "state":
		return of("DELETED|DELETE_REQUESTED|DESTROYED|DESTROY_SCHEDULED|DISABLED|INACTIVE", "ACTIVE|ENABLED|")
	case "accept":
		return of("ACCEPT_MANUAL", "ACCEPT_AUTOMATIC")
	case "login":
		return of("LOGIN_ADMIN", "LOGIN_REQUIRED", "LOGIN_OPTIONAL|")
	case "node-metadata":
		return of("GKE_METADATA", "GCE_METADATA")
	case "worker-address":
		return of("WORKER_IP_PRIVATE", "WORKER_IP_PUBLIC|WORKER_IP_UNSPECIFIED|")
	case "discovery":
		return of("DISCOVERY_TYPE_PRIVATE|", "DISCOVERY_TYPE_PUBLIC")
	case "nfs-access":
		return of("READ_ONLY", "READ_WRITE|")
	case "squash":
		return of("ROOT_SQUASH", "NO_ROOT_SQUASH|")
	}
	return scale{}
}

// stepOf returns -1 for a value that is not on the scale.
func (s scale) stepOf(n *doc.Node) int {
	if !isAbsent(n) && textOf(n) == "" {
		return -1
	}
	return slices.IndexFunc(s.steps, func(step string) bool { return slices.Contains(strings.Split(step, "|"), textOf(n)) })
}

func (s scale) isLoosest(n *doc.Node) bool { return s.steps != nil && s.stepOf(n) == len(s.steps)-1 }

// ordered judges a switch or any other setting whose values stand on a scale.
func (c *comparison) ordered(s site) {
	values := scaleOf(s.row.word)
	old, new := values.stepOf(s.old), values.stepOf(s.new)
	if s.isNew {
		old = values.whenNew
	}
	switch {
	case old < 0 || new < 0:
		c.anyChange(s)
	case new > old:
		isOpenToAll := s.row.concern == "invoker" || s.row.word == "filter-mode"
		c.loosen(s).IsEveryone = isOpenToAll
	case new < old:
		c.tighten(s)
	}
}
