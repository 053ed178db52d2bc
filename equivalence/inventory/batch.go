package inventory

import (
	"sync"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A batch is the assets of one piece, up to its first error.
type batch struct {
	file   string
	assets []asset
	err    error

	// kept gathers the names and policies, which are all that an export keeps of most
	// assets. They become one string, since millions of small ones would cost a tenth
	// more memory, and would keep the garbage collector busy.
	kept      []byte
	spans     []span
	ancestors []string // The lists of all the assets share this one.
}

// A span says where an asset's name and policy end in the text that is kept.
type span struct{ nameEnd, policyEnd int }

// spareBatches holds batches whose slices can be filled again.
var spareBatches = sync.Pool{New: func() any { return new(batch) }}

func parsePiece(p piece) *batch {
	b, _ := spareBatches.Get().(*batch) // The pool holds nothing else.
	b.file, b.err = p.file, p.err
	if b.err == nil {
		b.err = p.Each(b.addDocument)
	}
	kept, start := string(b.kept), 0
	for i, s := range b.spans {
		b.assets[i].name = kept[start:s.nameEnd]
		b.assets[i].policy = schema.Packed(kept[s.nameEnd:s.policyEnd])
		start = s.policyEnd
	}
	return b
}

func (b *batch) release() {
	clear(b.assets)
	clear(b.ancestors)
	*b = batch{assets: b.assets[:0], kept: b.kept[:0], spans: b.spans[:0], ancestors: b.ancestors[:0]}
	spareBatches.Put(b)
}

// addDocument adds the asset that a document is, or those of an answer of assets.list.
func (b *batch) addDocument(d doc.Document) error {
	listed, isAnswer, err := listedAssets(&d.Root)
	if err != nil {
		return err
	}
	if !isAnswer {
		return b.addAsset(&d.Root, d.IsYAML)
	}
	for i := range listed {
		if err := b.addAsset(&listed[i], d.IsYAML); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) addAsset(root *doc.Node, isYAML bool) error {
	line, err := splitLine(root, isYAML)
	if err != nil {
		return err
	}
	a, err := line.asset()
	if err != nil {
		return err
	}
	first := len(b.ancestors)
	for _, ancestor := range line.fields[ancestorsField].Items() {
		b.ancestors = append(b.ancestors, ancestor.Text)
	}
	a.ancestors = b.ancestors[first:]

	b.kept = append(b.kept, a.name...)
	nameEnd := len(b.kept)
	b.kept, err = line.appendPolicy(b.kept, &a)
	if err != nil {
		return err
	}
	b.assets = append(b.assets, a)
	b.spans = append(b.spans, span{nameEnd, len(b.kept)})
	return nil
}
