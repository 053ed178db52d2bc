package grants

import (
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// ofEntry lists the fields of a dataset's entry that the prover takes into account.
var ofEntry = sync.OnceValue(func() *schema.Evaluated {
	return binder.Model(detect.DatasetEntry).Evaluating(append(strings.Fields(MemberFields),
		"role", "condition.expression", "condition.location",
		"view.projectId", "view.datasetId", "view.tableId",
		"routine.projectId", "routine.datasetId", "routine.routineId",
		"dataset.dataset.projectId", "dataset.dataset.datasetId", "dataset.targetTypes=VIEWS,ROUTINES",
	)...)
})

// ReadDataset returns what the access list of a dataset grants. One that is not shown has no grants.
func ReadDataset(dataset schema.Value, w *world.World) Document {
	entries := dataset.Get("access")
	return readEntries(entries, w, func(entry schema.Value) string { return doc.Entry("access", entries.Type().Label(entry)) })
}

// ReadDatasetWithoutPaths is [ReadDataset] in half of the time.
func ReadDatasetWithoutPaths(dataset schema.Value, w *world.World) Document {
	return readEntries(dataset.Get("access"), w, func(schema.Value) string { return "" })
}

func readEntries(entries schema.Value, w *world.World, pathOf func(entry schema.Value) string) Document {
	d := Document{Grants: make([]Grant, 0, entries.Len())}
	s := untitled(w.Settings)
	odd := entries.Filter(ofEntry().Skips)
	d.Skipped = proof.SkippedEntries(ofEntry(), odd.Canonical(s).Value, pathOf)
	for _, entry := range entries.Canonical(asWritten(s)).Items() {
		written, subjects := naming.BaseRole(entry.Str("role")), SubjectsOf(entry)
		grant := Grant{Role: w.Role(string(FullRole(written))), Condition: entry.Str("condition", "expression"), Source: Source{Path: pathOf(entry)}}
		switch {
		case written != entry.Str("role"):
			grant.Unknown = hiddenCondition("read the dataset again with accessPolicyVersion 3")
			d.Hidden = append(d.Hidden, grant.Path)
		case odd.Len() > 0 && ofEntry().Skips(entry):
			grant.Unknown = unknownField("entry")
		case entry.Has("condition") && grant.Condition == "":
			grant.Unknown = EmptyCondition("")
		case len(subjects) > 1:
			grant.Unknown = Unknown{Code: gcpcanon.DoubtUndocumented, Phrase: "which of the entry's several subjects Google takes"}
		}
		if grant.Unknown != (Unknown{}) {
			grant.Unknown.Identity = string(entry.Canonical(s).JSON())
		}
		d.Grants = appendForSubjects(d.Grants, grant, subjects, w)
	}
	return d
}

// NamedByDataset returns only the members, roles and conditions of [ReadDataset], in a third of its time.
func NamedByDataset(dataset schema.Value, w *world.World) []Grant {
	list := make([]Grant, 0, dataset.Len("access"))
	for _, entry := range dataset.Items("access") {
		grant := Grant{Role: FullRole(naming.BaseRole(entry.Str("role"))), Condition: entry.Str("condition", "expression")}
		list = appendForSubjects(list, grant, SubjectsOf(entry), w)
	}
	return list
}

// appendForSubjects appends a grant once for each member or resource that some subjects name.
func appendForSubjects(list []Grant, grant Grant, subjects []schema.Value, w *world.World) []Grant {
	for _, subject := range subjects {
		own := grant
		if IsMember(subject) {
			own.Member = w.Principal(MemberOf(subject))
			list = append(list, own)
			continue
		}
		// A role on an authorized resource may mean more than none does, or less.
		own.Role = gcpcanon.Role(strings.TrimSuffix(Authorized+":"+string(grant.Role), ":"))
		for _, resource := range AuthorizedBy(subject) {
			own.Member = gcpcanon.Principal(resource.String())
			list = append(list, own)
		}
	}
	return list
}
