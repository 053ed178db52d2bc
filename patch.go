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
// A patch has no etag if the live resource had none. Functions and access levels
// never have one, and neither does a perimeter that was read through
// accesscontextmanagerpb, whose messages lack the field.
func (p Patch) HasEtag() bool { return slices.Contains(p.Mask, "etag") }

// Warning returns a sentence to show to a user before a patch without an etag is
// sent. It is "" for a patch that has one, or that is empty.
func (p Patch) Warning() string {
	if p.IsEmpty() || p.HasEtag() {
		return ""
	}
	return "this update has no etag, so it overwrites any change that someone else has made to " +
		strings.Join(p.Mask, ", ") + " since the resource was read"
}
