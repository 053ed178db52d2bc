package gcpcanon

import (
	"encoding/json"
	"slices"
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

// HasEtag reports whether the patch carries an etag, so that the server refuses
// it if someone else has written since the read. A patch without one overwrites
// whatever others did to the fields in its mask.
//
// A patch has no etag if the live resource had none. Functions never have one,
// and neither does a perimeter that was read through accesscontextmanagerpb,
// whose messages lack the field.
func (p Patch) HasEtag() bool { return slices.Contains(p.Mask, "etag") }
