package equivtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/iampolicy"
)

// Shuffled generates a document with its sets in another order, and no other
// change. doc must be API JSON: camelCase, and in no envelope.
func Shuffled(kind equivalence.Kind, doc []byte) *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		root := decode(doc)
		drawer{t}.shuffle(kind, root)
		return encode(root)
	})
}

// Scrambled generates what a server or a tool might make of a document: sets
// shuffled, bindings split, members and conditions respelled, aliases and
// volumes renamed, and empty fields, stamps and output added. The result is
// equal to doc, which is as for [Shuffled].
func Scrambled(kind equivalence.Kind, doc []byte) *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		d, root := drawer{t}, decode(doc)
		top, _ := root.(object)
		switch kind {
		case equivalence.CloudRun:
			d.scrambleWorkload(top, doc)
		case equivalence.Function:
			top["updateTime"] = "2030-01-01T00:00:00Z"
		default:
			d.scrambleAccess(kind, root)
		}
		d.shuffle(kind, root)
		return encode(root)
	})
}

// sets lists the fields whose order means nothing, and blocks the other fields
// that a transform goes into. It leaves unknown fields alone.
var (
	sets = strings.Fields(`bindings members auditConfigs auditLogConfigs exemptedMembers resources accessLevels restrictedServices
		allowedServices ingressPolicies egressPolicies identities sources operations methodSelectors roles externalResources
		env volumes volumeMounts items secretEnvironmentVariables secretVolumes`)
	blocks = strings.Fields(`condition spec ingressFrom ingressTo egressFrom egressTo vpcAccessibleServices
		template containers secret valueFrom valueSource secretKeyRef serviceConfig buildConfig`)
)

// walk visits each object, with the field that holds it or its list.
func walk(kind equivalence.Kind, field string, value any, visit func(field string, o object)) {
	switch value := value.(type) {
	case []any:
		for _, entry := range value {
			walk(kind, field, entry, visit)
		}
	case object:
		visit(field, value)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if slices.Contains(sets, key) || slices.Contains(blocks, key) || key == "status" && kind == equivalence.Perimeter {
				walk(kind, key, value[key], visit)
			}
		}
	}
}

func textAt(o any, key string) string {
	holder, _ := o.(object)
	text, _ := holder[key].(string)
	return text
}

func (d drawer) shuffle(kind equivalence.Kind, root any) {
	permute := func(value any) {
		list, _ := value.([]any)
		copy(list, rapid.Permutation(list).Draw(d.t, "order"))
	}
	d.between(0, 1) // rapid refuses a generator that draws nothing
	permute(root)
	walk(kind, "", root, func(_ string, o object) {
		for _, key := range sets {
			list, isList := o[key].([]any)
			names := map[string]bool{}
			for _, entry := range list {
				names[textAt(entry, "name")] = true
			}
			// Of two variables with one name, the last wins.
			if isList && (key != "env" || len(names) == len(list)) {
				permute(list)
			}
		}
	})
}

func (d drawer) scrambleAccess(kind equivalence.Kind, root any) {
	if top, isObject := root.(object); isObject && (kind == equivalence.IAMPolicy || kind == equivalence.Perimeter) {
		if top["etag"] = d.pick("BwYAAAAAAAI=", "BwYAAAAAAAM="); kind == equivalence.IAMPolicy {
			d.rebind(top)
		}
	}
	walk(kind, "", root, func(field string, o object) {
		for _, key := range []string{"members", "exemptedMembers", "identities"} {
			members, _ := o[key].([]any)
			for i, member := range members {
				members[i] = d.respellMember(fmt.Sprint(member))
			}
			if len(members) > 0 && d.oneIn(4) {
				o[key] = append(members, members[0])
			}
		}
		empty := map[string]object{
			"condition": {"description": ""}, "bindings": {"condition": nil}, "auditLogConfigs": {"exemptedMembers": []any{}},
			"ingressFrom": {"identityType": "IDENTITY_TYPE_UNSPECIFIED"}, "egressTo": {"roles": []any{}},
			"status": {"vpcAccessibleServices": object{"enableRestriction": false}},
		}[field]
		for key, value := range empty {
			if _, has := o[key]; !has && d.oneIn(2) {
				o[key] = value
			}
		}
		if expression := textAt(o, "expression"); field == "condition" && expression != "" {
			o["expression"] = d.respellExpression(expression)
		}
	})
}

// rebind splits some bindings in two, repeats some, and adds an empty one.
func (d drawer) rebind(policy object) {
	bindings, _ := policy["bindings"].([]any)
	for _, entry := range bindings {
		binding, _ := entry.(object)
		if members, _ := binding["members"].([]any); len(members) > 0 && d.oneIn(3) {
			copied, _ := decode(encode(binding)).(object)
			if bindings = append(bindings, copied); len(members) > 1 && d.oneIn(2) {
				binding["members"], copied["members"] = members[:1:1], members[1:]
			}
		}
	}
	policy["bindings"] = append(bindings, d.some(0, 1, func() any { return object{"role": "roles/browser", "members": []any{}} })...)
}

func (d drawer) respellMember(member string) string {
	typ, address, _ := strings.Cut(member, ":")
	isAddress := slices.Contains([]string{"user", "group", "serviceAccount"}, typ) && strings.Contains(address, "@") && !strings.Contains(address, "[")
	if !isAddress && typ != "domain" || !d.oneIn(2) {
		return member
	}
	return typ + ":" + upperASCII(address)
}

func upperASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, text)
}

func isCEL(text string) bool {
	_, err := iampolicy.CanonicalExpression(text)
	return err == nil
}

func (d drawer) respellExpression(expression string) string {
	if !isCEL(expression) || strings.Contains(expression, "//") {
		return expression
	}
	if !strings.ContainsAny(expression, `'\`) && d.oneIn(2) {
		expression = strings.ReplaceAll(expression, `"`, `'`)
	}
	// A cut inside parentheses or a string leaves parts that are not CEL.
	operator := " && "
	if strings.Contains(expression, " || ") {
		operator = " || "
	}
	operands := strings.Split(expression, operator)
	if !strings.Contains(expression, "?") && (operator == " || " || !strings.Contains(expression, "||")) &&
		!slices.ContainsFunc(operands, func(operand string) bool { return !isCEL(operand) }) {
		expression = strings.Join(rapid.Permutation(operands).Draw(d.t, "operands"), "\n "+operator)
	}
	return fmt.Sprintf(d.pick("%s", "  %s\n", "(%s) // reviewed"), expression)
}

func (d drawer) scrambleWorkload(workload object, doc []byte) {
	// A name that stands anywhere but in a reference may reach the container.
	renamed := func(name string, references int) string {
		if fresh := name + "-0a1b"; references == strings.Count(string(doc), `"`+name+`"`) && !strings.Contains(string(doc), fresh) && d.oneIn(2) {
			return fresh
		}
		return name
	}
	type reference struct {
		holder object
		key    string
	}
	volumes, secrets, annotations := map[string][]reference{}, map[string][]reference{}, object{}
	var secretVolumes []string
	walk(equivalence.CloudRun, "", workload, func(field string, o object) {
		switch items, _ := o["items"].([]any); {
		case field == "volumes" || field == "volumeMounts":
			if volumes[textAt(o, "name")] = append(volumes[textAt(o, "name")], reference{o, "name"}); o["secret"] != nil {
				secretVolumes = append(secretVolumes, textAt(o, "name"))
			}
		case field == "secretKeyRef":
			secrets[textAt(o, "name")] = append(secrets[textAt(o, "name")], reference{o, "name"})
		case field == "secret" && len(items) > 0:
			secrets[textAt(o, "secretName")] = append(secrets[textAt(o, "secretName")], reference{o, "secretName"})
		case field == "template" && o["metadata"] != nil:
			metadata, _ := o["metadata"].(object)
			annotations, _ = metadata["annotations"].(object)
		}
	})
	rename := func(name string, references []reference) string {
		fresh := renamed(name, len(references))
		for _, r := range references {
			r.holder[r.key] = fresh
		}
		return fresh
	}
	for _, name := range secretVolumes {
		rename(name, volumes[name])
	}
	if annotation := textAt(annotations, secretsAnnotation); annotation != "" {
		entries := strings.Split(annotation, ",")
		for i, entry := range entries {
			alias, path, _ := strings.Cut(entry, ":")
			entries[i] = rename(alias, secrets[alias]) + ":" + path
		}
		annotations[secretsAnnotation] = strings.Join(rapid.Permutation(entries).Draw(d.t, "aliases"), ",")
	}
	if metadata, isV1 := workload["metadata"].(object); isV1 {
		metadata["uid"], workload["status"] = d.pick("uid-1", "uid-2"), object{"observedGeneration": 7}
	} else if workload["template"] != nil {
		workload["uid"], workload["generation"] = d.pick("uid-1", "uid-2"), "7"
	}
}
