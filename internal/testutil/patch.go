// Package testutil holds the helpers that this module's tests share.
package testutil

import (
	"encoding/json"
	"errors"

	"github.com/gcpcanon/gcpcanon/internal/fieldmask"
)

// ApplyPatch returns a stored resource with the masked fields of body written
// to it. It panics if either is not a JSON object.
func ApplyPatch(stored, body []byte, mask []string) []byte {
	if len(mask) == 0 {
		return stored
	}
	var resource, sent map[string]any
	if err := errors.Join(json.Unmarshal(stored, &resource), json.Unmarshal(body, &sent)); err != nil {
		panic(err)
	}
	return Must(json.Marshal(fieldmask.Apply(resource, sent, mask)))
}
