package equivtest

import (
	"fmt"

	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// sample draws a value that fits a shape and is not empty. It knows nothing of what
// the value is for, so Check may well find fault with it.
func (d drawer) sample(shape *schema.Type) any {
	switch shape.Describe().Kind {
	case "object", "list":
		return d.complete(shape, nil)
	case "map":
		return object{"sample": d.sample(shape.Elem())}
	case "int32":
		return d.between(1, 3)
	case "int64":
		return fmt.Sprint(d.between(1, 3))
	case "float":
		return 0.5
	case "bool":
		return true
	case "enum":
		return d.pick(shape.EnumNames()[1:]...)
	case "duration":
		return d.pick("5s", "1.5s")
	}
	return d.pick("sample", "other")
}

// complete gives every object in a value a sample for each field that it lacks.
func (d drawer) complete(shape *schema.Type, value any) any {
	switch shape.Describe().Kind {
	case "object":
		holder, exists := value.(object)
		if !exists {
			holder = object{}
		}
		for _, name := range shape.FieldNames() {
			if field := shape.At(name); !field.Describe().Ignored {
				holder[name] = d.complete(field, holder[name])
			}
		}
		return holder
	case "list":
		entries, _ := value.([]any)
		if len(entries) == 0 {
			entries = []any{nil}
		}
		for i, entry := range entries {
			entries[i] = d.complete(shape.Elem(), entry)
		}
		return entries
	}
	if value == nil {
		return d.sample(shape)
	}
	return value
}
