package doc

import (
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/gcpcanon/gcpcanon"
)

// yamlReader copies the library's tree into ours, with aliases expanded.
type yamlReader struct {
	src     Source
	anchors map[*yaml.Node]extent
}

// An extent is the size of a YAML value once its aliases expand.
type extent struct{ bytes, values int }

func readYAML(src Source) ([]Node, error) {
	// The library builds its whole tree before anything can be counted.
	if strings.Count(src.text, ",")+strings.Count(src.text, "- ") > gcpcanon.MaxDocumentValues {
		return nil, errTooLarge()
	}
	r := yamlReader{src: src, anchors: map[*yaml.Node]extent{}}
	loader, err := yaml.NewLoader(strings.NewReader(src.text), yaml.WithPlugin(depthLimit{}))
	if err != nil {
		return nil, r.loadError(err)
	}
	var docs []Node
	var total extent
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, r.loadError(err)
		}
		// Measuring first refuses an alias bomb before any of it is built.
		if !r.measure(&document, &total) {
			return nil, errTooLarge()
		}
		for _, content := range document.Content {
			root, err := r.value(content, 1)
			if err != nil {
				return nil, err
			}
			if root.Kind != Null {
				docs = append(docs, root)
			}
		}
	}
}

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
	n := Node{Pos: int32(y.Line)}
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
		return n, r.src.errTooDeep(&n)
	case y.Kind == yaml.MappingNode:
		return r.mapping(y, n, depth)
	}
	n.Kind, n.Kids = List, make([]Node, len(y.Content))
	for i, entry := range y.Content {
		var err error
		if n.Kids[i], err = r.value(entry, depth+1); err != nil {
			return n, WithinEntry(i, err)
		}
	}
	return n, nil
}

// checkTag refuses a written tag, other than one that says a scalar is text.
// Dropping it would turn the CEL "! (a || b)" into its opposite.
func (r *yamlReader) checkTag(y *yaml.Node, at *Node) error {
	if y.Tag == "!" || y.Style&yaml.TaggedStyle != 0 && (y.Tag != "!!str" || y.Kind != yaml.ScalarNode) {
		return r.src.Errorf(at, gcpcanon.ErrSyntax, "YAML reads %s as a tag; remove it, or put the value in quotes", Quote(y.Tag))
	}
	return nil
}

func scalar(y *yaml.Node, n Node) Node {
	n.Kind, n.Text, n.Bare = String, y.Value, y.Style == 0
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
	var merged []Node
	for i := 0; i < len(y.Content); i += 2 {
		key := y.Content[i]
		at := Node{Pos: int32(key.Line)}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if key.Kind != yaml.ScalarNode {
			return n, r.src.Errorf(&at, gcpcanon.ErrSyntax, "a key must be text; is this an unfilled template?")
		}
		if err := r.checkTag(key, &at); err != nil {
			return n, err
		}
		kid, err := r.value(y.Content[i+1], depth+1)
		if err != nil {
			return n, Within(key.Value, err)
		}
		kid.Key, kid.Pos = key.Value, at.Pos
		switch {
		case key.ShortTag() != "!!merge":
			n.Kids = append(n.Kids, kid)
		case kid.Kind == List:
			merged = append(merged, kid.Kids...)
		default:
			merged = append(merged, kid)
		}
	}
	if err := r.src.checkKeys(n.Kids); err != nil || merged == nil {
		return n, err
	}
	return r.merge(n, merged)
}

// merge applies "<<": a mapping's own keys win, then the earlier source.
func (r *yamlReader) merge(n Node, sources []Node) (Node, error) {
	taken := map[string]bool{}
	for _, kid := range n.Kids {
		taken[kid.Key] = true
	}
	for _, source := range sources {
		if source.Kind != Object {
			return n, r.src.Errorf(&source, gcpcanon.ErrWrongType, "<< merges objects, not %s", source.Kind)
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

func (r *yamlReader) loadError(err error) error {
	loadErr, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return r.src.syntaxError(0, err.Error())
	}
	if strings.Contains(loadErr.Message, gcpcanon.ErrTooDeep.Error()) {
		return r.src.errTooDeep(&Node{Pos: int32(loadErr.Mark.Line)})
	}
	complaint := strings.TrimSpace(loadErr.Message + " " + loadErr.ContextMsg)
	// The parser often notices a fault one line late.
	lines := strings.SplitN(r.src.text, "\n", loadErr.Mark.Line+1)
	last := min(loadErr.Mark.Line, len(lines))
	around := strings.Join(lines[max(last-2, 0):last], "\n")
	if i := slices.IndexFunc(yamlMends, func(m yamlMend) bool { return m.sign.MatchString(around) }); i >= 0 {
		complaint += "; " + yamlMends[i].advice
	}
	return r.src.syntaxError(loadErr.Mark.Line, complaint)
}

// A yamlMend names a common slip that the parser's own words do not.
type yamlMend struct {
	sign   *regexp.Regexp
	advice string
}

var yamlMends = []yamlMend{
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`\x{a0}`), "replace each no-break space with a plain one"},
	{regexp.MustCompile(`([:,-] +|\[)[*!]`), "put a value that starts with * or ! in quotes"},
}

// depthLimit stops the YAML scanner at our depth limit.
type depthLimit struct{}

func (depthLimit) CheckDepth(depth int, _ *yaml.DepthContext) error {
	if depth > gcpcanon.MaxDocumentDepth {
		return gcpcanon.ErrTooDeep
	}
	return nil
}

// CheckAlias has nothing to do: the library expands no alias into a yaml.Node.
func (depthLimit) CheckAlias(_, _ int) error { return nil }

// SettleBare gives a bare YAML scalar its JSON spelling, for use where no
// field says what type it should have.
func (n *Node) SettleBare() {
	n.Bare = false
	switch n.Kind {
	case Bool:
		n.Text = strings.ToLower(n.Text)
		if n.Text != "true" && n.Text != "false" {
			n.Kind = String
		}
	case Number:
		if literal := jsontext.Value(n.Text); literal.IsValid() && literal.Kind() == '0' {
			return
		}
		if value, err := strconv.ParseInt(n.Text, 0, 64); err == nil {
			n.Text = strconv.FormatInt(value, 10)
		} else if value, err := strconv.ParseFloat(n.Text, 64); err == nil && !math.IsInf(value, 0) && !math.IsNaN(value) {
			n.Text = strconv.FormatFloat(value, 'g', -1, 64)
		} else {
			n.Kind = String
		}
	default:
	}
}
