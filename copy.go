package gcpcanon

import (
	"maps"
	"slices"
)

// A copier makes deep copies of findings, so that no caller can change an answer. What the
// originals share, their copies share too.
type copier struct {
	conditions map[*Condition]*Condition
	crossings  map[*Crossing]*Crossing
	rulings    map[*Ruling]*Ruling
	last       Origin // Neighbours usually have one origin.
}

func newCopier() *copier {
	return &copier{conditions: map[*Condition]*Condition{}, crossings: map[*Crossing]*Crossing{}, rulings: map[*Ruling]*Ruling{}}
}

func (c *copier) deltas(deltas []*Delta) []Delta {
	copies := valuesOf(deltas)
	for i := range copies {
		c.detach(&copies[i])
	}
	return copies
}

func (c *copier) doubts(doubts []*Doubt) []Doubt {
	copies := valuesOf(doubts)
	for i := range copies {
		c.detach(&copies[i].Delta)
	}
	return copies
}

func valuesOf[F any](findings []*F) []F {
	values := slices.Grow([]F(nil), len(findings))
	for _, finding := range findings {
		values = append(values, *finding)
	}
	return values
}

func pointersTo[F any](findings []F) []*F {
	pointers := slices.Grow([]*F(nil), len(findings))
	for i := range findings {
		pointers = append(pointers, &findings[i])
	}
	return pointers
}

// detach replaces all that a delta refers to by copies.
func (c *copier) detach(d *Delta) {
	d.AsMemberOf = slices.Clone(d.AsMemberOf)
	if d.Stored != nil {
		d.Stored = &Witness{d.Stored.Summary, maps.Clone(d.Stored.Request), cloneExtent(d.Stored.Extent)}
	}
	d.Chain = slices.Clone(d.Chain)
	if d.Setting != nil {
		d.Setting = new(d.Setting.clone())
	}
	d.Ruling = copyOnce(c.rulings, d.Ruling, Ruling.clone)
	d.Condition = copyOnce(c.conditions, d.Condition, Condition.clone)
	d.Crossing = copyOnce(c.crossings, d.Crossing, Crossing.clone)
	if d.Origin.Addresses == nil && d.Origin.UsedBy == nil {
		return
	}
	if !slices.Equal(d.Origin.Addresses, c.last.Addresses) || !slices.Equal(d.Origin.UsedBy, c.last.UsedBy) {
		c.last = d.Origin.clone()
	}
	d.Origin.Addresses, d.Origin.UsedBy = c.last.Addresses, c.last.UsedBy
}

func copyOnce[T any](copies map[*T]*T, original *T, clone func(T) T) *T {
	if original != nil && copies[original] == nil {
		copies[original] = new(clone(*original))
	}
	return copies[original]
}

func (o Origin) clone() Origin {
	o.Addresses = slices.Clone(o.Addresses)
	o.UsedBy = slices.Clone(o.UsedBy)
	return o
}

func (c Condition) clone() Condition {
	c.Expressions = slices.Clone(c.Expressions)
	c.Attributes = slices.Clone(c.Attributes)
	for i := range c.Attributes {
		c.Attributes[i].Values = slices.Clone(c.Attributes[i].Values)
	}
	return c
}

func (s Setting) clone() Setting {
	for _, list := range []*[]string{&s.Values, &s.From, &s.To, &s.Ports} {
		*list = slices.Clone(*list)
	}
	return s
}

func (c Crossing) clone() Crossing {
	for _, s := range []*Selection{&c.Sources, &c.Targets, &c.Services} {
		*s = Selection{Names: slices.Clone(s.Names), Classes: slices.Clone(s.Classes), Except: slices.Clone(s.Except)}
	}
	c.Methods = slices.Clone(c.Methods)
	c.Together = slices.Clone(c.Together)
	for i := range c.Together {
		c.Together[i] = slices.Clone(c.Together[i])
	}
	c.Example = maps.Clone(c.Example)
	c.Extent = cloneExtent(c.Extent)
	return c
}

func cloneExtent(extent map[string][]string) map[string][]string {
	extent = maps.Clone(extent)
	for attribute, values := range extent {
		extent[attribute] = slices.Clone(values)
	}
	return extent
}
