package doc

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// A yamlReader copies the library's tree into ours, with aliases expanded.
type yamlReader struct {
	text        string
	linesBefore int // how many lines of the stream come before the text
	anchors     map[*yaml.Node]extent
	depthLimit  depthLimit
}

// An extent is the size of a YAML value once its aliases expand.
type extent struct{ bytes, values int }

// readYAML passes each document to emit, until that returns false.
func readYAML(src *source, how framing, emit func(Document) bool) error {
	linesBefore := src.linesBefore
	for {
		text, err := nextYAML(src, how)
		if err != nil || text == "" {
			return err
		}
		r := yamlReader{text: text, linesBefore: linesBefore, anchors: map[*yaml.Node]extent{}}
		roots, err := r.roots()
		if err != nil {
			return err
		}
		for _, root := range roots {
			if !emitYAML(root, how, emit) {
				return nil
			}
		}
		linesBefore += strings.Count(text, "\n")
	}
}

func emitYAML(root Node, how framing, emit func(Document) bool) (more bool) {
	if how == asFile || root.Kind != List {
		return emit(Document{Root: root, IsYAML: true})
	}
	for i, entry := range root.Kids {
		if !emit(Document{Root: entry, IsYAML: true, InList: true, Index: i}) {
			return false
		}
	}
	return true
}

// nextYAML takes a whole file from the source, or a stream up to the start of its
// next document. It returns "" at the end.
func nextYAML(src *source, how framing) (string, error) {
	if how == asFile {
		src.fillBy(src.size)
	}
	for {
		text := src.from(src.released)
		end := -1
		if how == asStream {
			end = nextDocumentStart(text)
		}
		if end < 0 && src.fill() {
			continue
		}
		if end < 0 {
			src.released = src.end()
			return text, src.failure()
		}
		src.released += int64(end)
		src.limit = src.released + gcpcanon.MaxDocumentSize
		return text[:end], nil
	}
}

// nextDocumentStart returns the offset of the first "---" line after the first
// line, or -1. YAML allows no such line inside a value. If the line has directives
// before it, such as "%YAML 1.1", its document starts with those.
func nextDocumentStart(text string) int {
	const marker = "\n---"
	for from := 0; ; {
		at := strings.Index(text[from:], marker)
		if at < 0 {
			return -1
		}
		from += at + len(marker)
		if from == len(text) || strings.IndexByte(whitespace, text[from]) < 0 {
			continue
		}
		if start := startOfDirectives(text[:from-len("---")]); start > 0 {
			return start
		}
	}
}

// startOfDirectives returns the offset of the directives at the end of some whole
// lines, or their length if they end in none. It returns 0 unless a "..." line comes
// before the directives, because they could then be the last lines of a quoted text.
func startOfDirectives(lines string) int {
	start, hasDirective := len(lines), false
	for rest := lines; rest != ""; {
		at := strings.LastIndexByte(rest[:len(rest)-1], '\n') + 1
		line := strings.TrimLeft(rest[at:], whitespace)
		switch {
		case rest[at] == '%':
			start, hasDirective = at, true
		case line == "" || line[0] == '#':
		case !hasDirective || strings.TrimRight(rest[at:], whitespace) == "...":
			return start
		default:
			return 0
		}
		rest = rest[:at]
	}
	if hasDirective {
		return 0
	}
	return start
}

// estimateValues counts the marks that start a value. The library builds its
// whole tree, at several hundred bytes a value, before it can be measured, so a
// text far over the limit must be refused from this count.
func estimateValues(text string) (count int) {
	var inFlow, inMapping int
	for i := range len(text) {
		isMark := i+1 == len(text) || text[i+1] <= ' '
		switch c := text[i]; {
		case c == ',' || c == '[' || c == '{':
			inFlow++
		case isMark && (c == ':' || c == '?'):
			inMapping++
		case isMark && c == '-':
			count++
		case c == '\n':
			// An entry of a flow mapping has both a comma and a colon.
			count += max(inFlow, inMapping)
			inFlow, inMapping = 0, 0
		}
	}
	return count + max(inFlow, inMapping)
}

// roots returns the documents of the text that are not null.
func (r *yamlReader) roots() ([]Node, error) {
	if estimateValues(r.text) > gcpcanon.MaxDocumentValues {
		return nil, errTooLarge()
	}
	if err := r.refuseGcloudMessage(); err != nil {
		return nil, err
	}
	loader, err := yaml.NewLoader(strings.NewReader(r.text), yaml.WithPlugin(&r.depthLimit))
	if err != nil {
		return nil, r.loadError(err)
	}
	var roots []Node
	var total extent
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, r.loadError(err)
		}
		// The document is measured before it is built, so that a small file whose
		// aliases expand to a huge value is refused at little cost.
		if !r.measure(&document, &total) {
			return nil, errTooLarge()
		}
		for _, content := range document.Content {
			root, err := r.value(content, 1)
			if err != nil {
				return nil, err
			}
			if root.Kind != Null {
				roots = append(roots, root)
			}
		}
	}
}

// at returns an empty node on a line of the text.
func (r *yamlReader) at(line int) Node { return Node{Line: int32(r.linesBefore + line)} }

// measure adds y to total, and reports whether that is within the limits.
func (r *yamlReader) measure(y *yaml.Node, total *extent) bool {
	before := *total
	if y.Kind == yaml.AliasNode {
		anchor, closed := r.anchors[y.Alias]
		if !closed {
			return false // an alias inside its own anchor expands for ever
		}
		total.bytes += anchor.bytes
		total.values += anchor.values
	} else {
		total.bytes += len(y.Value)
		total.values++
	}
	for _, kid := range y.Content {
		if !r.measure(kid, total) {
			return false
		}
	}
	if y.Kind == yaml.MappingNode {
		total.values -= len(y.Content) / 2 // keys are not values
	}
	if y.Anchor != "" {
		r.anchors[y] = extent{total.bytes - before.bytes, total.values - before.values}
	}
	return total.bytes <= gcpcanon.MaxDocumentSize && total.values <= gcpcanon.MaxDocumentValues
}

func (r *yamlReader) value(y *yaml.Node, depth int) (Node, error) {
	n := r.at(y.Line)
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	if err := r.checkTag(y, &n); err != nil {
		return n, err
	}
	switch {
	case y.Kind == yaml.ScalarNode:
		return scalar(y, n), nil
	case depth > gcpcanon.MaxDocumentDepth:
		return n, errTooDeep(&n)
	case y.Kind == yaml.MappingNode:
		return r.mapping(y, n, depth)
	}
	n.Kind, n.Kids = List, make([]Node, len(y.Content))
	for i, entry := range y.Content {
		var err error
		n.Kids[i], err = r.value(entry, depth+1)
		if err != nil {
			return n, WithinEntry(i, err)
		}
	}
	return n, nil
}

// checkTag refuses a written tag, other than one that says a scalar is text.
// Dropping it would turn the CEL "! (a || b)" into its opposite.
func (r *yamlReader) checkTag(y *yaml.Node, at *Node) error {
	if y.Tag == "!" || y.Style&yaml.TaggedStyle != 0 && (y.Tag != "!!str" || y.Kind != yaml.ScalarNode) {
		return Errorf(at, gcpcanon.ErrSyntax, "YAML reads %s as a tag; remove it, or put the value in quotes", usertext.Quote(y.Tag))
	}
	return nil
}

func scalar(y *yaml.Node, n Node) Node {
	n.Kind = String
	n.Text = y.Value
	n.Bare = y.Style == 0
	switch y.Tag {
	case "!!null":
		n.Kind, n.Text = Null, "null"
	case "!!bool":
		n.Kind = Bool
	case "!!int", "!!float":
		n.Kind = Number
	}
	return n
}

func (r *yamlReader) mapping(y *yaml.Node, n Node, depth int) (Node, error) {
	n.Kids = make([]Node, 0, len(y.Content)/2)
	var merges []Node
	for i := 0; i < len(y.Content); i += 2 {
		key := y.Content[i]
		at := r.at(key.Line)
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if err := r.checkKey(key, &at); err != nil {
			return n, err
		}
		kid, err := r.value(y.Content[i+1], depth+1)
		if err != nil {
			return n, Within(key.Value, err)
		}
		kid.Key, kid.Line = key.Value, at.Line
		if key.ShortTag() == "!!merge" {
			merges = append(merges, kid)
		} else {
			n.Kids = append(n.Kids, kid)
		}
	}
	if err := checkKeys(n.Kids); err != nil || merges == nil {
		return n, err
	}
	// YAML allows "<<" once, like any key, and does not say which of two would win.
	if len(merges) > 1 {
		return n, Errorf(&merges[1], gcpcanon.ErrDuplicateKey, "<< is given twice; list its sources, as in <<: [*a, *b]")
	}
	if merges[0].Kind == List {
		return r.merge(n, merges[0].Kids)
	}
	return r.merge(n, merges)
}

// checkKey refuses a key that is not the text which its author meant.
func (r *yamlReader) checkKey(key *yaml.Node, at *Node) error {
	if key.Kind != yaml.ScalarNode {
		return Errorf(at, gcpcanon.ErrSyntax, "a key must be text; is this an unfilled template?")
	}
	// A key that is indented with no-break spaces would move to an outer mapping.
	if key.Style == 0 && strings.HasPrefix(strings.TrimPrefix(key.Value, "-"), "\u00a0") {
		return errNoBreakSpace(*at)
	}
	return r.checkTag(key, at)
}

// merge applies YAML's merge key "<<". The mapping's own keys take precedence,
// and after those an earlier source takes precedence over a later one.
func (r *yamlReader) merge(n Node, sources []Node) (Node, error) {
	taken := map[string]bool{}
	for _, kid := range n.Kids {
		taken[kid.Key] = true
	}
	for _, source := range sources {
		if source.Kind != Object {
			return n, Errorf(&source, gcpcanon.ErrWrongType, "<< merges objects, not %s", source.Kind)
		}
		for _, kid := range source.Kids {
			if !taken[kid.Key] {
				taken[kid.Key] = true
				n.Kids = append(n.Kids, kid)
			}
		}
	}
	return n, nil
}
