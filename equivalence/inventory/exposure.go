package inventory

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// exposuresIn returns a phrase for each setting of a resource that lets someone in
// without any policy. These are not judged, so a new one is a doubt.
func exposuresIn(assetType string, data *doc.Node) []string {
	var phrases []string
	switch assetType {
	case "run.googleapis.com/Service":
		annotation := data.Str("metadata", "annotations", "run.googleapis.com/invoker-iam-disabled")
		if strings.EqualFold(annotation, "true") || detect.Find(data, "invokerIamDisabled").Str() == "true" {
			phrases = append(phrases, "the invoker check is off, so anyone who can reach the service may call it")
		}
	case "storage.googleapis.com/Bucket":
		for _, list := range []string{"acl", "defaultObjectAcl"} {
			for _, entry := range data.Items(list) {
				// A project's own teams stand in the lists that every bucket starts with.
				if entity := entry.Str("entity"); !strings.HasPrefix(entity, "project-") {
					phrases = append(phrases, list+" gives "+doc.Quote(entry.Str("role"))+" to "+doc.Quote(entity)+", and ACLs are not judged")
				}
			}
		}
	}
	slices.Sort(phrases)
	return slices.Compact(phrases)
}
