package cloudrun

import (
	"fmt"
	"maps"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// keepingSetAside returns the desired workload w with live's values at the paths that
// the caller has set aside.
//
// Those values may refer to aliases and volumes by names that mean something else in
// w. So the result is checked by what the names stand for, and refused unless it says
// what live says at those paths and what w says everywhere else.
func (w Workload) keepingSetAside(live Workload, s *option.Settings) (Workload, error) {
	if len(s.Paths) == 0 {
		return w, nil
	}
	l := w.layout()
	merged, err := w.value().KeepSetAside(live.value(), s)
	if err != nil {
		return Workload{}, err
	}
	kept := l.workload(merged).withAliasesOf(live, w)
	resolved := l.renamed(kept.value().Canonical(s), s, byPath)
	again, err := resolved.KeepSetAside(l.renamed(live.value().Canonical(s), s, byPath).Value, s)
	if err != nil {
		return Workload{}, err
	}
	rest := func(w Workload) schema.Value { return l.compared(w.value().Canonical(s), s, byPath).Value }
	if !again.Canonical(s).Same(resolved.Value) || !rest(kept).Same(rest(w)) {
		return Workload{}, fmt.Errorf("%w: the values that are set aside use aliases or volumes that the desired workload names differently; "+
			"use the live names, or edit a read of the live workload", gcpcanon.ErrConflict)
	}
	return kept, nil
}

// withAliasesOf returns w, which has parts of both workloads, with the aliases that those
// parts need. A name that desired uses keeps the meaning that it has there.
func (w Workload) withAliasesOf(live, desired Workload) Workload {
	theirs, liveErr := live.Aliases()
	ours, desiredErr := newResolver(desired.layout(), desired.value())
	if w.API() != V1 || liveErr != nil || desiredErr != nil {
		return w // A malformed annotation is kept as it is written.
	}
	edited, err := w.editNames(nil, func(n *secretNamer) error {
		maps.Copy(n.defined.secrets, theirs.secrets)
		for name := range ours.usedNames() {
			delete(n.defined.secrets, name)
			if secret, isAlias := ours.defined.Lookup(name); isAlias {
				n.defined.secrets[name] = secret
			}
		}
		return nil
	})
	if err != nil {
		return w
	}
	return edited
}
