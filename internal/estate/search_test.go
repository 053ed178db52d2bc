package estate

import (
	"math"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/internal/binder"
	"github.com/gcpcanon/gcpcanon/internal/detect"
	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/proof"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

const (
	grantOnHost = `{"bindings":[{"role":"roles/a","members":["user:ana@x.com"],"condition":{"expression":"request.host == 'a'"}}]}`
	denyToAll   = `{"rules":[{"denyRule":{"deniedPrincipals":["principalSet://goog/public:all"],"deniedPermissions":["storage.googleapis.com/objects.get"]}}]}`
)

// Pack returns an allow policy as a resource holds it.
func Pack(text string) schema.Packed {
	return Stored(nil, detect.IAM, text).packed
}

// Stored returns a document as an export holds it.
func Stored(origin *gcpcanon.Origin, kind *detect.Kind, text string) Document {
	value := testutil.Must(binder.Model(kind).BindOne(testutil.Must(doc.Read([]byte(text)))))
	return Packed(origin, kind, schema.Packed(value.AppendPacked(nil)))
}

func comparisonOf(before, after *Estate) *comparison {
	w := world.New(new(option.Settings))
	return &comparison{old: newSide(before, w), new: newSide(after, w), world: w}
}

// exhaust spends all that a budget has for a whole comparison.
func exhaust(budget *proof.Budget) {
	for budget.Begin(); !budget.Exhausted(); budget.Begin() {
		budget.Spend(math.MaxInt)
	}
}

func TestASearchWithoutBudgetIsInDoubtAndLeavesTheOtherWhole(t *testing.T) {
	var old, new Estate
	old.Attach(old.Resource("r"), Stored(nil, detect.Deny, denyToAll))
	new.Resource("r").Policy = Pack(grantOnHost)
	searches := comparisonOf(&old, &new).searches(new.Find("r"))
	exhaust(&searches[0].record.Budget)
	searches[0].ownGrants()
	searches[0].ownDenials()

	testutil.Equal(t, len(searches[0].record.Gains), 0)
	testutil.Equal(t, len(searches[0].record.Doubts), 2)
	for _, doubt := range searches[0].record.Doubts {
		testutil.Equal(t, doubt.Code, gcpcanon.DoubtTooComplex)
		testutil.Equal(t, doubt.Effect, gcpcanon.MayGain)
	}
	testutil.Equal(t, searches[1].record.Exhausted(), false)
}

func TestWhatMovesShareDoesNotDependOnTheBudgetOfTheFirst(t *testing.T) {
	var old, new Estate
	old.Resource("r").Parent = old.Resource("from")
	new.Resource("r").Parent = new.Resource("to")
	new.Resource("to").Policy = Pack(grantOnHost)
	s := comparisonOf(&old, &new).searches(new.Find("r"))[0]
	exhaust(&s.record.Budget)
	s.inheritedChanges()

	// The grant is a proved gain on the new parent, so the move has nothing to add.
	testutil.Equal(t, s.record.IsEmpty(), true)
}
