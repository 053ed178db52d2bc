package grants

import (
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// Authorizations holds the views, routines and datasets whose queries may read some dataset. In
// each, a part that is unknown is empty.
type Authorizations map[datasetAndID][]string // This has the projects of each.

// A datasetAndID has no ID for a whole dataset.
type datasetAndID struct{ dataset, id string }

// Add adds one.
func (a Authorizations) Add(r AuthorizedResource) {
	key := datasetAndID{r.Dataset, r.ID}
	if r.Type == "dataset" {
		key.id = ""
	}
	a[key] = append(a[key], r.Project)
}

// MayHold reports whether a view or a routine may be among them, or stand in a dataset that is.
func (a Authorizations) MayHold(w *world.World, query AuthorizedResource) bool {
	if query.Dataset == "" || query.ID == "" {
		return len(a) > 0
	}
	mayBeProject := func(other string) bool {
		return query.Project == "" || other == "" || w.Project(query.Project).Same(w.Project(other)) != gcpcanon.No
	}
	keys := []datasetAndID{{query.Dataset, query.ID}, {query.Dataset, ""}, {"", query.ID}, {}}
	return slices.ContainsFunc(keys, func(key datasetAndID) bool { return slices.ContainsFunc(a[key], mayBeProject) })
}
