// Package celtest holds what the tests of conditions share: cel-go's own evaluator
// with Google's functions added, and generators of conditions and requests. It uses
// none of the code that it is there to check.
package celtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// A Request holds attributes as a witness does. What it lacks is missing.
type Request = map[string]string

// An Outcome is the result of a condition.
type Outcome string

// A condition is true, false or an error.
const (
	True  Outcome = "true"
	False Outcome = "false"
	Error Outcome = "error"
)

// An Oracle evaluates conditions with cel-go. It is not safe for concurrent use.
type Oracle struct {
	env      *cel.Env
	programs map[string]cel.Program
}

// NewOracle returns an oracle that knows the functions which Google documents.
func NewOracle() *Oracle {
	date := cel.Function("date", cel.Overload("date", []*cel.Type{cel.StringType}, cel.TimestampType,
		cel.UnaryBinding(func(day ref.Val) ref.Val {
			return types.String(fmt.Sprint(day, "T00:00:00Z")).ConvertToType(types.TimestampType)
		})))
	env := testutil.Must(cel.NewEnv(date,
		method("hasTagKey", 1, hasTag("tags")), method("hasTagKeyId", 1, hasTag("tagIds")),
		method("matchTag", 2, hasTag("tags")), method("matchTagId", 2, hasTag("tagIds")),
		method("getAttribute", 2, getAttribute), method("hasOnly", 1, hasOnly), method("extract", 1, extract),
		method("isForwardingRuleCreationOperation", 0, createsForwardingRule), method("matchLoadBalancingSchemes", 1, matchSchemes)))
	return &Oracle{env, map[string]cel.Program{}}
}

// A Call is a request in the form that cel-go takes.
type Call map[string]any

// Prepare converts a request, once for all the conditions that are put to it.
func Prepare(r Request) Call {
	roots := map[string]map[string]any{"request": {}, "resource": {}, "destination": {}, "principal": {}, "compute": {}, "api": {}}
	for attribute, text := range r {
		root, field, isAttribute := strings.Cut(attribute, ".")
		switch {
		case !isAttribute:
		case attribute == "request.time":
			roots[root][field] = testutil.Must(time.Parse(time.RFC3339Nano, text))
		case attribute == "request.auth.access_levels":
			roots[root]["auth"] = map[string]any{"access_levels": decode(text)}
		case root == "api" || slices.Contains([]string{"port", "tags", "tagIds", "forwardingRuleCreation"}, field):
			roots[root][field] = decode(text)
		default:
			roots[root][field] = text
		}
	}
	// A witness need not repeat the service that its type implies.
	service, _, hasSlash := strings.Cut(r["resource.type"], "/")
	_, isGiven := r["resource.service"]
	if !isGiven && hasSlash && strings.HasSuffix(service, ".googleapis.com") && service != "cloud.googleapis.com" {
		roots["resource"]["service"] = service
	}
	call := Call{}
	for root, fields := range roots {
		call[root] = fields
	}
	return call
}

func decode(text string) any {
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return number
	}
	var value any
	testutil.Must(0, json.Unmarshal([]byte(text), &value))
	return value
}

// Evaluate returns the outcome of a condition. The empty one is true.
func (o *Oracle) Evaluate(expression string, call Call) Outcome {
	if expression == "" {
		return True
	}
	if o.programs[expression] == nil {
		tree, issues := o.env.Parse(expression)
		o.programs[expression] = testutil.Must(o.env.Program(testutil.Must(tree, issues.Err())))
	}
	switch result, _, _ := o.programs[expression].Eval(map[string]any(call)); result {
	case types.True:
		return True
	case types.False:
		return False
	default:
		return Error
	}
}

func method(name string, arguments int, body func(args ...ref.Val) ref.Val) cel.EnvOption {
	parameters := slices.Repeat([]*cel.Type{cel.DynType}, 1+arguments)
	return cel.Function(name, cel.MemberOverload(name, parameters, cel.DynType, cel.FunctionBinding(body)))
}

// field returns an error if the owner lacks the field.
func field(owner ref.Val, name string) ref.Val { return owner.(traits.Mapper).Get(types.String(name)) }

func hasTag(attribute string) func(args ...ref.Val) ref.Val {
	return func(args ...ref.Val) ref.Val {
		tags, isPresent := field(args[0], attribute).(traits.Mapper)
		if !isPresent {
			return types.NewErr("no tags")
		}
		value, found := tags.Find(args[1])
		return types.Bool(found && (len(args) == 2 || value == args[2]))
	}
}

func getAttribute(args ...ref.Val) ref.Val {
	if value, found := args[0].(traits.Mapper).Find(args[1]); found {
		return value
	}
	return args[2]
}

func hasOnly(args ...ref.Val) ref.Val {
	for items := args[0].(traits.Lister).Iterator(); items.HasNext() == types.True; {
		if args[1].(traits.Lister).Contains(items.Next()) != types.True {
			return types.False
		}
	}
	return types.True
}

func extract(args ...ref.Val) ref.Val {
	text, template := fmt.Sprint(args[0]), fmt.Sprint(args[1])
	prefix, _, _ := strings.Cut(template, "{")
	_, suffix, _ := strings.Cut(template, "}")
	start := strings.Index(text, prefix)
	if start < 0 {
		return types.String("")
	}
	rest := text[start+len(prefix):]
	if suffix == "" {
		return types.String(rest)
	}
	return types.String(rest[:max(0, strings.Index(rest, suffix))])
}

func createsForwardingRule(args ...ref.Val) ref.Val { return field(args[0], "forwardingRuleCreation") }

func matchSchemes(args ...ref.Val) ref.Val {
	scheme := field(args[0], "loadBalancingScheme")
	if types.IsError(scheme) {
		return scheme
	}
	return args[1].(traits.Lister).Contains(scheme)
}
