package equivtest

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Shuffled generates a document with its sets in another order, and no other
// change. doc must be API JSON: camelCase, and in no envelope.
func Shuffled(kind equivalence.Kind, doc []byte) *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		root := decode(doc)
		drawer{t}.shuffle(root, sitesOf(kind, root))
		return encode(root)
	})
}

// Scrambled generates what a server or a tool might make of a document: sets
// shuffled, bindings split, members and conditions respelled, aliases and
// volumes renamed, and the addition of empty fields, defaults, the labels and
// annotations that tools add, and output-only fields. The result is always
// equal to doc. As for [Shuffled], doc must be API JSON.
func Scrambled(kind equivalence.Kind, doc []byte) *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		d, root := drawer{t}, decode(doc)
		if top, isObject := root.(object); isObject && generatorOf(kind).scramble != nil {
			generatorOf(kind).scramble(d, top)
		}
		sites := sitesOf(kind, root)
		// The sites are visited backwards, so that an entry is copied only after
		// everything inside it has been scrambled.
		for _, at := range slices.Backward(sites) {
			d.scramble(at)
		}
		d.shuffle(root, sites)
		return encode(root)
	})
}

func (d drawer) shuffle(root any, sites []site) {
	d.between(0, 1) // rapid refuses a generator that draws nothing.
	documents, _ := root.([]any)
	d.permute(documents)
	for _, at := range sites {
		for _, name := range at.shape.FieldNames() {
			if list := listAt(at.value, name); len(list) > 1 && mayBeReordered(at.shape.At(name), list) {
				d.permute(list)
			}
		}
	}
}

func (d drawer) permute(list []any) {
	if len(list) > 1 {
		copy(list, rapid.Permutation(list).Draw(d.t, "order"))
	}
}

func mayBeReordered(shape *schema.Type, list []any) bool {
	rules := shape.Describe()
	if !rules.Keyed {
		return rules.Set
	}
	// If two entries have one key, such as two variables with one name, the last
	// wins. Such a list therefore cannot be shuffled.
	keys := map[string]bool{}
	for _, entry := range list {
		keys[shape.At(rules.SortBy[0]).SpellingKey(textAt(entry, rules.SortBy[0]))] = true
	}
	return len(keys) == len(list)
}

// scramble rewrites the fields of one site in the ways that their rules allow.
func (d drawer) scramble(at site) {
	var unset []string
	for _, name := range at.fields() {
		shape := at.shape.At(name)
		value, isSet := at.value[name]
		if !isSet || shape.Describe().Ignored {
			unset = append(unset, name)
			continue
		}
		switch value := value.(type) {
		case string:
			at.value[name] = d.respell(shape, value)
		case []any:
			if shape.Describe().Kind == "list" {
				at.value[name] = d.scrambleList(shape, value)
			}
		}
	}
	for i := 0; i < 2 && len(unset) > 0 && d.oneIn(2); i++ {
		d.sayNothing(at, d.pick(unset...))
	}
}

// sayNothing gives a field a value that means the same as none.
func (d drawer) sayNothing(at site, name string) {
	shape := at.shape.At(name)
	switch rules := shape.Describe(); {
	case rules.Ignored:
		at.value[name] = d.sample(shape)
	case rules.Default != nil:
		at.value[name] = decode(rules.Default)
	case at.isMap(): // In a map, an empty value differs from a missing key.
	case rules.Present || d.oneIn(4):
		at.value[name] = nil
	default:
		at.value[name] = emptyValue(shape)
	}
}

func emptyValue(shape *schema.Type) any {
	switch shape.Describe().Kind {
	case "object", "map":
		return object{}
	case "list":
		return []any{}
	case "int32", "int64", "float":
		return 0
	case "bool":
		return false
	case "enum":
		return shape.EnumNames()[0]
	case "text":
		return ""
	}
	return nil
}

func (d drawer) scrambleList(shape *schema.Type, list []any) []any {
	rules := shape.Describe()
	// An entry with a name of its own, such as a rule, is not repeated, because
	// tests that use the result may count such entries.
	isNamed := len(rules.SortBy) > 0 && rules.Joined == ""
	if rules.Set && !isNamed && len(list) > 0 && d.oneIn(4) {
		list = append(list, decode(encode(list[0])))
	}
	for i, entry := range list {
		if text, isText := entry.(string); isText {
			list[i] = d.respell(shape.Elem(), text)
		}
	}
	if rules.Joined != "" {
		list = d.split(list, rules.Joined)
		list = append(list, d.some(0, 1, func() any { return object{rules.Joined: []any{}} })...)
	}
	return list
}

// split divides some entries into two copies that each hold a part of the inner
// set, as when one binding becomes two with half the members each.
func (d drawer) split(list []any, inner string) []any {
	for _, entry := range list {
		whole, _ := entry.(object)
		items := listAt(whole, inner)
		if len(items) < 2 || !d.oneIn(3) {
			continue
		}
		part, _ := decode(encode(whole)).(object)
		whole[inner], part[inner] = items[:1:1], items[1:]
		list = append(list, part)
	}
	return list
}
