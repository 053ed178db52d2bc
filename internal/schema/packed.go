package schema

import (
	"encoding/binary"
	"slices"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// A Packed is a bound value as one string. It takes less memory than the value's JSON, and is
// opened without being parsed or bound again. Values of one type that are written alike are packed
// alike. The form may change at any time, so it must never leave the process.
//
// It starts with the number of nodes. Each node then has its kind, its field, its key if it is a
// member that no field names, and its text or the number of its children, which follow it.
type Packed string

// AppendPacked appends the [Packed] of a value that exists.
func (v Value) AppendPacked(out []byte) []byte {
	out = binary.AppendUvarint(out, uint64(countNodes(v.node)))
	return appendNode(out, v.node, false)
}

func countNodes(n *doc.Node) int {
	count := 1
	for i := range n.Kids {
		count += countNodes(&n.Kids[i])
	}
	return count
}

func appendNode(out []byte, n *doc.Node, isMember bool) []byte {
	out = append(out, byte(n.Kind))
	if isMember {
		out = append(out, n.Field)
	}
	if isMember && n.Field == 0 {
		out = appendText(out, n.Key)
	}
	if n.Kind > doc.List {
		return appendText(out, n.Text)
	}
	out = binary.AppendUvarint(out, uint64(len(n.Kids)))
	for i := range n.Kids {
		out = appendNode(out, &n.Kids[i], n.Kind == doc.Object)
	}
	return out
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

// An Unpacker opens packed values. Each tree is overwritten by the next, which spares the garbage
// collector when millions are read, but its strings stay valid. The zero Unpacker is ready for use.
type Unpacker struct {
	nodes []doc.Node // These are the nodes that the tree has so far.
	rest  Packed     // This is what has not been read yet.
}

// Open returns the value that was packed, which must be of this type.
func (u *Unpacker) Open(t *Type, packed Packed) Value {
	u.rest = packed
	u.nodes = slices.Grow(u.nodes[:0], u.number())
	root := &u.take(1)[0]
	*root = doc.Node{Kind: doc.Kind(u.byte())}
	u.fill(t, root)
	return Value{typ: t, node: root}
}

// fill reads the text or the children of a node whose kind has been read.
func (u *Unpacker) fill(t *Type, n *doc.Node) {
	if n.Kind > doc.List {
		n.Text = u.text()
		return
	}
	n.Kids = u.take(u.number())
	for i := range n.Kids {
		kid := &n.Kids[i]
		*kid = doc.Node{Kind: doc.Kind(u.byte())}
		if n.Kind == doc.Object {
			kid.Field = u.byte()
			kid.Key = u.key(t, kid.Field)
		}
		kidType := t.of(kid)
		if kidType == nil {
			kidType = Any
		}
		u.fill(kidType, kid)
	}
}

func (u *Unpacker) key(t *Type, field uint8) string {
	if field == 0 {
		return u.text()
	}
	return t.fields[field-1].name
}

func (u *Unpacker) take(count int) []doc.Node {
	start := len(u.nodes)
	u.nodes = u.nodes[:start+count]
	return slices.Clip(u.nodes[start:])
}

func (u *Unpacker) byte() byte {
	first := u.rest[0]
	u.rest = u.rest[1:]
	return first
}

// number reads what binary.AppendUvarint wrote. Its own reader would need a copy of the string.
func (u *Unpacker) number() int {
	const bitsPerByte, more = 7, 0x80
	number := 0
	for shift := 0; ; shift += bitsPerByte {
		part := u.byte()
		number |= int(part&^more) << shift
		if part&more == 0 {
			return number
		}
	}
}

func (u *Unpacker) text() string {
	length := u.number()
	text := u.rest[:length]
	u.rest = u.rest[length:]
	return string(text)
}
