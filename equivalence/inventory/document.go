package inventory

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// A document is the content of an asset, of a kind that this library models.
type document struct {
	kind *documentKind
	name string
	text string // This is JSON that is known to parse.
}

// A documentKind says how an export keeps and compares one kind of document.
type documentKind struct {
	*detect.Kind
	// isResource says that the asset is a resource, with a place in the hierarchy and
	// perhaps a policy. The others are policies and roles in their own right.
	isResource bool

	store     func(doc.File) (string, error)
	canonical func(text string, opts []gcpcanon.Option) []byte
	diff      func(old, new string, opts []gcpcanon.Option) gcpcanon.Diff
}

var (
	policyKind    = kindOf[iampolicy.Policy](false)
	denyKind      = kindOf[deny.Policy](false)
	roleKind      = kindOf[role.Role](false)
	levelKind     = kindOf[level.Level](false)
	perimeterKind = kindOf[perimeter.Perimeter](false)
	datasetKind   = kindOf[dataset.AccessList](true)

	// assetKinds are those that RESOURCE content can hold.
	assetKinds = []*documentKind{
		denyKind, roleKind, levelKind, perimeterKind, datasetKind,
		kindOf[cloudrun.Workload](true), kindOf[function.Function](true),
	}
)

type model[M any] interface {
	String() string
	Canonical(opts ...gcpcanon.Option) []byte
	Diff(new M, opts ...gcpcanon.Option) gcpcanon.Diff
}

func kindOf[M model[M]](isResource bool) *documentKind {
	b := binder.For[M]()
	parse := func(text string) M {
		parsed, _ := b.Parse([]byte(text)) // Only text that parses is stored.
		return parsed
	}
	return &documentKind{
		Kind:       b.Kind,
		isResource: isResource,
		store: func(file doc.File) (string, error) {
			line := file.Roots[0].Line
			bound, err := b.Bind(file)
			if err != nil {
				return "", err
			}
			text := bound.String()
			_, err = b.Parse([]byte(text))
			return text, onLine(line, err)
		},
		canonical: func(text string, opts []gcpcanon.Option) []byte { return parse(text).Canonical(opts...) },
		diff: func(old, new string, opts []gcpcanon.Option) gcpcanon.Diff {
			return parse(old).Diff(parse(new), opts...)
		},
	}
}

func policyDocument(policy schema.Packed) document {
	return document{kind: policyKind, text: string(estate.PolicyJSON(policy))}
}

func kindOfAssetType(assetType string) *documentKind {
	i := slices.IndexFunc(assetKinds, func(kind *documentKind) bool { return slices.Contains(kind.AssetTypes, assetType) })
	if i < 0 {
		return nil
	}
	return assetKinds[i]
}

// attachmentPoint returns a name such as folders/1 from the name of a deny policy.
func attachmentPoint(policy string) (name string, ok bool) {
	point, _, _ := strings.Cut(strings.TrimPrefix(policy, "policies/"), "/denypolicies/")
	unescaped, err := url.PathUnescape(point)
	name, ok = naming.ContainerIn("//" + unescaped)
	return name, ok && err == nil
}

// nameOf returns the name by which others refer to a document. Every line of an access
// policy bears the organization's name, so there only the document's own will do.
func (k *documentKind) nameOf(assetName string, data *doc.Node) string {
	own := detect.Find(data, "name").Str()
	switch {
	case k.isResource:
		return assetName
	case k == levelKind || k == perimeterKind || strings.Contains(own, "/"):
		return own
	default:
		return cmp.Or(strings.TrimPrefix(assetName, "//iam.googleapis.com/"), own)
	}
}
