package estate

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A Document is a policy, a dataset, a role, a level or a perimeter, and where it comes from.
type Document struct {
	// Origin holds what is known of that: in a plan the addresses of Terraform resources, and
	// in an export the ID of a deny policy. It may be nil.
	Origin *gcpcanon.Origin
	kind   *detect.Kind
	// A document has one of these three.
	value  schema.Value
	packed schema.Packed
	grants []grants.Grant
}

// Built returns the document that holds a model.
func Built[M any](origin *gcpcanon.Origin, model M) Document {
	b := binder.For[M]()
	return Document{Origin: origin, kind: b.Kind, value: b.Value(model)}
}

// Packed returns the document that holds a model packed, which takes a fraction of the memory.
func Packed(origin *gcpcanon.Origin, kind *detect.Kind, packed schema.Packed) Document {
	return Document{Origin: origin, kind: kind, packed: packed}
}

// Loose returns the document that holds some grants, which stand in no policy.
func Loose(origin *gcpcanon.Origin, list []grants.Grant) Document {
	return Document{Origin: origin, grants: list}
}

// Kind returns the kind of a document, or nil for a loose one.
func (d Document) Kind() *detect.Kind { return d.kind }

// Value returns the content of a document that is not loose. It opens a packed one each time.
func (d Document) Value() schema.Value {
	if d.packed == "" {
		return d.value
	}
	return new(schema.Unpacker).Open(binder.Model(d.kind).Type, d.packed)
}

// JSON returns the wire form of a document that is not loose.
func (d Document) JSON() []byte { return binder.Model(d.kind).JSON(d.Value()) }

// isWrittenLike reports whether two documents are plainly the same, so that there is nothing to judge.
func (d Document) isWrittenLike(other Document) bool {
	return d.kind == other.kind && d.value == other.value && d.packed == other.packed && slices.Equal(d.grants, other.grants)
}

// contents is what some documents grant and deny.
type contents struct {
	grants []grants.Grant
	// byHolder has the grants sorted by the world.Key of their members. It is made on first use.
	byHolder     []keyedGrant
	sortByHolder sync.Once
	// denied is nil if there is no deny rule.
	denied *denials.List
	// skipped has the parts that the provers do not evaluate, which lists of grants and rules
	// cannot show, and hidden the grants whose conditions are hidden.
	skipped []skippedPart
	hidden  []grants.Source
}

type keyedGrant struct {
	key      string
	position int
}

// grantsTo returns the grants whose members have a world.Key, in order.
func (c *contents) grantsTo(key string) []keyedGrant {
	c.sortByHolder.Do(func() {
		c.byHolder = make([]keyedGrant, len(c.grants))
		for i := range c.grants {
			c.byHolder[i] = keyedGrant{world.Key(c.grants[i].Member), i}
		}
		slices.SortFunc(c.byHolder, func(a, b keyedGrant) int { return cmp.Or(strings.Compare(a.key, b.key), a.position-b.position) })
	})
	first, _ := slices.BinarySearchFunc(c.byHolder, key, func(g keyedGrant, key string) int { return strings.Compare(g.key, key) })
	end := first
	for end < len(c.byHolder) && c.byHolder[end].key == key {
		end++
	}
	return c.byHolder[first:end]
}

type skippedPart struct {
	proof.Skipped
	origin *gcpcanon.Origin
}

type skippedKey struct {
	proof.Skipped
	document string
}

func (p skippedPart) key() skippedKey {
	if p.origin == nil {
		return skippedKey{Skipped: p.Skipped}
	}
	return skippedKey{p.Skipped, p.origin.DenyPolicy + " " + strings.Join(p.origin.Addresses, " ")}
}

// documentsOf returns all the documents of a resource, which may be nil.
func documentsOf(r *Resource) []Document {
	if r == nil || r.Policy == "" {
		return r.Documents()
	}
	return append(slices.Clip(r.Documents()), r.PolicyDocument())
}

// PolicyModel returns the shape of an allow policy.
var PolicyModel = sync.OnceValue(func() *schema.Model { return binder.Model(detect.IAM) })

// PolicyDocument returns the allow policy of a resource that has one.
func (r *Resource) PolicyDocument() Document { return Packed(nil, detect.IAM, r.Policy) }

// read returns what some documents grant and deny.
func read(w *world.World, documents ...Document) *contents {
	c := new(contents)
	// A plan has a loose document for each member.
	loose := 0
	for i := range documents {
		loose += len(documents[i].grants)
	}
	c.grants = slices.Grow(c.grants, loose)
	var rules []denials.Rule
	for _, d := range documents {
		granted := grants.Document{Grants: d.grants}
		switch d.kind {
		case detect.IAM:
			granted = grants.ReadPolicy(d.Value(), w)
		case detect.Dataset:
			granted = grants.ReadDataset(d.Value(), w)
		case detect.Deny:
			denied := denials.ReadPolicy(d.Value(), w.Settings)
			granted.Skipped = denied.Skipped
			for _, rule := range denied.Rules {
				rule.Origin = d.Origin
				rules = append(rules, rule)
			}
		}
		c.add(granted, d.Origin)
	}
	if len(rules) > 0 {
		c.denied = denials.NewList(rules)
	}
	return c
}

// add adds what a document grants. It takes over the list of the first, unless room has been made.
func (c *contents) add(d grants.Document, origin *gcpcanon.Origin) {
	first := len(c.grants)
	if c.grants == nil {
		c.grants = d.Grants
	} else {
		c.grants = append(c.grants, d.Grants...)
	}
	for i := range c.grants[first:] {
		c.grants[first+i].Origin = origin
	}
	for _, skipped := range d.Skipped {
		c.skipped = append(c.skipped, skippedPart{skipped, origin})
	}
	for _, path := range d.Hidden {
		c.hidden = append(c.hidden, grants.Source{Path: path, Origin: origin})
	}
}

func (c *contents) rules() []denials.Rule {
	if c.denied == nil {
		return nil
	}
	return c.denied.Rules
}
