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
	// A kind that bears on access is packed. Any other has its JSON as text.
	packed schema.Packed
	text   string
}

// json returns text that is known to parse.
func (d document) json() []byte {
	if d.packed == "" {
		return []byte(d.text)
	}
	return d.stored(nil).JSON()
}

func (d document) stored(origin *gcpcanon.Origin) estate.Document {
	return estate.Packed(origin, d.kind.Kind, d.packed)
}

// diff returns what differs from another document of the same kind.
func (d document) diff(new document, opts []gcpcanon.Option) gcpcanon.Diff {
	if d.packed == new.packed && d.text == new.text {
		return nil
	}
	return d.kind.diff(d.json(), new.json(), opts)
}

// A documentKind says how an export keeps and compares one kind of document.
type documentKind struct {
	*detect.Kind
	// isResource says that the asset is a resource, with a place in the hierarchy and
	// perhaps a policy. The others are policies and roles in their own right.
	isResource bool

	// store returns a document that has only its content.
	store     func(doc.File) (document, error)
	canonical func(text []byte, opts []gcpcanon.Option) []byte
	diff      func(old, new []byte, opts []gcpcanon.Option) gcpcanon.Diff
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
	parse := func(text []byte) M {
		parsed, _ := b.Parse(text) // Only what parses is stored.
		return parsed
	}
	return &documentKind{
		Kind:       b.Kind,
		isResource: isResource,
		store:      func(file doc.File) (document, error) { return store(b, file) },
		canonical:  func(text []byte, opts []gcpcanon.Option) []byte { return parse(text).Canonical(opts...) },
		diff: func(old, new []byte, opts []gcpcanon.Option) gcpcanon.Diff {
			return parse(old).Diff(parse(new), opts...)
		},
	}
}

func store[M model[M]](b binder.Binder[M], file doc.File) (document, error) {
	line := file.Roots[0].Line
	bound, err := b.Bind(file)
	if err != nil {
		return document{}, err
	}
	if b.Value == nil {
		text := bound.String()
		_, err = b.Parse([]byte(text))
		return document{text: text}, onLine(line, err)
	}
	value := b.Value(bound)
	packed := value.AppendPacked(nil)
	err = refuseUnreadable(b, value, len(packed))
	return document{packed: schema.Packed(packed)}, onLine(line, err)
}

// refuseUnreadable returns the error that a diff would meet in reading a value back from its JSON.
// It tries that only for a value that could pass for another kind, or that is near the limit.
func refuseUnreadable[M any](b binder.Binder[M], value schema.Value, packedSize int) error {
	const largestGrowth = 16
	readsBack := value.IsUnmistakable() || binder.Model(b.Kind).ReadsBack(value)
	if readsBack && largestGrowth*packedSize <= gcpcanon.MaxDocumentSize {
		return nil
	}
	_, err := b.Parse(binder.Model(b.Kind).JSON(value))
	return err
}

func policyDocument(policy schema.Packed) document { return document{kind: policyKind, packed: policy} }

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
