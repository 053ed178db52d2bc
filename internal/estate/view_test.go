package estate_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/estate"
	"github.com/gcpcanon/gcpcanon/internal/naming"
	"github.com/gcpcanon/gcpcanon/internal/option"
	"github.com/gcpcanon/gcpcanon/internal/schema"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
	"github.com/gcpcanon/gcpcanon/internal/world"
)

func TestAStoredPolicyGivesTheGrantsOfABuiltOne(t *testing.T) {
	stored, built := estate.New(), estate.New()
	for i, binding := range []string{
		`{"role":"projects/1/roles/a","members":["user:Ana@example.com","projectViewer:app","deleted:user:B@example.com?uid=1"]}`,
		`{"role":"roles/a_withcond_1","members":["allUsers"]}`,
		`{"role":"roles/a","members":["allUsers"],"condition":{"title":"t","expression":"true"}}`,
		`{"role":"roles/a","members":["allUsers"],"future":1}`,
		`{"role":"roles/a","future":1}`,
		`{"members":["allUsers"],"future":1}`,
		`{"role":"roles/b","members":["allUsers"]}`,
	} {
		policy := testutil.Must(iampolicy.Parse([]byte(`{"bindings":[` + binding + `]}`)))
		stored.Resource(fmt.Sprint(i)).Policy = estate.Pack(policy.String())
		built.Attach(built.Resource(fmt.Sprint(i)), estate.Built(nil, policy))
	}
	grantsOf := func(e *estate.Estate) (all []string) {
		view := e.View(world.New(&option.Settings{Projects: naming.Projects{"app": "1"}}))
		var unpacker schema.Unpacker
		for _, r := range e.Resources() {
			for g := range view.Grants(r, &unpacker) {
				all = append(all, fmt.Sprint(r.Name, g))
			}
		}
		return slices.Sorted(slices.Values(all))
	}
	testutil.Equal(t, grantsOf(stored), grantsOf(built))
	testutil.Equal(t, len(grantsOf(stored)), 8)
}
