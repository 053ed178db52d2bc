package level

import (
	"maps"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	"github.com/gcpcanon/gcpcanon/internal/celexpr"
)

// A Use says how one level depends on another.
type Use string

// The uses.
const (
	// UsePlain means that the level admits no less when the other admits more.
	UsePlain Use = "plain"
	// UseNegated means that the level admits no less when the other admits less.
	UseNegated Use = "negated"
	// UseUnknown means that any change in the other may make the level admit more.
	// It is also the use of a level that stands both plain and negated.
	UseUnknown Use = "unknown"
)

// AnyLevel stands in a [Reference] for levels whose names cannot be made out.
const AnyLevel = "*"

// A Reference is another level on which a level depends.
type Reference struct {
	// Name is the other level's full name, or [AnyLevel]. For levels.ID in a custom
	// level that has no full name of its own, it is only the ID.
	Name string
	Use  Use
}

// References returns the levels that this one requires or, in CEL, names, sorted by
// name. [Level.CompareAccess] takes them to stay as they are, so a change in one of
// them must be followed here. An unknown field or an expression that cannot be read
// could name any level, and gives [AnyLevel].
func (l Level) References() []Reference {
	found := references{policy: policyOf(l.Name()), uses: map[string]Use{}}
	isUnderstood := !evaluated().At("basic").Skips(l.value().Get("basic")) && !evaluated().At("custom").Skips(l.value().Get("custom"))
	if !isUnderstood {
		found.add(AnyLevel, UseUnknown)
	}
	for _, condition := range l.value().Items("basic", "conditions") {
		// Under both meanings that Google gives to negate, a level counts against it.
		use := UsePlain
		if condition.Has("negate") {
			use = UseNegated
		}
		for _, name := range condition.Strings("requiredAccessLevels") {
			found.add(name, use)
		}
	}
	if expression, isCustom := l.Expression(); isCustom {
		if tree, err := celexpr.Parse(expression); err == nil {
			found.addLogic(tree, UsePlain)
		} else {
			found.add(AnyLevel, UseUnknown)
		}
	}
	var list []Reference
	for _, name := range slices.Sorted(maps.Keys(found.uses)) {
		use := found.uses[name]
		if !isUnderstood {
			use = UseUnknown
		}
		list = append(list, Reference{name, use})
	}
	return list
}

type references struct {
	policy string
	uses   map[string]Use
}

func (r references) add(name string, use Use) {
	if earlier, isUsed := r.uses[name]; isUsed && earlier != use {
		use = UseUnknown
	}
	r.uses[name] = use
}

// addLogic follows &&, || and !, through which the direction of a use is known.
func (r references) addLogic(e ast.Expr, use Use) {
	switch celexpr.Operator(e) {
	case operators.LogicalAnd, operators.LogicalOr:
		for _, operand := range e.AsCall().Args() {
			r.addLogic(operand, use)
		}
	case operators.LogicalNot:
		opposite := UseNegated
		if use == UseNegated {
			opposite = UsePlain
		}
		r.addLogic(e.AsCall().Args()[0], opposite)
	default:
		if id, isLevel := levelID(e); isLevel {
			r.add(nameIn(r.policy, id), use)
		} else {
			r.addUnknown(e)
		}
	}
}

// addUnknown adds every level that stands anywhere in an expression.
func (r references) addUnknown(e ast.Expr) {
	unexplained := 0 // This counts the uses of levels that are not of the form levels.ID.
	ast.PostOrderVisit(e, ast.NewExprVisitor(func(e ast.Expr) {
		if id, isLevel := levelID(e); isLevel {
			r.add(nameIn(r.policy, id), UseUnknown)
			unexplained--
		}
		if isLevels(e) || isAccessLevels(e) {
			unexplained++
		}
	}))
	if unexplained > 0 {
		r.add(AnyLevel, UseUnknown)
	}
}

// isLevels reports whether e is the variable that holds the other levels. CEL lets
// a name start with a dot.
func isLevels(e ast.Expr) bool {
	return e.Kind() == ast.IdentKind && (e.AsIdent() == "levels" || e.AsIdent() == ".levels")
}

// isAccessLevels reports whether e reaches for the levels as an IAM condition would.
func isAccessLevels(e ast.Expr) bool {
	return e.Kind() == ast.SelectKind && e.AsSelect().FieldName() == "access_levels"
}

// levelID returns the ID in levels.ID.
func levelID(e ast.Expr) (id string, isLevel bool) {
	if e.Kind() != ast.SelectKind || !isLevels(e.AsSelect().Operand()) {
		return "", false
	}
	return e.AsSelect().FieldName(), true
}
