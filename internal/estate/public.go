package estate

import (
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/naming"
)

// A Prevention says whether grants to the public are overridden on buckets. Such grants stay in
// their policies, cover nobody meanwhile, and work again once the prevention is lifted.
type Prevention uint8

// The values after the first are in the order of their strength.
const (
	// PreventionInherited leaves it to the nearest ancestor that says otherwise.
	PreventionInherited Prevention = iota
	// NotPrevented is a constraint that is switched off. No setting of a bucket says this.
	NotPrevented
	// MaybePrevented is a constraint under a condition, or a value that is not known. A public
	// grant then covers nobody, and a new one is still a gain.
	MaybePrevented
	// Prevented is a setting or a constraint that is enforced.
	Prevented
)

// preventionOn returns what applies to the resource with a name, whose lineage starts at
// nearest. It is never PreventionInherited.
func (e *Estate) preventionOn(name string, nearest *Resource) Prevention {
	if !strings.HasPrefix(name, naming.Storage) {
		return NotPrevented
	}
	for at := range e.Lineage(nearest) {
		if at.Prevention != PreventionInherited {
			return at.Prevention
		}
	}
	return NotPrevented
}

// mayChangePreventionBelow reports whether a resource of an overlay can change what applies
// to buckets that the overlay leaves alone.
func (c *comparison) mayChangePreventionBelow(r *Resource) bool {
	old := c.old.Find(r.Name)
	if old == nil {
		return false
	}
	return c.old.preventionOn(naming.Storage, old) != c.new.preventionOn(naming.Storage, r)
}

// publicGrants records the public grants that both sides have, and that start to work because
// the side s.to prevents less.
func (s search) publicGrants() {
	if s.to.prevention >= s.from.prevention {
		return
	}
	before, after := s.from, s.to
	before.prevention, after.prevention = NotPrevented, NotPrevented
	public := after.grantsThatMayCover(gcpcanon.AllAuthenticatedUsers)
	added := grantsWithout(public, before.grantsThatMayCover(gcpcanon.AllAuthenticatedUsers))
	gains := s.grantGains(grantsWithout(public, added))
	if s.from.prevention == MaybePrevented || s.to.prevention == MaybePrevented {
		for i := range gains {
			gains[i].Answer = gains[i].InDoubt(notShown("it depends on whether public access is prevented here"))
		}
	}
	s.recordGrantGains(gains)
}
