package principal

import (
	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/schema"
)

// Check reports what is wrong with a member wherever it stands. It returns
// false if it reported anything.
func Check(report *schema.Report, at schema.Place) bool {
	member := at.Str()
	parts := Split(member)
	switch fault := Fault(member); {
	case fault != "":
		report.Error(gcpcanon.CodeInvalidMember, at, "%s is not a member: %s", doc.Quote(member), fault)
	case parts.Deleted:
		report.Warn(gcpcanon.CodeDeletedMember, at, "%s was deleted; remove it unless it is to be restored", doc.Quote(member))
	case parts.Type == "":
		report.Warn(gcpcanon.CodeInvalidMember, at, "%s is of no known type and is compared exactly; check its spelling", doc.Quote(member))
	default:
		return true
	}
	return false
}
