package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// Mask returns the narrowest update mask that turns one canonical object into
// another. It goes into objects, except those whose path is listed in whole.
// Lists and maps are always written whole. An unknown field is never cleared:
// it may be output only, or someone else's.
func (t *Type) Mask(old, new *doc.Node, whole ...string) ([]string, error) {
	var mask []string
	var err error
	var walk func(t *Type, prefix string, old, new *doc.Node)
	walk = func(t *Type, prefix string, old, new *doc.Node) {
		EachKey(old, new, func(kid, oldKid, newKid *doc.Node) {
			kidType, path := t.of(kid), prefix+kid.Key
			switch {
			case doc.Same(oldKid, newKid) || kidType == nil && newKid == nil:
			case !doc.IsName(kid.Key):
				err = Unmaskable(kid.Key)
			case kidType == nil || kidType.kind != objectKind || slices.Contains(whole, path),
				kidType.present && (oldKid == nil || newKid == nil):
				mask = append(mask, path)
			default:
				walk(kidType, path+".", oldKid, newKid)
			}
		})
	}
	walk(t, "", old, new)
	return mask, err
}

// Unmaskable is the error for a key that is no plain name: a comma or dot in it
// would make a mask name other fields.
func Unmaskable(key string) error {
	return fmt.Errorf("%w: the field %s cannot be named in an update mask", gcpcanon.ErrInvalid, doc.Quote(key))
}

// Sparse returns only the masked fields of a bound object. A masked list or
// flag that the object lacks is spelled out, so no encoder can drop it.
func (t *Type) Sparse(root *doc.Node, mask []string) doc.Node {
	var body doc.Node
	for _, path := range mask {
		names := strings.Split(path, ".")
		parent, name := names[:len(names)-1], names[len(names)-1]
		switch value, typ := root.Get(names...), t.At(names...); {
		case value != nil:
			body.Ensure(parent...).Set(name, *value)
		case typ != nil && typ.kind == listKind:
			body.Ensure(parent...).Set(name, doc.ListOf())
		case typ != nil && typ.kind == boolKind:
			body.Ensure(parent...).Set(name, doc.Node{Kind: doc.Bool, Text: "false"})
		}
	}
	return body
}
