package estate

import (
	"cmp"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/celexpr"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// A levelUse is one place that depends on a level.
type levelUse struct {
	how level.Use
	// by is the name of a level, a perimeter or a resource.
	by      string
	isLevel bool
}

// levelUses lists the uses of each level by its name, which may be [level.AnyLevel].
type levelUses map[string][]levelUse

func (uses levelUses) add(name string, use levelUse) { uses[name] = append(uses[name], use) }

// addLevels adds the uses that levels make of each other.
func (uses levelUses) addLevels(e *Estate) {
	for name, d := range e.Levels {
		for _, reference := range d.Model().WithName(name).References() {
			uses.add(reference.Name, levelUse{how: reference.Use, by: name, isLevel: true})
		}
	}
}

// addPolicies adds the uses in perimeters and in the conditions of policies.
func (uses levelUses) addPolicies(s *side, opts []gcpcanon.Option) {
	for name, d := range s.Perimeters {
		for used := range d.Model().AccessLevelUses(opts...) {
			uses.add(used, levelUse{how: level.UsePlain, by: name})
		}
	}
	usesIn := map[string]map[string]level.Use{}
	add := func(r *Resource, expression string, sign level.Use) {
		if usesIn[expression] == nil {
			usesIn[expression] = levelsInCondition(expression)
		}
		for name, how := range usesIn[expression] {
			uses.add(name, levelUse{how: compose(sign, how), by: r.Name})
		}
	}
	for _, r := range s.resources {
		if !r.mentions("auth") {
			continue
		}
		contents := s.read(r)
		for _, grant := range contents.grants {
			add(r, grant.Condition, level.UsePlain)
		}
		for _, rule := range contents.rules {
			add(r, rule.Condition, level.UseNegated)
		}
	}
}

// compose combines two uses in a chain. If A uses B as outer says, and B uses C
// as inner says, it returns how A uses C. Two negations cancel out.
func compose(outer, inner level.Use) level.Use {
	switch {
	case outer == level.UseUnknown || inner == level.UseUnknown:
		return level.UseUnknown
	case outer == inner:
		return level.UsePlain
	default:
		return level.UseNegated
	}
}

// ends follows a level through the levels that refer to it, and returns,
// sorted, the uses that it finally reaches. Each says how it depends on the
// first level. A level along the way is included if isEnd is true for it.
func (uses levelUses) ends(name string, isEnd func(users []levelUse) bool) []levelUse {
	start := levelUse{how: level.UsePlain, by: name, isLevel: true}
	isReached := map[levelUse]bool{start: true}
	var ends []levelUse
	for queue := []levelUse{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if !at.isLevel || isEnd(uses[at.by]) {
			ends = append(ends, at)
		}
		if !at.isLevel {
			continue
		}
		for _, use := range slices.Concat(uses[at.by], uses[level.AnyLevel]) {
			use.how = compose(use.how, at.how)
			if !isReached[use] {
				isReached[use] = true
				queue = append(queue, use)
			}
		}
	}
	slices.SortFunc(ends, func(a, b levelUse) int { return cmp.Or(cmp.Compare(a.by, b.by), cmp.Compare(a.how, b.how)) })
	return ends
}

// levelsInCondition returns how an IAM condition uses each level. The documented form is
// "NAME" in request.auth.access_levels, and any other could depend on any level.
func levelsInCondition(expression string) map[string]level.Use {
	found := map[string]level.Use{}
	if !strings.Contains(expression, "auth") {
		return found
	}
	add := func(name string, how level.Use) {
		if cmp.Or(found[name], how) != how {
			how = level.UseUnknown
		}
		found[name] = how
	}
	var walk func(e ast.Expr, how level.Use)
	walk = func(e ast.Expr, how level.Use) {
		switch operator := celexpr.Operator(e); {
		case operator == operators.LogicalAnd || operator == operators.LogicalOr:
			for _, operand := range e.AsCall().Args() {
				walk(operand, how)
			}
		case operator == operators.LogicalNot:
			walk(e.AsCall().Args()[0], compose(level.UseNegated, how))
		case testedLevel(e) != "":
			add(testedLevel(e), how)
		case reachesLevels(e):
			add(level.AnyLevel, level.UseUnknown)
		}
	}
	tree, err := celexpr.Parse(expression)
	if err != nil {
		return map[string]level.Use{level.AnyLevel: level.UseUnknown}
	}
	walk(tree, level.UsePlain)
	return found
}

// testedLevel returns NAME for "NAME" in request.auth.access_levels, and otherwise "".
func testedLevel(e ast.Expr) string {
	if celexpr.Operator(e) != operators.In {
		return ""
	}
	item, list := e.AsCall().Args()[0], e.AsCall().Args()[1]
	if item.Kind() != ast.LiteralKind || celexpr.Name(list) != "request.auth.access_levels" {
		return ""
	}
	name, _ := item.AsLiteral().(types.String)
	return string(name)
}

// reachesLevels reports whether an expression selects request.auth, by name or by index.
func reachesLevels(e ast.Expr) (reaches bool) {
	ast.PostOrderVisit(e, ast.NewExprVisitor(func(part ast.Expr) {
		isSelected := part.Kind() == ast.SelectKind && part.AsSelect().FieldName() == "auth"
		isIndexed := part.Kind() == ast.LiteralKind && part.AsLiteral() == types.String("auth")
		reaches = reaches || isSelected || isIndexed
	}))
	return reaches
}
