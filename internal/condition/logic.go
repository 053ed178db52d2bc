package condition

import (
	"strings"

	"github.com/gcpcanon/gcpcanon"
)

// A logic is one condition, as operators over tests. It is true, false or an
// error.
type logic struct {
	operator operator
	operands []*logic
	test     *test // It is set for isTest and hasOnly.
}

type operator uint8

const (
	isTest operator = iota
	and             // With no operands it is true.
	or              // With no operands it is false.
	not
	failure // It is always an error.
	// ifElse is its second operand if its first is true, and otherwise its third.
	// The first is never an error.
	ifElse
	// hasOnly is true if each item or key of the test's variable is among the
	// test's constants.
	hasOnly
)

func combine(operator operator, operands ...*logic) *logic {
	return &logic{operator: operator, operands: operands}
}

func constantLogic(result outcomes) *logic {
	switch result {
	case mayBeTrue:
		return combine(and)
	case mayBeFalse:
		return combine(or)
	default:
		return combine(failure)
	}
}

// A variable is an attribute of the request, or something derived from one,
// such as the hour of request.time.
type variable struct {
	attribute string
	sort      sort // The sort of the whole attribute.
	part      part
	entry     string             // The key or item, for entryPart.
	template  template           // For extractedPart.
	clock     clock              // For clockPart.
	code      gcpcanon.DoubtCode // For a fact that cannot be evaluated.
}

type part uint8

const (
	wholePart     part = iota // Of a list or map, this says only whether the request has it.
	entryPart                 // One item of a list, or the value of one key.
	otherEntries              // Whether there is an entry that the question does not name.
	extractedPart             // What extract returns.
	clockPart                 // What a getter such as getHours returns.
)

func (v variable) whole() variable { return variable{attribute: v.attribute, sort: v.sort} }

func (v variable) withEntry(key string) variable {
	return variable{attribute: v.attribute, sort: v.sort, part: entryPart, entry: key}
}

// isOpaque reports whether the variable cannot be computed from a request. It
// may have any value in a proof, and no example may depend on it.
func (v variable) isOpaque() bool { return v.sort == opaqueSort || v.sort == factSort }

// valueSort returns the sort of the variable itself, and not of its attribute.
func (v variable) valueSort() sort {
	switch v.part {
	case clockPart:
		return intSort
	case entryPart, otherEntries:
		return textSort
	default:
		return v.sort
	}
}

// of returns the variable's value, given its attribute's.
func (v variable) of(attribute Value) scalar {
	if attribute.sort == noSort {
		return missing
	}
	switch v.part {
	case entryPart:
		text, found := attribute.entries[v.entry]
		return scalar{text: text, missing: !found}
	case extractedPart:
		return scalar{text: v.template.extract(attribute.scalar.text)}
	case clockPart:
		return scalar{number: v.clock.read(attribute.scalar.time())}
	default:
		return attribute.scalar
	}
}

// A test is a question about one variable.
type test struct {
	variable  variable
	relation  relation
	constants []scalar        // There is one, except for oneOf and present.
	listed    map[scalar]bool // The constants of oneOf, as a set, if there are several.
}

type relation uint8

const (
	oneOf relation = iota
	below
	atMost
	startsWith
	endsWith
	present // This alone is false, and not an error, for a missing variable.
)

func newTest(v variable, relation relation, constants ...scalar) *logic {
	t := &test{variable: v, relation: relation, constants: constants}
	if relation == oneOf && len(constants) > 1 {
		t.listed = make(map[scalar]bool, len(constants))
		for _, constant := range constants {
			t.listed[constant] = true
		}
	}
	return &logic{test: t}
}

func isSet(v variable) *logic { return newTest(v, oneOf, yes) }

func opaque(expression string) *logic {
	return isSet(variable{sort: opaqueSort, attribute: expression})
}

// lists reports whether a value is among the constants of oneOf.
func (t *test) lists(x scalar) bool {
	if len(t.constants) == 1 {
		return t.constants[0] == x
	}
	return t.listed[x]
}

// on returns the one outcome of the test for a value of its variable.
func (t *test) on(x scalar) outcomes {
	switch {
	case t.relation == present:
		return outcomeOf(!x.missing)
	case x.missing:
		return mayFail
	case t.relation == oneOf:
		return outcomeOf(t.lists(x))
	case t.relation == below:
		return outcomeOf(x.compare(t.constants[0]) < 0)
	case t.relation == atMost:
		return outcomeOf(x.compare(t.constants[0]) <= 0)
	case t.relation == startsWith:
		return outcomeOf(strings.HasPrefix(x.text, t.constants[0].text))
	default:
		return outcomeOf(strings.HasSuffix(x.text, t.constants[0].text))
	}
}

// cost is the price of handling the test's text once, in steps of the budget.
func (t *test) cost() int {
	const bytesPerStep = 16
	size := len(t.variable.attribute) + len(t.variable.entry)
	for _, constant := range t.constants {
		size += bytesPerStep + len(constant.text)
	}
	return size / bytesPerStep
}
