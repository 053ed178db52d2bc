package detect

import (
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/spelling"
)

// A Document is an object that was found in a file, out of its envelope.
type Document struct {
	Root   *doc.Node
	Source doc.Source
	InList bool // the file holds it as a list entry
	index  int
}

// Locate extends the path of a parse error to where the document stands.
func (d Document) Locate(err error) error {
	if d.InList {
		return doc.WithinEntry(d.index, err)
	}
	return err
}

// One returns the only document in data.
func (k *Kind) One(data []byte) (Document, error) {
	roots, src, err := doc.Read(data)
	if err != nil {
		return Document{}, err
	}
	documents, err := k.open(nil, Document{Root: &roots[0], Source: src})
	switch {
	case err != nil:
		return Document{}, err
	case len(roots) > 1:
		return Document{}, errSecond(src, &roots[1])
	case len(documents) != 1:
		return Document{}, src.Errorf(&roots[0], gcpcanon.ErrWrongType, "want %s, got a list of %d", k.Noun, len(documents))
	}
	return documents[0], nil
}

// All returns the documents in data, which may hold one or a list. Perimeters
// may also come as gcloud lists them, in YAML documents, or as Cloud Asset
// Inventory exports them, one asset a line.
func (k *Kind) All(data []byte) ([]Document, error) {
	roots, src, err := doc.Read(data)
	if err != nil {
		return nil, err
	}
	var documents []Document
	for i := range roots {
		if i > 0 && (k != Perimeter || !src.IsYAML && Find(&roots[i], "assetType") == nil) {
			return nil, errSecond(src, &roots[i])
		}
		if documents, err = k.open(documents, Document{Root: &roots[i], Source: src}); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

// Takes reports whether the object would be read as this kind, just as it is.
func (k *Kind) Takes(root *doc.Node) bool {
	documents, err := k.open(nil, Document{Root: root})
	return err == nil && len(documents) == 1 && documents[0].Root == root
}

func errSecond(src doc.Source, second *doc.Node) error {
	return src.Errorf(second, gcpcanon.ErrTrailingData, "a second document starts here; keep one in a file")
}

// open appends the documents that d holds.
func (k *Kind) open(documents []Document, d Document) ([]Document, error) {
	n := d.Root
	refuse := func(cause error, format string, args ...any) ([]Document, error) {
		return nil, d.Locate(d.Source.Errorf(n, cause, format, args...))
	}
	switch {
	case n.Kind == doc.List && !d.InList:
		for i := range n.Kids {
			var err error
			if documents, err = k.open(documents, Document{&n.Kids[i], d.Source, true, i}); err != nil {
				return nil, err
			}
		}
		return documents, nil
	case n.Kind == doc.Null:
		return refuse(gcpcanon.ErrNullEntry, "want %s; remove the entry", k.Noun)
	case n.Kind != doc.Object:
		return refuse(gcpcanon.ErrWrongType, "want %s, got %s", k.Noun, describe(n))
	case k.marks(n):
		return append(documents, d), nil
	}
	if inner, err := k.envelope(d); err != nil {
		return nil, err
	} else if inner != nil {
		d.Root = inner
		return k.open(documents, d)
	}
	if err := apiError(d); err != nil {
		return nil, err
	}
	if other := sniff(n); other != nil {
		return refuse(gcpcanon.ErrWrongKind, "want %s, got %s", k.Noun, other.Noun)
	}
	// A policy has no name of its own, and no kind here is a Kubernetes object
	// that Cloud Run's marks would miss.
	if Find(n, "apiVersion") != nil || Find(n, "assetType") != nil || k == IAM && Find(n, "name") != nil {
		return refuse(gcpcanon.ErrWrongKind, "want %s, got another resource", k.Noun)
	}
	return append(documents, d), nil
}

// envelope returns the value inside d where this kind is wrapped, or nil.
func (k *Kind) envelope(d Document) (*doc.Node, error) {
	var inner *doc.Node
	for _, path := range k.envelopes {
		found := Find(d.Root, path)
		if found == nil {
			continue
		}
		outerKey, _, _ := strings.Cut(path, ".")
		rest := d.Root.Without(Find(d.Root, outerKey).Key)
		if inner != nil && path != assetData || Find(&rest, outerKey) != nil {
			return nil, d.Locate(doc.Within(found.Key,
				d.Source.Errorf(found, gcpcanon.ErrDuplicateKey, "%s is given twice; keep one", k.Noun)))
		}
		if err := refuseSiblings(d, path, &rest); err != nil {
			return nil, err
		}
		if inner == nil {
			inner = found
		}
	}
	return inner, nil
}

// siblings lists what may stand beside a document in an envelope, where anything
// else would change what the document means. An asset's fields cannot.
var siblings = map[string][]string{
	"policy":            {"updateMask", "resource", "etag"},
	"servicePerimeters": {"etag", "parent"},
}

func refuseSiblings(d Document, envelope string, rest *doc.Node) error {
	allowed, strict := siblings[envelope]
	for _, kid := range doc.Pointers(rest.Kids) {
		isAllowed := slices.ContainsFunc(allowed, func(name string) bool { return spelling.Alike(kid.Key, name) })
		if !strict || isAllowed || kid.Kind == doc.Null || kid.Kind == doc.String && kid.Text == "" {
			continue
		}
		detail := "it stands outside " + envelope + " and would be ignored; move or remove it"
		if spelling.Alike(kid.Key, "nextPageToken") {
			detail = "this is one page of a longer list; join the pages"
		}
		return d.Locate(doc.Within(kid.Key, d.Source.Errorf(kid, gcpcanon.ErrTrailingData, "%s", detail)))
	}
	return nil
}

func describe(n *doc.Node) string {
	if n.Kind == doc.String {
		return "the text " + doc.Quote(n.Text)
	}
	return n.Kind.String()
}

// apiError recognises the body of a failed call.
func apiError(d Document) error {
	failure := Find(d.Root, "error")
	if failure == nil {
		return nil
	}
	message := failure.Text
	if failure.Kind == doc.Object {
		message = strings.TrimSpace(failure.Str("code") + " " + failure.Str("status") + " " + failure.Str("message"))
	}
	return d.Source.APIError(failure, message)
}

// sniff returns the kind that n is marked as, or that it wraps, or nil.
func sniff(n *doc.Node) *Kind {
	if n.Kind == doc.List {
		for i := range n.Kids {
			if kind := sniff(&n.Kids[i]); kind != nil {
				return kind
			}
		}
		return nil
	}
	if i := slices.IndexFunc(kinds, func(k *Kind) bool { return k.marks(n) }); i >= 0 {
		return kinds[i]
	}
	for _, kind := range kinds {
		for _, path := range kind.envelopes {
			if inner := Find(n, path); inner != nil && (path != assetData || kind.marks(inner)) {
				return kind
			}
		}
	}
	return nil
}

// Guess returns the kind of the first document in data.
func Guess(data []byte) (*Kind, error) {
	roots, src, err := doc.Read(data)
	if err != nil {
		return nil, err
	}
	root := unwrap(&roots[0])
	if kind := sniff(root); kind != nil {
		return kind, nil
	}
	if err := apiError(Document{Root: root, Source: src}); err != nil {
		return nil, err
	}
	if root.Kind == doc.Object {
		// What is left of a policy that grants nothing.
		if rest := root.Without("etag", "version", "kind", "resourceId", "bindings", "auditConfigs", "audit_configs"); len(rest.Kids) == 0 {
			return IAM, nil
		}
		if Find(root, "name") != nil && Find(root, "title") != nil {
			return Perimeter, nil
		}
	}
	return nil, src.Errorf(root, gcpcanon.ErrWrongKind, "nothing in %s marks it as a policy, perimeter, rule, workload or function", describe(root))
}
