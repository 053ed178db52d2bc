package effect

import (
	"cmp"
	"crypto/sha256"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// OrgPolicyContent is the asset type to give Reduce for one entry of an export's
// org_policy list. Pair the entries of two exports by resource and constraint.
const OrgPolicyContent = "ORG_POLICY"

// An Asset is the part of an asset's data that is not known to be harmless. It shares no
// memory with the tree that it was made from. The zero Asset is one that does not exist.
type Asset struct {
	// kind is nil for a type that the table lacks.
	kind *kind
	// owner is the nearest ancestor, and home the project in the asset's own name.
	owner, home string
	// kept is JSON. For a type that the table lacks it is only a digest.
	kept string
}

// Reduce keeps what must be compared of the resource.data of an asset. The owner is the
// first of the asset's ancestors, such as projects/111.
func Reduce(assetType, owner string, data *doc.Node) Asset {
	d := dialect{isAsset: true}
	k := assetKinds().find(assetType)
	if assetType == commonFields || assetType == serverFields {
		k = nil
	}
	kept := []byte("null")
	switch {
	case data == nil:
	case data.Kind != doc.Object:
		kept = data.JSON()
	case k == nil:
		// The common fields are not known to be harmless here.
		noise, rest := assetKinds().find(serverFields), data.Without()
		rest.DeleteFunc(func(field *doc.Node) bool { return noise.child(field.Key) != nil })
		kept = d.prune(nil, &rest).JSON()
	default:
		pruned := d.pruneMembers(&k.row, data)
		kept = pruned.JSON()
	}
	if k == nil {
		digest := sha256.Sum256(kept)
		return Asset{kept: string(digest[:])}
	}
	home := projectIn(cmp.Or(data.Str("selfLink"), data.Str("name")))
	return Asset{kind: k, owner: strings.Clone(owner), home: strings.Clone(home), kept: string(kept)}
}

// Data returns what was kept, in the API's field names. It returns nil for the zero Asset
// and for a type that the table lacks.
func (a Asset) Data() *doc.Node {
	if a.kind == nil {
		return nil
	}
	file, err := doc.Read([]byte(a.kept))
	if err != nil {
		return &doc.Node{Kind: doc.Null}
	}
	return &file.Roots[0]
}

// IsUnchanged reports whether [CompareAssets] would plainly find nothing. It parses nothing.
func IsUnchanged(before, after Asset) bool {
	isRead := after.kind == nil || strings.HasPrefix(after.kept, "{")
	return before.kind == after.kind && before.kept == after.kept && isRead
}

// CompareAssets returns what it can do to access that an asset went from one state to
// another. It is harmless if every effect Closes. Data that is no object is a doubt even
// if it stays the same, unless its type is one that the table lacks.
func CompareAssets(before, after Asset) []Effect {
	latest := after
	if after == (Asset{}) {
		latest = before
	}
	switch {
	case IsUnchanged(before, after):
		return nil
	case latest.kind == nil || before != Asset{} && before.kind != latest.kind:
		return []Effect{newEffect(Unknown, UnlistedType, unlistedConcern)}
	}
	comparing := comparison{dialect: dialect{isAsset: true}, owner: latest.owner, home: latest.home}
	return comparing.resource(latest.kind, before.Data(), after.Data(), false)
}
