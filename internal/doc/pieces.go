package doc

import (
	"bufio"
	"io"
	"iter"
	"strings"

	"github.com/gcpcanon/gcpcanon"
)

// pieceSize is about how much text a piece holds. It is large enough that handing
// a piece to another goroutine costs nothing, and small enough to stay in a cache.
const pieceSize = 128 << 10

// A Piece is a run of whole documents from a stream. Pieces can be read side by
// side, in any order.
type Piece struct {
	text        string
	linesBefore int
	isYAML      bool
	// read holds the documents of a stream that cannot be cut without parsing it.
	read []Document
}

// Pieces cuts a stream into pieces. Reading each in turn gives what [Stream] gives.
func Pieces(input io.Reader) iter.Seq2[Piece, error] {
	return func(yield func(Piece, error) bool) {
		src := newSource(bufio.NewReaderSize(input, pieceSize))
		src.limit = gcpcanon.MaxDocumentSize
		isJSON := looksLikeJSON(src)
		switch {
		case isJSON && strings.HasPrefix(src.past(0, whitespace), "{"):
			cutText(src, false, yield)
		case isJSON || strings.HasPrefix(src.window, gcloudError):
			cutDocuments(src, yield)
		default:
			cutText(src, true, yield)
		}
	}
}

func cutText(src *source, isYAML bool, yield func(Piece, error) bool) {
	for linesBefore := 0; ; {
		text, err := nextPiece(src, isYAML)
		if err != nil {
			yield(Piece{}, onLine(linesBefore+1, err))
			return
		}
		if text == "" || !yield(Piece{text: text, linesBefore: linesBefore, isYAML: isYAML}, nil) {
			return
		}
		linesBefore += strings.Count(text, "\n")
	}
}

// nextPiece takes the text up to the start of some later document, or "" at the end.
func nextPiece(src *source, isYAML bool) (string, error) {
	lastStart := lastObjectStart
	if isYAML {
		lastStart = lastDocumentStart
	}
	for src.fillBy(max(pieceSize, len(src.from(src.released)))) {
		text := src.from(src.released)
		if end := lastStart(text); end > 0 {
			src.released += int64(end)
			src.limit = src.released + gcpcanon.MaxDocumentSize
			return text[:end], nil
		}
	}
	text := src.from(src.released)
	src.released = src.end()
	return text, src.failure()
}

// lastObjectStart returns the offset of a late document of JSON text, or -1. It
// looks for the last line that opens an object straight after another has closed.
// In valid JSON that can only be between two documents: a list would have a comma
// there, and a string holds no line break.
func lastObjectStart(text string) int {
	for rest := text; ; {
		at := strings.LastIndex(rest, "\n{")
		if at < 0 {
			return lastOuterBrace(text)
		}
		rest = strings.TrimRight(rest[:at], whitespace)
		if strings.HasSuffix(rest, "}") {
			return at + 1
		}
	}
}

// lastOuterBrace returns the offset of the last object that opens straight after a
// whole document, or -1. It must read every byte to tell a brace from one in a
// string, so it serves only for documents that do not start a line.
func lastOuterBrace(text string) int {
	last, depth := -1, 0
	inString, isBetween := false, false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString || c <= ' ':
			continue
		case c == '{' && isBetween:
			last, depth = i, 1
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
		isBetween = c == '}' && depth == 0
	}
	return last
}

// lastDocumentStart returns the offset of the last YAML document that starts after
// the first line, or 0.
func lastDocumentStart(text string) (start int) {
	for {
		next := nextDocumentStart(text[start:])
		if next < 0 {
			return start
		}
		start += next
	}
}

func cutDocuments(src *source, yield func(Piece, error) bool) {
	var piece Piece
	var start int64
	for d, err := range documents(src, asStream) {
		if err != nil {
			if yield(piece, nil) {
				yield(Piece{}, err)
			}
			return
		}
		piece.read = append(piece.read, d)
		if src.released-start < pieceSize {
			continue
		}
		if !yield(piece, nil) {
			return
		}
		piece, start = Piece{}, src.released
	}
	yield(piece, nil)
}

// Each passes the piece's documents to use, and stops at the first error. To spare
// the garbage collector, each tree is overwritten by the next, and its strings are
// slices of the whole piece. Copy whatever is to be kept.
func (p Piece) Each(use func(Document) error) error {
	for _, d := range p.read {
		if err := use(d); err != nil {
			return err
		}
	}
	var useErr error
	emit := func(d Document) bool {
		useErr = use(d)
		return useErr == nil
	}
	read := readJSON
	if p.isYAML {
		read = readYAML
	}
	src := &source{window: p.text, err: io.EOF, linesBefore: p.linesBefore, transient: true}
	if err := read(src, asStream, emit); err != nil {
		return err
	}
	return useErr
}
