package doc

import (
	"errors"
	"fmt"
	"io"

	"github.com/gcpcanon/gcpcanon"
)

// A Walker stands on one value of a JSON text that is too large to hold as a tree. Its
// user reads that value or steps into it, at most once. A value that is left alone is
// checked for syntax and skipped, at no cost in memory.
//
// The text may hold secrets, so no error quotes a value or the keys inside a tree.
type Walker struct {
	reader *jsonReader
	depth  int
	isRead bool
	// keys has those of the objects that are being walked, the outermost first.
	keys []Node
	// lent is the room for the trees that are borrowed.
	lent []Node
}

// Walk calls visit on the one JSON value of the input. The input may have maxSize
// bytes, and the trees that are read from it maxValues values in all.
func Walk(input io.Reader, maxSize int64, maxValues int, visit func(*Walker) error) error {
	return walk(newJSONReader(newSource(input), maxValues), maxSize, visit)
}

func walk(reader *jsonReader, maxSize int64, visit func(*Walker) error) error {
	maxValues := reader.allowance
	reader.src.limit = maxSize
	w := &Walker{reader: reader, depth: 1}
	err := w.whole(visit)
	if errors.Is(err, gcpcanon.ErrTooLarge) || reader.src.end() > maxSize {
		return errOverWalkLimits(maxSize, maxValues)
	}
	return err
}

func errOverWalkLimits(maxSize int64, maxValues int) error {
	return &gcpcanon.ParseError{Cause: gcpcanon.ErrTooLarge,
		Detail: fmt.Sprintf("the limit is %d MiB, and %d values in the parts that are read", maxSize>>20, maxValues)}
}

// IsMeasuring reports whether the walk is that of [Measure], in which every object and
// list that [Walker.Value] returns is empty.
func (w *Walker) IsMeasuring() bool { return w.reader.discards }

func (w *Walker) whole(visit func(*Walker) error) error {
	src := w.reader.src
	if src.past(0, whitespace) == "" {
		if err := src.failure(); err != nil {
			return err
		}
		return errEmpty()
	}
	if err := w.reader.next(); err != nil {
		return err
	}
	if err := w.offer(func() error { return visit(w) }); err != nil {
		return err
	}
	if rest := src.past(src.released, whitespace); rest != "" {
		after := Node{Line: int32(w.reader.lineAt(src.end() - int64(len(rest))))}
		return Errorf(&after, gcpcanon.ErrTrailingData, "keep only the first JSON value")
	}
	return src.failure()
}

// offer lets visit use the value that starts with the token just read, and skips the
// value if visit does not.
func (w *Walker) offer(visit func() error) error {
	w.isRead = false
	if err := visit(); err != nil || w.isRead {
		return err
	}
	w.isRead = true
	for open := 0; ; {
		switch w.reader.token[0] {
		case '{', '[':
			open++
		case '}', ']':
			open--
		}
		if open == 0 {
			return nil
		}
		if err := w.reader.next(); err != nil {
			return err
		}
	}
}

// Value reads the value as a tree.
func (w *Walker) Value() (Node, error) {
	w.isRead = true
	w.reader.open = append(w.reader.open[:0], Node{})
	err := w.reader.value(w.depth)
	if parseErr, ok := errors.AsType[*gcpcanon.ParseError](err); ok {
		parseErr.Path = ""
	}
	return w.reader.open[0], err
}

// Borrow is [Walker.Value] for a tree that the next call overwrites. Its strings stay valid.
func (w *Walker) Borrow() (Node, error) {
	block, stored := w.reader.block, w.reader.stored
	w.reader.block = w.lent
	value, err := w.Value()
	if used := w.reader.stored - stored; used > len(w.lent) {
		w.lent = make([]Node, 2*used)
	}
	w.reader.block, w.reader.stored = block, stored
	return value, err
}

// Members calls visit with the walker on each member of an object. Null has none.
func (w *Walker) Members(visit func(key string) error) error {
	first := len(w.keys)
	defer func() { w.keys = w.keys[:first] }()
	err := w.children(Object, func() error {
		key := w.reader.text()
		w.keys = append(w.keys, Node{Key: key, Line: w.reader.line})
		err := w.reader.next()
		if err == nil {
			err = w.offer(func() error { return visit(key) })
		}
		if err != nil {
			return Within(key, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return checkKeys(w.keys[first:])
}

// Entries calls visit with the walker on each entry of a list. Null has none.
func (w *Walker) Entries(visit func() error) error {
	i := 0
	return w.children(List, func() error {
		if err := w.offer(visit); err != nil {
			return WithinEntry(i, err)
		}
		i++
		return nil
	})
}

// children calls read when the first token of each member or entry has been read.
func (w *Walker) children(kind Kind, read func() error) error {
	w.isRead = true
	opening, closing := "{", "}"
	if kind == List {
		opening, closing = "[", "]"
	}
	switch here := (&Node{Line: w.reader.line}); {
	case w.reader.token == "null":
		return nil
	case w.reader.token != opening:
		return Errorf(here, gcpcanon.ErrWrongType, "want %s", kind)
	case w.depth > gcpcanon.MaxDocumentDepth:
		return errTooDeep(here)
	}
	w.depth++
	defer func() { w.depth-- }()
	for {
		if err := w.reader.next(); err != nil {
			return err
		}
		if w.reader.token == closing {
			return nil
		}
		if err := read(); err != nil {
			return err
		}
	}
}
