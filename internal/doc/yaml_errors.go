package doc

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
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
	if r.depthLimit.isExceeded {
		return errTooDeep(&at)
	}
	lines := strings.SplitN(r.text, "\n", loadErr.Mark.Line+1)
	last := min(loadErr.Mark.Line, len(lines))
	if i := slices.IndexFunc(lines[:last], noBreakLayout().MatchString); i >= 0 {
		return errNoBreakSpace(r.at(i + 1))
	}
	complaint := strings.TrimSpace(loadErr.Message + " " + loadErr.ContextMsg)
	// The parser often notices a fault one line late.
	around := strings.Join(lines[max(last-2, 0):last], "\n")
	for _, mend := range yamlMends() {
		if mend.sign.MatchString(around) {
			complaint += "; " + mend.advice
			break
		}
	}
	return errSyntax(int(at.Line), complaint+encodingAdvice)
}

// gcloudWarning starts a line that gcloud prints to its standard error, and then goes on.
const gcloudWarning = "WARNING: "

// refuseGcloudMessage finds a line of gcloud's standard error that was saved with its
// output, as 2>&1 does. YAML would take that line for a field.
func (r *yamlReader) refuseGcloudMessage() error {
	number := 0
	for line := range strings.Lines(r.text) {
		number++
		at := r.at(number)
		if message, isError := strings.CutPrefix(line, gcloudError); isError {
			return APIError(&at, strings.TrimSpace(message))
		}
		if strings.HasPrefix(line, gcloudWarning) {
			return Errorf(&at, gcpcanon.ErrSyntax,
				"the line that starts with WARNING: is a message of gcloud; remove it, and save only the standard output, without 2>&1")
		}
	}
	return nil
}

// noBreakLayout matches a line with a no-break space in its indentation, or straight
// after its dash or its key. YAML takes that for text, so the parser stumbles any
// number of lines later, or not at all.
var noBreakLayout = usertext.Pattern(`^[ -]*(\w+:)?\x{a0}`)

func errNoBreakSpace(at Node) error {
	return errSyntax(int(at.Line), "YAML reads a no-break space as text; "+noBreakSpace)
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
		{regexp.MustCompile(`\x{a0}`), noBreakSpace},
		{regexp.MustCompile(`([:,-] +|\[)[*!]`), "put a value that starts with * or ! in quotes"},
	}
})

// depthLimit stops the YAML scanner at our depth limit. It remembers having done so, because the
// library keeps only the text of the error that it is given.
type depthLimit struct{ isExceeded bool }

func (l *depthLimit) CheckDepth(depth int, _ *yaml.DepthContext) error {
	if depth > gcpcanon.MaxDocumentDepth {
		l.isExceeded = true
		return gcpcanon.ErrTooDeep
	}
	return nil
}

// CheckAlias has nothing to do: the library expands no alias into a yaml.Node.
func (*depthLimit) CheckAlias(_, _ int) error { return nil }
