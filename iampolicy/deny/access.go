package deny

import (
	"strings"
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/denials"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/grants"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// evaluated lists the fields that the prover takes into account. A condition's
// location and the authority that manages a policy deny nothing.
var evaluated = sync.OnceValue(func() *schema.Evaluated {
	return model().Evaluating(
		"name", "deleteTime", "managingAuthority",
		"rules.denyRule.deniedPrincipals", "rules.denyRule.exceptionPrincipals",
		"rules.denyRule.deniedPermissions", "rules.denyRule.exceptionPermissions",
		"rules.denyRule.denialCondition.expression", "rules.denyRule.denialCondition.location",
	)
})

// CompareAccess says who is freed from a denial, which is a gain, and who comes
// under one, if new replaces p. More denial is Narrower. Same and Narrower are proofs
// that hold whatever roles are granted and whoever is in a group. docs/deny.md says
// what is decided and what is out of sight.
func (p Policy) CompareAccess(new Policy, opts ...gcpcanon.Option) gcpcanon.Access {
	s := option.Apply(opts)
	s.IgnoreDescriptions = true
	var record proof.Record
	record.DoubtUnshared(skippedIn(p, s), skippedIn(new, s))
	a, b := p.value().Without("rules").Canonical(s), new.value().Without("rules").Canonical(s)
	if from, to := attachmentPoint(a.Str("name")), attachmentPoint(b.Str("name")); from != "" && to != "" && from != to {
		record.Doubt("name", "the policies may be attached to different resources; if one project is named by both its ID and its number, map them")
	}
	denials.Compare(&record, denialsOf(p, s), denialsOf(new, s))
	return record.Access()
}

// skippedIn returns the fields and rules that the prover does not evaluate in full.
// Packages above get them with binder.View.
var skippedIn = binder.RegisterView(func(p Policy, s *option.Settings) []proof.Skipped {
	ofRules := evaluated().At("rules")
	odd := p.value().Get("rules").Filter(ofRules.Skips).Canonical(s)
	rest := p.value().Without("rules").Canonical(s)
	return append(proof.SkippedFields(evaluated(), rest.At("")), proof.SkippedEntries(ofRules, odd.Value, rulePath)...)
})

// attachmentPoint returns the resource in a policy's name, or "" for a short name.
func attachmentPoint(name string) string {
	point, _, isFull := strings.Cut(name, "/denypolicies/")
	if !isFull {
		return ""
	}
	return point
}

func rulePath(rule schema.Value) string {
	label := ruleLabel(schema.Match{Old: rule})
	if label == "" {
		label = hashLabel(schema.Match{Old: rule})
	}
	return doc.Entry("rules", label)
}

// denialsOf returns the rules that are in force. Packages above get them with
// binder.View.
var denialsOf = binder.RegisterView(func(p Policy, settings *option.Settings) []denials.Rule {
	if p.IsDeleted() {
		return nil
	}
	var list []denials.Rule
	for _, rule := range p.value().Items("rules") {
		body := rule.Get("denyRule")
		list = append(list, denials.Rule{
			Principals:           body.Strings("deniedPrincipals"),
			ExceptionPrincipals:  body.Strings("exceptionPrincipals"),
			Permissions:          body.Strings("deniedPermissions"),
			ExceptionPermissions: body.Strings("exceptionPermissions"),
			Condition:            body.Str("denialCondition", "expression"),
			Unknown:              unknownIn(rule, *settings),
			Path:                 rulePath(rule),
		})
	}
	return list
})

// unknownIn returns what a rule may need beyond its expression.
func unknownIn(rule schema.Value, s option.Settings) grants.Unknown {
	s.IgnoreDescriptions = true
	var phrase string
	switch {
	case !s.IgnoreUnknownFields && evaluated().At("rules").Skips(rule):
		phrase = "a field of the rule that this library does not know"
	case rule.Has("denyRule", "denialCondition") && rule.Str("denyRule", "denialCondition", "expression") == "":
		phrase = "a condition that has no expression"
	default:
		return grants.Unknown{}
	}
	return grants.Unknown{Phrase: phrase, Identity: string(rule.Canonical(&s).JSON())}
}
