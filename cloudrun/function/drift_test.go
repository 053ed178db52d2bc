package function_test

import (
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestTheLastAppliedSourceSettlesAV2Source(t *testing.T) {
	from := func(bucket, object string) function.Function {
		return with(`"serviceConfig":{"serviceAccountEmail":"a@x.com"},"buildConfig":{"source":{"storageSource":{"bucket":"` + bucket + `","object":"` + object + `"}}}`)
	}
	mask := func(live, desired function.Function) string {
		return must(function.PlanUpdate(live, desired)).UpdateMask()
	}
	live, applied := from("gcf-v2-sources-111-us-east1", "f/function-source.zip"), from("mine", "1.zip")
	settled := live.WithAppliedSource(applied)
	testutil.Equal(t, []string{mask(live, applied), mask(settled, applied), mask(settled, from("mine", "2.zip"))}, []string{"buildConfig.source", "", "buildConfig.source"})
	testutil.Equal(t, []int{len(applied.Drift(live)), len(applied.Drift(settled))}, []int{2, 0})

	// A source that is not the server's copy is known, and outranks the caller's word.
	testutil.Equal(t, mask(from("theirs", "1.zip").WithAppliedSource(applied), applied), "buildConfig.source")
	for _, silent := range []function.Function{{}, with(`"buildConfig":{}`)} {
		testutil.Equal(t, live.WithAppliedSource(silent).String(), live.String())
	}
}

func TestPlanKeepsUnknownFieldsInsideListEntries(t *testing.T) {
	v2 := func(future, version, value string) function.Function {
		return with(strings.NewReplacer("$F", future, "$N", version, "$V", value).Replace(`
			"eventTrigger":{"eventFilters":[{$F"attribute":"a","value":"$V"}]},
			"serviceConfig":{"serviceAccountEmail":"a@x.com","directVpcNetworkInterface":[{$F"network":"$V"}],
				"secretEnvironmentVariables":[{$F"key":"A","secret":"s","version":"$N"}],
				"secretVolumes":[{$F"mountPath":"/a","secret":"s","versions":[{$F"path":"k","version":"$N"}]}]}`))
	}
	const future = `"future":{"x":[1]},`
	live := v2(future, "1", "old")
	plan := must(function.PlanUpdate(live, v2("", "2", "new")))
	stored := must(function.Parse(testutil.ApplyPatch(must(live.MarshalJSON()), plan.Body, plan.Mask)))
	testutil.Equal(t, stored.String(), v2(future, "2", "new").String())
	testutil.Equal(t, must(function.PlanUpdate(live, v2("", "1", "old"))).Mask, nil)
}

func TestPlanKeepsWhatIsSetAside(t *testing.T) {
	option := must(gcpcanon.IgnorePaths(`labels["goog-*"]`, "maxInstances", `secretEnvironmentVariables["THEIRS"]`))
	const theirs, ours = `{"key":"THEIRS","secret":"s","version":"1"}`, `{"key":"OURS","secret":"s","version":"1"}`
	live := with(`"serviceAccountEmail":"a@x.com","labels":{"goog-a":"1","team":"a"},"maxInstances":3,"secretEnvironmentVariables":[` + theirs + `]`)
	desired := with(`"labels":{"team":"b"},"maxInstances":9,"secretEnvironmentVariables":[` + ours + `]`)
	plan := must(function.PlanUpdate(live, desired, option))
	stored := must(function.Parse(testutil.ApplyPatch(must(live.MarshalJSON()), plan.Body, plan.Mask)))
	testutil.Equal(t, stored.String(),
		with(`"serviceAccountEmail":"a@x.com","labels":{"goog-a":"1","team":"b"},"maxInstances":3,"secretEnvironmentVariables":[`+theirs+`,`+ours+`]`).String())
	testutil.Equal(t, desired.Drift(stored, option).String(), "")
}

func TestDefaultAccountOfAProjectInADomain(t *testing.T) {
	for _, project := range []string{"example.com:app", "111"} {
		f := must(function.Parse([]byte("name: projects/" + project + "/locations/l/functions/f")))
		account := must(f.DefaultServiceAccount(gcpcanon.ProjectNumbers(map[string]string{"example.com:app": "111"})))
		testutil.Equal(t, account, "app.example.com@appspot.gserviceaccount.com")
	}
}

func TestAlign(t *testing.T) {
	const prior = `{"timeout":"9s","entry_point":"f",` + name + `,"environment_variables":{"Z":"1","A":"1"}}`
	testutil.Equal(t, string(must(with(`"timeout":"9.000s","environmentVariables":{"A":"1","Z":"1"}`).Align([]byte(prior)))), prior)
	testutil.Equal(t, string(must(with(`"entryPoint":"f","timeout":"9.000s","environmentVariables":{"A":"2","Z":"1"}`).Align([]byte(prior)))),
		strings.Replace(prior, `"A":"1"`, `"A":"2"`, 1))
}
