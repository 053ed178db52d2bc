package function

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// A Function is a Cloud Function. It is immutable, and safe to share between
// goroutines. The zero Function is an empty v1 function.
type Function struct {
	root   doc.Node
	format *layout
}

func (f Function) layout() *layout { return cmp.Or(f.format, v1) }

// Fields are the main parts of a [Function]. To set any other, build Google's
// own struct and convert it with package runapi.
type Fields struct {
	API cloudrun.API
	// Name is projects/PROJECT/locations/LOCATION/functions/ID.
	Name                string
	Runtime, EntryPoint string
	ServiceAccount      string
	// Env holds the variables that do not come from secrets.
	Env map[string]string
}

// New returns the HTTP function with these parts. It fails with
// [gcpcanon.ErrInvalid] for an unknown API or a malformed name.
func New(fields Fields) (Function, error) {
	if isName, _ := path.Match("projects/?*/locations/?*/functions/?*", fields.Name); !isName {
		return Function{}, fmt.Errorf("%w: the name %s; want projects/PROJECT/locations/LOCATION/functions/ID", gcpcanon.ErrInvalid, doc.Quote(fields.Name))
	}
	var root doc.Node
	l := v2
	switch fields.API {
	case cloudrun.V1:
		l = v1
		root.Ensure("httpsTrigger")
	case cloudrun.V2:
		root.Ensure(l.service...)
	default:
		return Function{}, fmt.Errorf("%w: there is no API %q", gcpcanon.ErrInvalid, fields.API)
	}
	root.SetText(nil, "name", fields.Name)
	root.SetText(l.build, "runtime", fields.Runtime)
	root.SetText(l.build, "entryPoint", fields.EntryPoint)
	return Function{l.model.Build(root), l}.WithServiceAccount(fields.ServiceAccount).WithEnv(fields.Env), nil
}

// Parse reads a function of either API from JSON or YAML, bare or inside an
// asset. It checks shape only; see [Function.Check]. Its error is a
// [*gcpcanon.ParseError].
func Parse(data []byte) (Function, error) {
	d, err := detect.Function.One(data)
	if err != nil {
		return Function{}, err
	}
	l := layoutOf(d.Root)
	root, err := l.model.Bind(d)
	if err != nil {
		return Function{}, err
	}
	return Function{root, l}, nil
}

func (f Function) service() *doc.Node { return f.root.Get(f.layout().service...) }
func (f Function) build() *doc.Node   { return f.root.Get(f.layout().build...) }

func (f Function) edit(change func(root *doc.Node)) Function {
	return Function{f.layout().model.Edit(&f.root, change), f.layout()}
}

// API returns the API version that the function is written in.
func (f Function) API() cloudrun.API { return f.layout().api }

// Name returns the resource name.
func (f Function) Name() string { return f.root.Str("name") }

// Runtime returns the runtime, such as "python312".
func (f Function) Runtime() string { return f.build().Str("runtime") }

// EntryPoint returns the entry point, which defaults to the function's ID.
func (f Function) EntryPoint() string { return cmp.Or(f.build().Str("entryPoint"), idOf(&f.root)) }

func idOf(root *doc.Node) string {
	_, id := path.Split(root.Str("name"))
	return id
}

// Env returns the variables that do not come from secrets.
func (f Function) Env() map[string]string {
	env := map[string]string{}
	for _, variable := range f.service().Items("environmentVariables") {
		env[variable.Key] = variable.Text
	}
	return env
}

// WithEnv returns the function with exactly these plain variables.
func (f Function) WithEnv(env map[string]string) Function {
	var variables doc.Node
	for _, name := range slices.Sorted(maps.Keys(env)) {
		variables.Kids = append(variables.Kids, doc.Text(env[name]).As(doc.Text(name).Text))
	}
	return f.edit(func(root *doc.Node) {
		if root.Get(f.layout().service...).Delete("environmentVariables"); len(env) > 0 {
			root.Ensure(f.layout().service...).Set("environmentVariables", variables)
		}
	})
}

// MarshalJSON returns the wire form: the whole document with its keys sorted.
// Lists keep their order, since a reorder would deploy the function.
func (f Function) MarshalJSON() ([]byte, error) { return f.wire(), nil }

// wire names the API version only if it would otherwise be lost.
func (f Function) wire() []byte {
	l := f.layout()
	if layoutOf(&f.root) == l && l.model.ReadsBack(&f.root) {
		return f.root.JSON()
	}
	return l.marked(&f.root)
}

func (l *layout) marked(root *doc.Node) []byte {
	marked := l.model.With(root, "@type", doc.Text(l.typeURL))
	return marked.JSON()
}

// Format is [Function.MarshalJSON], indented for people.
func (f Function) Format() ([]byte, error) { return doc.Indent(f.wire()), nil }

// UnmarshalJSON is [Parse]. JSON null changes nothing.
func (f *Function) UnmarshalJSON(data []byte) error { return schema.Unmarshal(f, data, Parse) }

// String returns the function as JSON, for people.
func (f Function) String() string { return string(f.root.JSON()) }
