package equivalence_test

import (
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestSDKHelpers(t *testing.T) {
	for _, c := range []struct {
		subject                   equivalence.Subject
		text, same, other, broken string
	}{
		{equivalence.IAMPolicy, `{"bindings":[{"role":"roles/a","members":["user:A@x.com"]}]}`, "bindings: [{role: roles/a, members: [user:a@x.com]}]", `{}`, ``},
		{equivalence.ConditionExpression, "true && request.host == 'x'", "(request.host == \"x\") && true\n", "true || request.host == 'x'", "true &&"},
		{equivalence.SecretsAnnotation, "b:projects/1/secrets/b,a:projects/111/secrets/a", "a:projects/example-app/secrets/a,b:projects/1/secrets/b", "", "a:b"},
	} {
		t.Run(c.subject.String(), func(t *testing.T) {
			numbers := gcpcanon.ProjectNumbers(map[string]string{"example-app": "111"})
			suppress, hash := equivalence.DiffSuppressFunc[any](c.subject, numbers), equivalence.SetHashFunc(c.subject, numbers)
			testutil.Equal(t, []bool{suppress("", c.text, c.same, nil), suppress("", c.text, c.other, nil), suppress("", c.broken, c.broken, nil)}, []bool{true, false, false})
			testutil.Equal(t, []bool{hash(c.text) == hash(c.same), hash(c.text) == hash(c.other), hash(c.text) >= 0}, []bool{true, false, true})

			state := equivalence.StateFunc(c.subject)
			testutil.Equal(t, suppress("", state(c.text), c.text, nil), true)
			testutil.Equal(t, state(c.broken), c.broken)

			validate := equivalence.ValidateFunc(c.subject)
			for value, faults := range map[any]int{c.text: 0, c.broken: 1, 7: 1} {
				warnings, errs := validate(value, "key")
				testutil.Equal(t, []int{len(warnings), len(errs)}, []int{0, faults})
			}
		})
	}
}
