package schema

import "github.com/gcpcanon/gcpcanon/internal/option"

// A Description is what a shape and its rules say about one type. Package
// equivtest derives its generators from it. A test compares it with a stored
// copy for every kind that has a fingerprint, since a change would alter
// fingerprints.
type Description struct {
	// Kind is any, text, int32, int64, float, bool, enum, duration, object, map or list.
	Kind string
	// Numbered says that the values of an enum may be given by their numbers.
	Numbered bool
	// Verbatim says that the wire form keeps the order of lists and explicit zeros.
	Verbatim bool
	// IgnoresOthers says that the fields which an object does not declare never count.
	IgnoresOthers bool

	// The remaining fields say whether the [Effect] of the same name applies.
	Ignored, Descriptive, Present, SentEmpty bool
	Set, Keyed                               bool
	SortBy                                   []string
	Joined                                   string // This is the name of the inner set.
	Spelled                                  string // This is the name of the effect.
	Default                                  []byte // This is JSON.
}

// Describe returns what is said about the type itself, and not about its parts.
func (t *Type) Describe() Description {
	return Description{
		Kind: t.kind.String(), Numbered: t.numbered, Verbatim: t.verbatim, IgnoresOthers: t.others != nil,
		Ignored: t.ignored, Descriptive: t.descriptive, Present: t.present, SentEmpty: t.sentEmpty,
		Set: t.order == set, Keyed: t.order == keyed, SortBy: t.sortBy,
		Joined: t.join, Spelled: t.keyName, Default: t.fallback.JSON(),
	}
}

// SpellingKey returns the text by which a value of the type is compared when no
// option is given.
func (t *Type) SpellingKey(text string) string {
	if t.key == nil {
		return text
	}
	return t.key(text, new(option.Settings))
}
