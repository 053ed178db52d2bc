package inventory

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/usertext"
)

// Diff returns what changed between e and a newer export, by meaning, sorted by the names
// of the assets. Each path starts with such a name in brackets:
//
//   - [NAME] is an asset that was added or removed, with all that is known of it.
//   - [NAME].parent is a move. What stands below the asset moves with it, and is not listed.
//   - [NAME].iamPolicy… and [NAME].resource… are changes in its policy and in its content.
//   - [NAME].unknown says that an export does not show all of it, so it may have changed.
//
// Content that [Export.Skipped] counts is not compared. For exports that were read, it
// fails only if the context ends.
func (e *Export) Diff(ctx context.Context, new *Export, opts ...gcpcanon.Option) (gcpcanon.Diff, error) {
	if err := refuseUnread(e, new); err != nil {
		return nil, err
	}
	names, err := namesToCompare(ctx, e, new)
	if err != nil {
		return nil, err
	}
	opts = worldOf(opts, e, new).Options()
	return estate.Collect(ctx, names, func(name string) []gcpcanon.Change {
		return diffAsset(doc.Entry("", usertext.Quote(name)), e.state(name), new.state(name), opts)
	})
}

// namesToCompare returns, sorted, the names of all assets but the many that are plainly the same.
func namesToCompare(ctx context.Context, old, new *Export) ([]string, error) {
	var names []string
	for _, pair := range [][2]*Export{{old, new}, {new, old}} {
		e, other := pair[0], pair[1]
		changed, err := estate.Collect(ctx, e.estate.Resources(), func(r *estate.Resource) []string {
			counterpart := other.estate.Find(r.Name)
			if counterpart != nil && r.Policy == counterpart.Policy && r.ParentName() == counterpart.ParentName() && r.Gaps() == nil {
				return nil
			}
			return []string{r.Name}
		})
		if err != nil {
			return nil, err
		}
		names = slices.AppendSeq(append(names, changed...), maps.Keys(e.documents))
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// A state is all that one export says of one name.
type state struct {
	resource *estate.Resource // It is nil if the name is not that of a resource.
	policy   document
	content  document
	// unknown says why the export does not show all of the asset, or is "".
	unknown string
	// hiddenVersion is the etag of a deny policy that shows no rules. It is the only sign
	// that they changed.
	hiddenVersion string
}

func (e *Export) state(name string) state {
	s := state{resource: e.estate.Find(name), content: e.documents[name]}
	if s.resource != nil && s.resource.Policy != "" {
		s.policy = policyDocument(s.resource.Policy)
	}
	if s.content.kind == denyKind {
		s.hiddenVersion, _ = s.content.hiddenRules()
	}
	for _, gap := range s.resource.Gaps() {
		// Only a parent that is disputed can hide anything.
		if gap.Hides == estate.Anything {
			s.unknown = gap.Detail
		}
	}
	if e.truncated[name] {
		s.unknown = "truncated"
	}
	return s
}

// exists reports whether the export has the asset, and it is of a kind that is compared.
func (s state) exists() bool {
	isContainer := s.resource != nil && strings.HasPrefix(s.resource.Name, hierarchy) && naming.IsContainer(s.resource.Name[len(hierarchy):])
	return isContainer || s.policy.kind != nil || s.content.kind != nil || s.unknown != ""
}

func (s state) parent() json.RawMessage {
	if s.resource == nil || s.resource.Parent == nil {
		return nil
	}
	return textJSON(s.resource.ParentName())
}

func textJSON(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	node := doc.Text(text)
	return node.JSON()
}

func (d document) canonical(opts []gcpcanon.Option) json.RawMessage {
	if d.kind == nil {
		return nil
	}
	return d.kind.canonical(d.json(), opts)
}

// whole returns the asset as one JSON object, or nil if the export lacks it.
func (s state) whole(opts []gcpcanon.Option) json.RawMessage {
	if !s.exists() {
		return nil
	}
	var members []string
	add := func(key string, value json.RawMessage) {
		if value != nil {
			members = append(members, `"`+key+`":`+string(value))
		}
	}
	add("parent", s.parent())
	add("iamPolicy", s.policy.canonical(opts))
	add("resource", s.content.canonical(opts))
	add("unknown", textJSON(s.unknown))
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

func diffAsset(path string, old, new state, opts []gcpcanon.Option) gcpcanon.Diff {
	isOnBothSides := old.resource != nil && new.resource != nil || old.exists() && new.exists()
	if !isOnBothSides {
		return change(path, old.whole(opts), new.whole(opts))
	}
	var diff gcpcanon.Diff
	if string(old.parent()) != string(new.parent()) {
		diff = change(path+".parent", old.parent(), new.parent())
	}
	diff = append(diff, diffDocument(path+".iamPolicy", old.policy.orEmptyPolicy(), new.policy.orEmptyPolicy(), opts)...)
	diff = append(diff, diffDocument(path+".resource", old.content, new.content, opts)...)
	if old.hiddenVersion != "" && new.hiddenVersion != "" && old.hiddenVersion != new.hiddenVersion {
		new.unknown = cmp.Or(new.unknown, "the deny policy was written again, and shows no rules")
	}
	return append(diff, change(path+".unknown", textJSON(old.unknown), textJSON(new.unknown))...)
}

// orEmptyPolicy makes no policy the same as one that grants nothing.
func (d document) orEmptyPolicy() document {
	if d.kind == nil {
		return document{kind: policyKind, text: "{}"}
	}
	return d
}

func diffDocument(path string, old, new document, opts []gcpcanon.Option) gcpcanon.Diff {
	if old.kind != new.kind {
		return change(path, old.canonical(opts), new.canonical(opts))
	}
	diff := old.diff(new, opts)
	for i, c := range diff {
		if c.Path != "" && c.Path[0] != '[' {
			c.Path = "." + c.Path
		}
		diff[i].Path = path + c.Path
	}
	return diff
}

// change returns the change between two values, or none if both are absent.
func change(path string, old, new json.RawMessage) gcpcanon.Diff {
	c := gcpcanon.Change{Op: gcpcanon.Changed, Path: path, Old: old, New: new}
	switch {
	case old == nil && new == nil:
		return nil
	case old == nil:
		c.Op = gcpcanon.Added
	case new == nil:
		c.Op = gcpcanon.Removed
	}
	return gcpcanon.Diff{c}
}
