package equivalence_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/iampolicy/dataset"
	"github.com/gcpcanon/gcpcanon/iampolicy/deny"
	"github.com/gcpcanon/gcpcanon/iampolicy/role"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/perimeter"
	"github.com/gcpcanon/gcpcanon/perimeter/level"
)

// TestOneModelIsSharedBetweenGoroutines calls every method of one model from several
// goroutines at once. It is meant for the race detector, and without that it still
// shows a call that changes a model.
func TestOneModelIsSharedBetweenGoroutines(t *testing.T) {
	share[iampolicy.Policy](t, equivalence.IAMPolicy)
	share[perimeter.Perimeter](t, equivalence.Perimeter)
	share[perimeter.Rules[perimeter.IngressRule]](t, equivalence.IngressRules)
	share[cloudrun.Workload](t, equivalence.CloudRun)
	share[function.Function](t, equivalence.Function)
	share[level.Level](t, equivalence.Level)
	share[deny.Policy](t, equivalence.DenyPolicy)
	share[dataset.AccessList](t, equivalence.Dataset)
	share[role.Role](t, equivalence.Role)
}

func share[M fmt.Stringer](t *testing.T, kind equivalence.Kind) {
	t.Helper()
	for seed := range 4 {
		var model, other M
		doc := equivtest.Documents(kind).Example(seed)
		changed := equivtest.Changed(kind, equivtest.Scrambled(kind, doc).Example(seed)).Example(seed)
		must(0, json.Unmarshal(doc, &model))
		must(0, json.Unmarshal(changed, &other))
		before := model.String() + other.String()
		testutil.InParallel(3, func(worker int) {
			c := newCaller(t, uint64(3*seed+worker))
			c.keep(reflect.ValueOf(other))
			for method, bound := range reflect.ValueOf(model).Methods() {
				c.call(kind.String()+"."+method.Name, bound, reflect.ValueOf(model))
			}
		})
		testutil.Equal(t, model.String()+other.String(), before)
	}
}
