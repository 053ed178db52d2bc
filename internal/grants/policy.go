package grants

import (
	"sync"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

// A Document is what an allow policy or a dataset's access list grants.
type Document struct {
	Grants []Grant
	// Skipped has the parts that are not evaluated in full, which a list of grants cannot show.
	Skipped []proof.Skipped
	// Hidden has the path of each binding or entry whose condition is hidden.
	Hidden []string
}

// ofPolicy lists the fields that the prover takes into account. Audit configs and
// a condition's location grant nothing, so a change in them needs no more thought.
var ofPolicy = sync.OnceValue(func() *schema.Evaluated {
	return binder.Model(detect.IAM).Evaluating(
		"bindings.role", "bindings.members", "bindings.condition.expression", "bindings.condition.location",
		"auditConfigs.service", "auditConfigs.auditLogConfigs.exemptedMembers",
		"auditConfigs.auditLogConfigs.logType=ADMIN_READ,DATA_WRITE,DATA_READ",
	)
})

// ReadPolicy returns what an allow policy grants. A binding with a hidden condition grants
// the role that the condition was put on.
func ReadPolicy(policy schema.Value, w *world.World) Document {
	var d Document
	bindings, ofBindings := policy.Get("bindings"), ofPolicy().At("bindings")
	if ofPolicy().Skips(policy) {
		s := untitled(w.Settings)
		rest := policy.Without("bindings").Canonical(s)
		odd := bindings.Filter(ofBindings.Skips).Canonical(s)
		d.Skipped = append(proof.SkippedFields(ofPolicy(), rest.At("")), proof.SkippedEntries(ofBindings, odd.Value, BindingPath)...)
	}
	canonical := bindings.Canonical(asWritten(w.Settings)).Items()
	members := 0
	for _, binding := range canonical {
		members += binding.Len("members")
	}
	d.Grants = make([]Grant, 0, members)
	for _, binding := range canonical {
		role := naming.BaseRole(binding.Str("role"))
		if role != binding.Str("role") {
			d.Hidden = append(d.Hidden, BindingPath(binding))
		}
		// All the bindings of a role are judged together, so the path addresses them all.
		d.Grants = appendGrants(d.Grants, binding, doc.Entry("bindings", usertext.Quote(role)), w)
	}
	return d
}

// ReadBindings returns the grants of an allow policy, each with the path of its own binding,
// so that a decision can point to the one binding that decides it.
func ReadBindings(policy schema.Value, w *world.World) []Grant {
	s := *w.Settings
	s.KeepExpressions = true
	var list []Grant
	for _, binding := range policy.Get("bindings").Canonical(&s).Items() {
		list = appendGrants(list, binding, BindingPath(binding), w)
	}
	return list
}

// appendGrants appends a grant for each member of a canonical binding.
func appendGrants(list []Grant, binding schema.Value, path string, w *world.World) []Grant {
	role := naming.BaseRole(binding.Str("role"))
	grant := Grant{Role: w.Role(role), Condition: binding.Str("condition", "expression"), Source: Source{Path: path}}
	switch {
	case role != binding.Str("role"):
		grant.Unknown = hiddenCondition("read the policy again with requestedPolicyVersion 3")
	case ofPolicy().At("bindings").Skips(binding):
		grant.Unknown = unknownField("binding")
	case binding.Has("condition") && grant.Condition == "":
		grant.Unknown = EmptyCondition("")
	}
	if grant.Unknown != (Unknown{}) {
		grant.Unknown.Identity = string(binding.Without("members").JSON())
	}
	for _, member := range binding.Get("members").Raw().Items() {
		grant.Member = gcpcanon.Principal(member.Text)
		list = append(list, grant)
	}
	return list
}

// BindingPath addresses one binding of a policy.
func BindingPath(binding schema.Value) string {
	return doc.Entry("bindings", binder.Model(detect.IAM).At("bindings").Label(binding))
}

// UnknownFields returns the path of each field of a policy, outside its bindings and its
// audit configs, that this library does not know.
func UnknownFields(policy schema.Value) []string {
	var paths []string
	for _, unknown := range ofPolicy().Skipped(policy.Without("bindings", "auditConfigs").At("")) {
		paths = append(paths, unknown.Path())
	}
	return paths
}

// untitled returns the settings with titles set aside, since they grant nothing.
func untitled(settings *option.Settings) *option.Settings {
	s := *settings
	s.IgnoreDescriptions = true
	return &s
}

// asWritten returns the settings with titles set aside and conditions left as text, so that
// only the conditions that change are parsed.
func asWritten(settings *option.Settings) *option.Settings {
	s := untitled(settings)
	s.KeepExpressions = true
	return s
}

func hiddenCondition(advice string) Unknown {
	return Unknown{Code: gcpcanon.DoubtHiddenCondition, Phrase: "a hidden condition; " + advice}
}

func unknownField(of string) Unknown {
	return Unknown{Code: gcpcanon.DoubtUnknownField, Phrase: "a field of the " + of + " that this library does not know"}
}
