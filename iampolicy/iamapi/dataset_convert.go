package iamapi

import (
	"slices"

	"google.golang.org/api/bigquery/v2"

	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
)

// DatasetFromAPI converts a dataset. If its Access is nil, the list is not known; see
// [dataset.AccessList.IsKnown].
func DatasetFromAPI(whole *bigquery.Dataset) (dataset.AccessList, error) {
	if whole == nil || len(whole.Access) > 0 {
		return apiconv.From[dataset.AccessList](whole)
	}
	// Google's encoder leaves out an empty list, which would then read as an
	// unknown one. A dataset with no list might also have no field that shows it
	// to be a dataset. The copy is adjusted to prevent both.
	marked := *whole
	if whole.Access != nil {
		marked.ForceSendFields = append(slices.Clip(whole.ForceSendFields), "Access")
	} else if whole.Kind == "" && whole.DatasetReference == nil {
		marked.Kind = "bigquery#dataset"
	}
	return apiconv.From[dataset.AccessList](&marked)
}

// DatasetToAPI converts to a dataset that has the list, and whatever settings it was
// read with. It fails with [gcpcanon.ErrLossy] if the struct has no place for a field,
// and with [gcpcanon.ErrHiddenCondition] for a list that must not be written.
func DatasetToAPI(list dataset.AccessList) (*bigquery.Dataset, error) {
	return apiconv.To[bigquery.Dataset](list)
}

// AccessFromAPI converts the entries of a dataset on their own.
func AccessFromAPI(entries []*bigquery.DatasetAccess) (dataset.AccessList, error) {
	return DatasetFromAPI(datasetWith(entries))
}

// AccessToAPI converts only the entries, for a patch that must touch nothing else. It
// fails as [DatasetToAPI] does, and with [gcpcanon.ErrInvalid] if the list is not known.
func AccessToAPI(list dataset.AccessList) ([]*bigquery.DatasetAccess, error) {
	if !list.IsKnown() {
		return nil, errUnknownList
	}
	whole, err := DatasetToAPI(dataset.New(list.Entries()...))
	if err != nil {
		return nil, err
	}
	return whole.Access, nil
}

// AlignAccess returns entries equal to live in which all that did not change keeps
// prior's order and spelling. A provider flattens them into nested blocks so that a
// plan shows only the real change.
func AlignAccess(prior, live []*bigquery.DatasetAccess) ([]*bigquery.DatasetAccess, error) {
	aligned, err := apiconv.Align[dataset.AccessList](datasetWith(prior), datasetWith(live))
	if err != nil {
		return nil, err
	}
	return aligned.Access, nil
}

func datasetWith(entries []*bigquery.DatasetAccess) *bigquery.Dataset {
	return &bigquery.Dataset{Access: entries, ForceSendFields: []string{"Access"}}
}
