package doc

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/gcpcanon/gcpcanon"
)

// loadError turns the YAML library's error into ours, and adds the likely fix.
func (r *yamlReader) loadError(err error) error {
	encodingAdvice := ""
	if !utf8.ValidString(r.text) || strings.ContainsRune(r.text, 0) {
		encodingAdvice = notUTF8
	}
	loadErr, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return errSyntax(0, err.Error()+encodingAdvice)
	}
	at := r.at(loadErr.Mark.Line)
	if strings.Contains(loadErr.Message, gcpcanon.ErrTooDeep.Error()) {
		return errTooDeep(&at)
	}
	complaint := strings.TrimSpace(loadErr.Message + " " + loadErr.ContextMsg)
	// The parser often notices a fault one line late.
	lines := strings.SplitN(r.text, "\n", loadErr.Mark.Line+1)
	last := min(loadErr.Mark.Line, len(lines))
	around := strings.Join(lines[max(last-2, 0):last], "\n")
	for _, mend := range yamlMends() {
		if mend.sign.MatchString(around) {
			complaint += "; " + mend.advice
			break
		}
	}
	return errSyntax(int(at.Line), complaint+encodingAdvice)
}

// A yamlMend is advice for a common mistake that the parser's own message does
// not explain.
type yamlMend struct {
	sign   *regexp.Regexp
	advice string
}

var yamlMends = sync.OnceValue(func() []yamlMend {
	return []yamlMend{
		{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
		{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
		{regexp.MustCompile(`\x{a0}`), "replace each no-break space with a plain one"},
		{regexp.MustCompile(`([:,-] +|\[)[*!]`), "put a value that starts with * or ! in quotes"},
	}
})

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
