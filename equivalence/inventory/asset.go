package inventory

import (
	"cmp"
	"errors"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// A content is a set of Cloud Asset Inventory's content types.
type content uint8

const (
	policyContent content = 1 << iota
	resourceContent
	accessPolicyContent
	orgPolicyContent
)

// An asset is what one line says. Its name, its policy and its documents may be kept. Its
// other strings are slices of a whole piece of the input, and must be copied first.
type asset struct {
	name      string
	policy    schema.Packed
	assetType string
	ancestors []string
	uses      []estate.Use // These are the policy's.
	parent    string       // This is resource.parent.
	// skipped is the asset type or the content that Diff counts and does not compare, or "".
	skipped string
	// details is nil for an asset that has only a policy, as most do.
	*details
	line      int32
	content   content
	truncated bool
}

// details is what only a few assets have.
type details struct {
	documents []document
	// settings has one for RESOURCE content that has no model, and one for each organization policy.
	settings                  []setting
	projectID, projectNumber  string
	accountID, accountAddress string
	audit                     auditDetails
}

const (
	projectType = "cloudresourcemanager.googleapis.com/Project"
	accountType = "iam.googleapis.com/ServiceAccount"
)

// asset returns all that the line says, except its policy and its ancestors.
func (l *line) asset() (asset, error) {
	a := asset{name: l.fields[nameField].Text, assetType: l.fields[assetTypeField].Text, line: l.root.Line, skipped: l.otherContent}
	// Truncation is the only exception that Google documents, and another could be no better.
	a.truncated = len(l.fields[exceptionsField].Items()) > 0
	if l.fields[iamPolicyField] != nil {
		a.content |= policyContent
	}
	if l.fields[accessPolicyField] != nil {
		a.content |= accessPolicyContent
	}
	for _, inner := range [...]struct {
		field int
		kind  *documentKind
	}{{accessLevelField, levelKind}, {perimeterField, perimeterKind}} {
		if data := l.fields[inner.field]; data != nil {
			a.content |= accessPolicyContent
			if err := a.addDocument(inner.kind, data, l.isYAML); err != nil {
				return asset{}, doc.Within(data.Key, err)
			}
		}
	}
	if resource := l.fields[resourceField]; resource != nil {
		a.content |= resourceContent
		if err := a.addResource(l, resource); err != nil {
			return asset{}, doc.Within("resource", doc.Within("data", err))
		}
	}
	if constraints := l.fields[orgPolicyField]; constraints != nil {
		a.content |= orgPolicyContent
		a.skipped = cmp.Or(a.skipped, constraints.Key)
		for i := range constraints.Kids {
			a.detailed().settings = append(a.detailed().settings, constraintOf(a.name, l.owner(), &constraints.Kids[i]))
		}
	}
	if a.content == 0 && a.skipped == "" {
		a.skipped = withoutContent
	}
	return a, nil
}

// withoutContent counts what gcloud asset list prints when it is given no content type.
const withoutContent = "assets without content"

// owner returns the first of the line's ancestors, or "".
func (l *line) owner() string {
	if ancestors := l.fields[ancestorsField].Items(); len(ancestors) > 0 {
		return ancestors[0].Text
	}
	return ""
}

func (a *asset) detailed() *details {
	if a.details == nil {
		a.details = new(details)
	}
	return a.details
}

func (a *asset) addResource(l *line, resource *doc.Node) error {
	assetType := a.assetType
	a.parent = resource.Str("parent")
	data := detect.Find(resource, "data")
	if data == nil {
		data = &doc.Node{Line: resource.Line}
	}
	kind := kindOfAssetType(assetType)
	if kind == nil || kind.isResource {
		a.detailed().settings = []setting{settingOf(assetType, l.owner(), data)}
	}
	a.noteForAudits(assetType, data)
	if assetType == projectType {
		a.detailed().projectID = strings.Clone(detect.Find(data, "projectId").Str())
		a.projectNumber = strings.Clone(detect.Find(data, "projectNumber").Str())
	}
	if assetType == accountType {
		a.detailed().accountID = strings.Clone(detect.Find(data, "uniqueId").Str())
		a.accountAddress = strings.ToLower(strings.Clone(detect.Find(data, "email").Str()))
	}
	if kind != nil {
		return a.addDocument(kind, data, l.isYAML)
	}
	if !strings.HasPrefix(assetType, "cloudresourcemanager.googleapis.com/") || !naming.IsContainer(strings.TrimPrefix(a.name, hierarchy)) {
		a.skipped = assetType
	}
	return nil
}

func (a *asset) addDocument(kind *documentKind, data *doc.Node, isYAML bool) error {
	name := kind.nameOf(a.name, data)
	if name == "" {
		return doc.Errorf(data, gcpcanon.ErrWrongKind, "%s needs a name in an export, by which it is told from the others", kind.Noun)
	}
	if _, isAttached := attachmentPoint(name); kind == denyKind && !isAttached {
		return doc.Errorf(data, gcpcanon.ErrWrongKind, "the name %s does not say what the deny policy is attached to", usertext.Quote(name))
	}
	d, err := kind.store(doc.File{Roots: []doc.Node{*data}, IsYAML: isYAML})
	d.kind, d.name = kind, strings.Clone(name)
	a.detailed().documents = append(a.detailed().documents, d)
	return err
}

// appendPolicy appends the line's allow policy, packed, if it has one, and gives the
// asset its uses. It binds the policy to its shape, and makes no model, since this runs for
// nearly every line.
func (l *line) appendPolicy(kept []byte, a *asset) ([]byte, error) {
	root := l.fields[iamPolicyField]
	if root == nil {
		return kept, nil
	}
	// Another resource in this place must not pass for a policy that grants nothing.
	if root.Get("bindings") == nil {
		if _, err := detect.IAM.One(doc.FileOf(*root)); err != nil {
			return kept, doc.Within(root.Key, err)
		}
	}
	// Without these, a policy that was only written again is packed alike.
	root.DeleteFunc(func(field *doc.Node) bool { return field.Key == "etag" || field.Key == "version" })
	value, err := estate.PolicyModel().Bind(detect.Document{Root: root, IsYAML: l.isYAML})
	if err != nil {
		return kept, doc.Within(root.Key, err)
	}
	a.uses = estate.AppendUses(nil, value)
	start := len(kept)
	kept = value.AppendPacked(kept)
	if err := refuseUnreadable(policyBinder, value, len(kept)-start); err != nil {
		return kept, doc.Within(root.Key, onLine(root.Line, err))
	}
	return kept, nil
}

var policyBinder = binder.For[iampolicy.Policy]()

// onLine gives the error of a text that was not in the input the line from which it came.
func onLine(line int32, err error) error {
	if parseErr, ok := errors.AsType[*gcpcanon.ParseError](err); ok {
		parseErr.Line = int(line)
	}
	return err
}
