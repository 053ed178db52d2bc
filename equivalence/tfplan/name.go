package tfplan

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// The state spells a target in full and the configuration may spell it short, so both are
// fitted to the template of its full resource name. Where in doubt a name is left as it is,
// which at worst reports a grant that did not move as a gain.

// unknownName stands in a target's name for a part that is unknown.
const unknownName = "(known after apply)"

// nameOf returns the name of a target from the attributes that identify it, and those of them
// that are unknown. It is the full resource name if the attributes fit the family's template.
func nameOf(family string, attributes []doc.Node) (name string, unknown []string) {
	values := map[string]string{}
	for _, attribute := range doc.Pointers(attributes) {
		switch {
		case isUnset(attribute):
		case holds(attribute, isUnknown):
			unknown = append(unknown, attribute.Key)
			values[attribute.Key] = unknownName
		case attribute.Kind == doc.String:
			values[attribute.Key] = attribute.Text
		default:
			values[attribute.Key] = string(attribute.JSON())
		}
	}
	slices.Sort(unknown)
	service, path, _ := strings.Cut(nameTemplates()[family], "/")
	t := template{family: family, segments: strings.Split(path, "/"), values: maps.Clone(values)}
	if service == "" || !t.fit(values) {
		return looseName(family, values), unknown
	}
	// A full name overrides the project and the location, so those need not be known.
	unknown = slices.DeleteFunc(unknown, func(key string) bool { return isScope(key) && t.values[key] != unknownName })
	filled, isFilled := t.fill(len(unknown) > 0)
	if !isFilled {
		return looseName(family, values), unknown
	}
	return "//" + service + ".googleapis.com/" + filled, unknown
}

// looseName returns a name that is no full one, and that only the same attributes have.
func looseName(family string, values map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		family += " " + key + "=" + strconv.Quote(values[key])
	}
	return family
}

func isScope(key string) bool {
	return key == "project" || key == "location" || key == "region" || key == "zone"
}

// A template is the path of a family's names, with the values of its variables.
type template struct {
	family   string
	segments []string
	values   map[string]string
}

// variableOf splits a segment such as "compute-{region}". A fixed one has no variable.
func variableOf(segment string) (prefix, variable string) {
	prefix, variable, _ = strings.Cut(segment, "{")
	return prefix, strings.TrimSuffix(variable, "}")
}

// fit reduces each value that was written to an ID, and takes the other IDs out of a longer spelling. It
// reports whether every attribute has a place in the template, and all agree.
func (t *template) fit(written map[string]string) bool {
	isFitted := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		end := slices.IndexFunc(t.segments, func(segment string) bool { return strings.HasSuffix(segment, "{"+key+"}") })
		if end < 0 {
			return false
		}
		ids, fits := t.idsIn(key, written[key], t.segments[:end+1])
		if !fits {
			return false
		}
		for variable, id := range ids {
			// The provider, too, lets a full name override the project and the location.
			isOverridden := isScope(variable) && variable == key && len(ids) == 1 && isFitted[variable]
			isRival := isFitted[variable] && t.values[variable] != id && (!isScope(variable) || t.values[variable] != written[variable])
			switch {
			case isOverridden:
			case isRival:
				return false
			default:
				t.values[variable], isFitted[variable] = id, true
			}
		}
	}
	return true
}

// idsIn returns the IDs in the value of one attribute, whose variable is in the last of some segments.
func (t *template) idsIn(key, value string, segments []string) (ids map[string]string, fits bool) {
	switch {
	case key == "managed_folder" || !strings.Contains(value, "/"):
		// A managed folder is a path, in which any word may stand.
		return map[string]string{key: value}, true
	case strings.HasPrefix(t.family, "storage_"):
		bucket := strings.TrimPrefix(value, "b/")
		return map[string]string{key: bucket}, !strings.Contains(bucket, "/")
	case strings.HasPrefix(value, "https://") || strings.HasPrefix(value, "v1/projects/"):
		// A self link, and the state of some families, put a host or a version first.
		value = value[max(strings.Index(value, "projects/"), 0):]
	}
	parts := strings.Split(value, "/")
	if listsIDs(t.family) && parts[0] != "projects" {
		segments = slices.DeleteFunc(slices.Clone(segments), func(segment string) bool { return !strings.Contains(segment, "{") })
	}
	// The provider does not take a tail of the path: to it, repos/app is the name of a repository.
	if len(parts) != len(segments) {
		return nil, false
	}
	ids = map[string]string{}
	for i, segment := range segments {
		prefix, variable := variableOf(segment)
		id, hasPrefix := strings.CutPrefix(parts[i], prefix)
		if !hasPrefix || (variable == "") != (id == "") {
			return nil, false
		}
		if variable != "" {
			ids[variable] = id
		}
	}
	return ids, true
}

// fill returns the path with the values in it. If some attribute is unknown, so is each
// variable that has no value.
func (t *template) fill(hasUnknown bool) (path string, isFilled bool) {
	filled := make([]string, len(t.segments))
	for i, segment := range t.segments {
		prefix, variable := variableOf(segment)
		value := t.values[variable]
		switch {
		case variable == "" || value != "":
		case hasUnknown:
			value = unknownName
		case t.family == "service_account":
			value = "-" // An account's address is unique, and IAM takes this for its project.
		default:
			return "", false
		}
		filled[i] = prefix + value
	}
	return strings.Join(filled, "/"), true
}

// listsIDs reports whether a family's attribute may list its IDs alone, as
// PROJECT/LOCATION/RING/KEY, or without the project if that is the provider's.
func listsIDs(family string) bool { return idLists[family] != "" }

var idLists = map[string]string{
	"kms_key_ring": "key_ring_id", "kms_crypto_key": "crypto_key_id", "healthcare_dataset": "dataset_id",
	"healthcare_dicom_store": "dicom_store_id", "healthcare_fhir_store": "fhir_store_id", "healthcare_hl7_v2_store": "hl7_v2_store_id",
}
