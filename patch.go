package gcpcanon

import (
	"encoding/json"
	"strings"
)

// A Patch is the request that turns a live resource into the desired one. The
// zero Patch means that there is nothing to write.
type Patch struct {
	// Body is the resource to send. A field that is to be cleared is in Mask,
	// and in Body either absent or explicitly empty.
	Body json.RawMessage `json:"body,omitempty"`
	// Mask lists the paths of the fields to write, in camelCase.
	Mask []string `json:"mask,omitempty"`
}

// IsEmpty reports whether there is nothing to write.
func (p Patch) IsEmpty() bool { return len(p.Mask) == 0 }

// UpdateMask returns Mask as the updateMask parameter takes it.
func (p Patch) UpdateMask() string { return strings.Join(p.Mask, ",") }
