package perimeter_test

import (
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/perimeter"
)

func TestFindLike(t *testing.T) {
	type rules = []perimeter.IngressRule
	into := func(rule perimeter.IngressRule, resources ...string) perimeter.IngressRule {
		to := rule.Fields().To
		to.Resources = resources
		return rule.WithTo(to)
	}
	mine := ruleFor("", users(0, 2))
	joined, moved := ruleFor("", users(0, 3)), into(mine, "projects/222")
	recased := ruleFor("", iampolicy.MembersOf("user:P0@example.com"))
	var crowd rules // These differ from mine only in their identities.
	for i := range 20 {
		crowd = append(crowd, ruleFor("", users(10+i, 1)))
	}
	anyone := ruleFor("", nil).WithFrom(perimeter.IngressFrom{IdentityType: perimeter.AnyUserAccount})
	var none perimeter.IngressRule
	for name, c := range map[string]struct {
		rule         perimeter.IngressRule
		live, others rules
		want         perimeter.IngressRule
	}{
		"unchanged beside a likeness":    {mine, rules{joined, mine}, nil, mine},
		"an identity added":              {mine, rules{joined, crowd[0]}, nil, joined},
		"an identity added, in a crowd":  {mine, slices.Concat(crowd, rules{joined}), nil, joined},
		"an identity removed, recased":   {mine, slices.Concat(crowd, rules{recased}), nil, recased},
		"moved to another project":       {mine, slices.Concat(crowd, rules{moved}), nil, moved},
		"edited and copied":              {mine, rules{joined, joined}, nil, joined},
		"given a title":                  {mine, rules{mine.WithTitle("t"), crowd[0]}, nil, mine.WithTitle("t")},
		"the likelier of two":            {mine, rules{joined, into(joined, "projects/222")}, nil, joined},
		"with an identity type":          {anyone, rules{into(anyone, "projects/111", "projects/222"), mine}, nil, into(anyone, "projects/111", "projects/222")},
		"by title, however unlike":       {mine.WithTitle("t"), rules{anyone.WithTitle("t"), joined}, nil, anyone.WithTitle("t")},
		"deleted beside one neighbour":   {mine, crowd[:1], nil, none},
		"deleted from a crowd":           {mine, crowd, nil, none},
		"two are equally alike":          {mine, rules{moved, into(mine, "projects/333")}, nil, none},
		"one of the two is known":        {mine, rules{moved, into(mine, "projects/333")}, rules{into(mine, "projects/333")}, moved},
		"the only likeness is known":     {mine, rules{moved}, rules{moved}, none},
		"another title is another owner": {mine.WithTitle("t"), rules{mine.WithTitle("u")}, nil, none},
		"no rules":                       {none, nil, nil, none},
	} {
		got, found := perimeter.NewRules(c.live...).FindLike(c.rule, c.others...)
		if got.String() != c.want.String() || found == c.want.Equal(none) {
			t.Errorf("%s: got %s and %t, want %s", name, got, found, c.want)
		}
	}
}
