package perimeter

import (
	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/proof"
)

// CompareDryRun says what enforcing the dry run would change. A gain is a
// request that is stopped today and would pass, and a loss is one that passes
// today and would be stopped. With no explicit dry run the answer is Same.
func (p Perimeter) CompareDryRun(opts ...gcpcanon.Option) gcpcanon.Access {
	return List{p}.CompareDryRun(opts...)
}

// CompareDryRun is [Perimeter.CompareDryRun] for every perimeter in the list.
func (l List) CompareDryRun(opts ...gcpcanon.Option) gcpcanon.Access {
	var record proof.Record
	s := accessSettings(opts)
	for _, p := range l {
		name := ""
		if len(l) > 1 {
			name = p.Name()
		}
		path := listedPath(name)
		compareReadings(&record, name, readPerimeter(p, Enforced, path, s), readPerimeter(p, DryRun, path, s))
	}
	return record.Access()
}
