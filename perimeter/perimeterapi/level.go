package perimeterapi

import (
	acm "google.golang.org/api/accesscontextmanager/v1"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/apiconv"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// LevelFromAPI converts an access level from Google's type.
func LevelFromAPI(l *acm.AccessLevel) (level.Level, error) { return apiconv.From[level.Level](l) }

// LevelToAPI converts an access level to Google's type.
func LevelToAPI(l level.Level) (*acm.AccessLevel, error) {
	return apiconv.To[acm.AccessLevel](l, "createTime", "updateTime")
}

// LevelPatchToAPI is [PatchToAPI] for a patch from [level.PlanUpdate]. A level has no
// etag, so sending it overwrites whatever others have done to the fields in its mask.
func LevelPatchToAPI(patch gcpcanon.Patch) (*acm.AccessLevel, error) {
	return apiconv.Unmarshal[acm.AccessLevel](patch.Body)
}

// AlignLevel is [Align] for an access level.
func AlignLevel(prior, live *acm.AccessLevel) (*acm.AccessLevel, error) {
	return apiconv.Align[level.Level](prior, live)
}
