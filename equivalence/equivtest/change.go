package equivtest

import (
	"cmp"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/equivalence"
)

// meaningful lists the text fields, and lists of text, whose value counts.
var meaningful = strings.Fields(`role members title description service exemptedMembers
	resources accessLevels restrictedServices allowedServices identities accessLevel resource serviceName method permission roles externalResources
	image args value mountPath path key serviceAccountName serviceAccount runtime entryPoint serviceAccountEmail`)

// Changed generates a document with one small change of meaning: a value
// edited, recased or removed, a condition narrowed, arguments swapped, or an
// unknown field added. The result is not equal to doc, which is as for
// [Shuffled].
func Changed(kind equivalence.Kind, doc []byte) *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		root := decode(doc)
		c := changer{text: string(doc), fresh: "changed"}
		for strings.Contains(strings.ToLower(c.text), c.fresh) {
			c.fresh += "x"
		}
		walk(kind, "", root, func(field string, o object) {
			// A binding without members says nothing, whatever it holds.
			if members, _ := o["members"].([]any); field == "bindings" && len(members) == 0 {
				delete(o, "condition")
				return
			}
			if field != "" || len(o) > 0 { // an unknown field alone is no document
				c.offer(field, o)
			}
		})
		if len(c.changes) == 0 { // the document is empty
			c.fresh += rapid.StringMatching(`[a-z]`).Draw(t, "suffix")
			return encode(cmp.Or(map[equivalence.Kind]*object{
				equivalence.IAMPolicy: {"auditConfigs": []any{object{"service": c.fresh}}},
				equivalence.CloudRun:  {"description": c.fresh},
				equivalence.Function:  {"description": c.fresh},
			}[kind], &object{"title": c.fresh}))
		}
		rapid.SampledFrom(c.changes).Draw(t, "change").apply()
		return encode(root)
	})
}

// A changer collects the changes that could be made to a document.
type changer struct {
	text    string
	fresh   string // a word that the document does not hold
	changes []change
}

type change struct {
	name  string
	apply func()
}

func (c change) GoString() string { return c.name }

func (c *changer) add(name string, apply func()) { c.changes = append(c.changes, change{name, apply}) }

func (c *changer) offer(field string, o object) {
	c.add("add an unknown field to "+field, func() { o[c.fresh+"Field"] = object{} })
	if expression := textAt(o, "expression"); field == "condition" {
		c.add("narrow the condition", func() { o["expression"] = "(" + expression + "\n) && " + c.fresh })
	}
	if args, _ := o["args"].([]any); len(args) > 1 && args[0] != args[1] {
		c.add("swap arguments", func() { args[0], args[1] = args[1], args[0] })
	}
	for _, key := range meaningful {
		switch value := o[key].(type) {
		case string:
			if key != "service" || field == "auditConfigs" { // elsewhere it is output
				c.offerText(key, value, func(text string) { o[key] = text })
			}
		case []any:
			for i := range value {
				text, _ := value[i].(string)
				c.offerText(key, text, func(text string) { value[i] = text })
				if strings.Count(strings.ToLower(c.text), strings.ToLower(string(encode(text)))) == 1 {
					c.add("remove from "+key, func() { o[key] = slices.Delete(value, i, i+1) })
				}
			}
		}
	}
}

func (c *changer) offerText(key, text string, set func(string)) {
	c.add("edit "+key, func() { set(text + c.fresh) })
	// Case counts everywhere but in an address, and so in a member's prefix.
	if upper := upperASCII(text); upper != text && !strings.Contains(c.text, string(encode(upper))) {
		c.add("recase "+key, func() { set(upper) })
	}
}
