package runapi_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	functionsv1 "google.golang.org/api/cloudfunctions/v1"
	functionsv2 "google.golang.org/api/cloudfunctions/v2"
	runv1 "google.golang.org/api/run/v1"
	runv2 "google.golang.org/api/run/v2"
	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/cloudrun/runapi"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/equivalence/gcptest"
	"github.com/gcpcanon/gcpcanon/iampolicy"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

func must[T any](value T, err error) T { return testutil.Must(value, err) }

const (
	service      = "projects/example-app/locations/l/services/api"
	functionName = "projects/example-app/locations/l/functions/hello"
	runner       = "runner@example-app.iam.gserviceaccount.com"
	public       = `{"bindings":[{"role":"roles/run.invoker","members":["allUsers"]}]}`
)

// inVirtualTime runs a subtest whose pauses take no real time.
func inVirtualTime(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func setUp(t *testing.T, faults gcptest.Faults) (*gcptest.Fake, *runapi.Client) {
	t.Helper()
	fake := gcptest.New(faults)
	must(0, fake.Put(service, `{"name":"`+service+`"}`))
	client := must(runapi.NewClient(t.Context(), fake.Options()...))
	client.Logger = slog.New(slog.DiscardHandler)
	return fake, client
}

func makePublic(iampolicy.Policy) (iampolicy.Policy, error) { return iampolicy.Parse([]byte(public)) }

func isPublic(fake *gcptest.Fake) bool {
	return strings.Contains(string(fake.Policy(service)), "allUsers")
}

func recreate(fake *gcptest.Fake) {
	fake.Delete(service)
	must(0, fake.Put(service, `{"name":"`+service+`"}`))
}

// beforeRequest runs an action just before the request with this index.
func beforeRequest(fake *gcptest.Fake, index int, action func()) {
	var seen atomic.Int64
	fake.Intercept(func(gcptest.Request) error {
		if seen.Add(1) == int64(index+1) {
			action()
		}
		return nil
	})
}

func TestScenarioServiceReplaced(t *testing.T) {
	// An undisturbed call reads the uid and the policy, writes, reads the policy
	// three times, and reads the uid. It can see a clearing until the sixth.
	const requests, watched = 7, 6
	outcomes := map[bool]int{}
	for point := range requests {
		for late := range watched + 1 {
			for _, variant := range []string{"new", "already public", "every fault", "deleted for good"} {
				inVirtualTime(t, fmt.Sprint(variant, "/", point, "/", late), func(t *testing.T) {
					faults := gcptest.Faults{}
					if variant == "every fault" {
						faults = gcptest.BadDay(uint64(point*10 + late))
					}
					faults.LateClear = late
					fake, client := setUp(t, faults)
					if variant == "already public" {
						must(0, fake.PutPolicy(service, public))
					}
					beforeRequest(fake, point, func() {
						recreate(fake)
						if variant == "deleted for good" {
							fake.Delete(service)
						}
					})
					held, err := client.HoldPolicy(t.Context(), service, makePublic)
					outcomes[err == nil]++
					if err != nil {
						testutil.Equal(t, variant, "deleted for good")
						return
					}
					fake.Intercept(nil)
					for range watched { // any clearing that is still to come
						testutil.Equal(t, must(client.GetService(t.Context(), service)).UID(), held.UID)
					}
					testutil.Equal(t, isPublic(fake), true)
				})
			}
		}
	}
	testutil.Equal(t, outcomes[false], requests*(watched+1))

	inVirtualTime(t, "replaced again and again", func(t *testing.T) {
		fake, client := setUp(t, gcptest.Faults{})
		fake.Intercept(func(r gcptest.Request) error {
			if !strings.HasSuffix(r.Path, "IamPolicy") {
				recreate(fake)
			}
			return nil
		})
		testutil.Fails(t, testutil.ErrorOf(client.HoldPolicy(t.Context(), service, makePublic)), gcpcanon.ErrUnconfirmed)
	})
	inVirtualTime(t, "control: a plain write reports a false success", func(t *testing.T) {
		fake, _ := setUp(t, gcptest.Faults{LateClear: 2})
		recreate(fake)
		api := must(runv2.NewService(t.Context(), fake.Options()...)).Projects.Locations.Services
		var policy runv2.GoogleIamV1Policy
		must(0, json.Unmarshal([]byte(public), &policy))
		written := must(api.SetIamPolicy(service, &runv2.GoogleIamV1SetIamPolicyRequest{Policy: &policy}).Do())
		testutil.Equal(t, []int{len(written.Bindings), len(must(api.GetIamPolicy(service).Do()).Bindings)}, []int{1, 0})
	})
}

func TestScenarioFunctionAccount(t *testing.T) {
	documents := map[cloudrun.API]string{
		cloudrun.V1: `{"name":"` + functionName + `","status":"ACTIVE","future":1,"sourceUploadUrl":"https://x/a.zip?Signature=1","serviceAccountEmail":"` + runner + `"}`,
		cloudrun.V2: `{"name":"` + functionName + `","state":"ACTIVE","serviceConfig":{"future":1,"serviceAccountEmail":"` + runner + `"}}`,
	}
	env := map[string]string{"MODE": "live"}
	for api, document := range documents {
		inVirtualTime(t, string(api), func(t *testing.T) {
			for seed := range uint64(20) {
				faults := gcptest.BadDay(seed)
				faults.ActAs, faults.FailOperation = []string{runner}, 0
				fake, client := setUp(t, faults)
				must(0, fake.Put(functionName, document))
				live := must(client.GetFunction(t.Context(), api, functionName))
				desired := live.WithServiceAccount("").WithEnv(env)
				stored := must(client.UpdateFunction(t.Context(), must(function.PlanUpdate(live, desired))))
				testutil.Equal(t, stored.Diff(live.WithEnv(env)), nil)

				writes := len(fake.Writes())
				must(client.UpdateFunction(t.Context(), must(function.PlanUpdate(stored, desired))))
				testutil.Equal(t, len(fake.Writes()), writes)
			}
		})
		inVirtualTime(t, "control: "+string(api)+" with a sparse body", func(t *testing.T) {
			fake, client := setUp(t, gcptest.Faults{ActAs: []string{runner}})
			must(0, fake.Put(functionName, document))
			var err error
			if api == cloudrun.V1 {
				functions := must(functionsv1.NewService(t.Context(), fake.Options()...)).Projects.Locations.Functions
				_, err = functions.Patch(functionName, &functionsv1.CloudFunction{EnvironmentVariables: env}).UpdateMask("environmentVariables").Do()
			} else {
				functions := must(functionsv2.NewService(t.Context(), fake.Options()...)).Projects.Locations.Functions
				body := &functionsv2.Function{ServiceConfig: &functionsv2.ServiceConfig{EnvironmentVariables: env}}
				_, err = functions.Patch(functionName, body).UpdateMask("service_config.environment_variables").Do()
			}
			testutil.Equal(t, strings.Contains(fmt.Sprint(err), "actAs"), true)

			// A real lack of permission is not retried.
			live := must(client.GetFunction(t.Context(), api, functionName))
			_, err = client.UpdateFunction(t.Context(), must(function.PlanUpdate(live, live.WithServiceAccount("other@x.com"))))
			testutil.Equal(t, strings.Contains(fmt.Sprint(err), "actAs"), true)
			testutil.Equal(t, len(fake.Writes()), 2)
		})
	}
}

func TestNamesAreValidatedBeforeAnyRequest(t *testing.T) {
	fake, client := setUp(t, gcptest.Faults{})
	testutil.Fails(t, testutil.ErrorOf(client.HoldPolicy(t.Context(), "projects/example-app", makePublic)), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(client.GetFunction(t.Context(), "../v3", functionName)), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(client.UpdateFunction(t.Context(), function.Plan{API: cloudrun.V1, Name: functionName + ":call"})), gcpcanon.ErrInvalid)
	testutil.Equal(t, fake.Requests(), nil)
}

func through[T runapi.WorkloadType](w cloudrun.Workload) (cloudrun.Workload, error) {
	converted, err := runapi.ToAPI[T](w)
	if err != nil {
		return cloudrun.Workload{}, err
	}
	return runapi.FromAPI(converted)
}

func TestWorkloadsConvertToTheirOwnTypeOnly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, fits := equivtest.Workloads().Draw(t, "workload"), 0
		for _, convert := range []func(cloudrun.Workload) (cloudrun.Workload, error){
			through[runv1.Service], through[runv1.Job], through[runv1.WorkerPool],
			through[runv2.GoogleCloudRunV2Service], through[runv2.GoogleCloudRunV2Job], through[runv2.GoogleCloudRunV2WorkerPool],
		} {
			back, err := convert(w)
			if errors.Is(err, gcpcanon.ErrWrongKind) {
				continue
			}
			fits++
			if !errors.Is(err, gcpcanon.ErrLossy) || !strings.Contains(w.String(), "futureField") {
				testutil.Equal(t, w.Diff(must(back, err)), nil)
			}
		}
		testutil.Equal(t, fits, 1)
	})
	testutil.Equal(t, must(runapi.FromAPI(&runv2.GoogleCloudRunV2WorkerPool{})).Kind(), cloudrun.WorkerPool)
	testutil.Equal(t, must(runapi.FromAPI(&runv1.Job{})).API(), cloudrun.V1)
}

func TestFunctionsConvert(t *testing.T) {
	f := must(runapi.FunctionFromAPI(&functionsv2.Function{Name: functionName})).WithServiceAccount(runner)
	testutil.Equal(t, must(runapi.FunctionToAPI[functionsv2.Function](f)).ServiceConfig.ServiceAccountEmail, runner)
	testutil.Fails(t, testutil.ErrorOf(runapi.FunctionToAPI[functionsv1.CloudFunction](f)), gcpcanon.ErrWrongKind)

	plan := must(function.PlanUpdate(f, f.WithEnv(map[string]string{"A": "1"})))
	testutil.Equal(t, must(runapi.PlanToAPI[functionsv2.Function](plan)).ServiceConfig.ServiceAccountEmail, runner)
	testutil.Fails(t, testutil.ErrorOf(runapi.PlanToAPI[functionsv1.CloudFunction](plan)), gcpcanon.ErrWrongKind)

	lossy := must(function.Parse([]byte(`{"runtime":"go","future":{}}`)))
	testutil.Fails(t, testutil.ErrorOf(runapi.FunctionToAPI[functionsv1.CloudFunction](lossy)), gcpcanon.ErrLossy)
}

func TestTheBodyOfAPlanConvertsToItsOwnTypeOnly(t *testing.T) {
	live := must(cloudrun.Parse([]byte(`{"name":"projects/p/locations/l/services/s","etag":"e","template":{"containers":[{"image":"a"}]}}`)))
	plan := must(cloudrun.PlanUpdate(live, live.WithServiceAccount(runner)))
	body := must(runapi.WorkloadPlanToAPI[runv2.GoogleCloudRunV2Service](plan))
	testutil.Equal(t, []string{body.Template.ServiceAccount, body.Etag}, []string{runner, "e"})
	testutil.Fails(t, testutil.ErrorOf(runapi.WorkloadPlanToAPI[runv2.GoogleCloudRunV2Job](plan)), gcpcanon.ErrWrongKind)
	testutil.Fails(t, testutil.ErrorOf(runapi.WorkloadPlanToAPI[runv1.Service](plan)), gcpcanon.ErrWrongKind)
}
