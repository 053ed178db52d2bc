package cloudrun_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/equivalence"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Seeded(m) }

func must[T any](value T, err error) T { return testutil.Must(value, err) }

func parse(text string) cloudrun.Workload { return must(cloudrun.Parse([]byte(text))) }

func decode(w cloudrun.Workload, into any) { must(0, json.Unmarshal(must(w.MarshalJSON()), into)) }

// v1 returns a service of project 111 with aliases and the fields of its pod.
func v1(aliases, pod string) cloudrun.Workload {
	return parse(fmt.Sprintf(`{"kind":"Service","metadata":{"namespace":"111"},
		"spec":{"template":{"metadata":{"annotations":{"run.googleapis.com/secrets":%q}},"spec":{%s}}}}`, aliases, pod))
}

func v2(template string) cloudrun.Workload {
	return parse(`{"name":"projects/111/locations/l/services/api","template":{` + template + `}}`)
}

func container(fields string) string { return `"containers":[{` + fields + `}]` }

func envFrom(name string) string {
	return container(`"env":[{"name":"DB","valueFrom":{"secretKeyRef":{"name":"` + name + `","key":"3"}}}]`)
}

func mounted(secret string) string {
	return container(`"volumeMounts":[{"name":"v","mountPath":"/s"}]`) + `,"volumes":[{"name":"v","secret":{` + secret + `}}]`
}

const vaultDB = "projects/222/secrets/db"

func TestEquality(t *testing.T) {
	cpu := func(amount, concurrency string) cloudrun.Workload {
		return v2(container(`"resources":{"limits":{"cpu":"`+amount+`"}}`) + concurrency)
	}
	for i, c := range []struct {
		a, b  cloudrun.Workload
		equal bool
	}{
		{v1("a:"+vaultDB+",unused:projects/3/secrets/x", envFrom("a")), v1("b:"+vaultDB, envFrom("b")), true},
		{v1("Service:"+vaultDB, envFrom("Service")), v1("b:"+vaultDB, envFrom("b")), true},
		{v1("a:projects/111/secrets/db", envFrom("a")), v1("", envFrom("db")), true},
		{v1("db:"+vaultDB, envFrom("db")), v1("", envFrom("db")), false},
		{v1("db:"+vaultDB, envFrom("db")), v1("", envFrom(vaultDB)), false},
		{v1("a:projects/example-app/secrets/db", envFrom("a")), v1("", envFrom("db")), false},
		{v1("a:"+vaultDB, envFrom("a")), v1("a:"+vaultDB+"/versions/1", envFrom("a")), false},
		{v1("a:projects/3/secrets/x,a:"+vaultDB, envFrom("a")), v1("a:"+vaultDB, envFrom("a")), false},
		{v1("a:"+vaultDB, mounted(`"secretName":"a"`)), v1("b:"+vaultDB, mounted(`"secretName":"b"`)), false},
		{v1("a:"+vaultDB, envFrom("a")+`,"future":"a"`), v1("b:"+vaultDB, envFrom("b")+`,"future":"a"`), false},
		{v1("", mounted(`"secretName":"a","defaultMode":292`)), v1("", mounted(`"secretName":"a"`)), true},
		{v1("", mounted(`"secretName":"a","defaultMode":444`)), v1("", mounted(`"secretName":"a"`)), false},
		{v2(container(`"env":[{"name":"A","value":"1"},{"name":"A","value":"2"}]`)), v2(container(`"env":[{"name":"A","value":"2"},{"name":"A","value":"1"}]`)), false},
		{v2(`"containers":[{"image":"a"},{"image":"b"}]`), v2(`"containers":[{"image":"b"},{"image":"a"}]`), false},
		{v2(container(`"resources":{"cpuIdle":false}`)), v2(container(``)), false},
		{v2(`"volumes":[{"name":"v","emptyDir":{}}]`), v2(`"volumes":[{"name":"v"}]`), false},
		{v2(`"labels":{"a":""}`), v2(``), false},
		{v2(`"timeout":"300.000s"`), v2(``), true},
		{v2(`"timeout":"30s"`), v2(`"timeout":"3s"`), false},
		{cpu("1", `,"maxInstanceRequestConcurrency":80`), cpu("1000m", ""), true},
		{cpu("0.5", `,"maxInstanceRequestConcurrency":1`), cpu("500m", ""), true},
		{cpu("2", `,"maxInstanceRequestConcurrency":80`), cpu("2", ""), false},
		{cpu("2", `,"maxInstanceRequestConcurrency":160`), cpu("2", ""), false},
		{v2(`"containers":[{},{}],"maxInstanceRequestConcurrency":80`), v2(`"containers":[{},{}]`), false},
		{v2(`"workloadIdentityConfig":{"identityType":3}`), v2(`"workloadIdentityConfig":{"identityType":"IDENTITY_TYPE_AGENT_IDENTITY"}`), true},
		{v2(`"workloadIdentityConfig":{"identityType":2}`), v2(`"workloadIdentityConfig":{"identityType":"IDENTITY_TYPE_AGENT_IDENTITY"}`), false},
		{v2(`"workloadIdentityConfig":{"identityType":2}`), v2(``), false},
		{v2(`"ambientNetworking":{"ambientScope":2}`), v2(`"ambientNetworking":{"ambientScope":"AMBIENT_SCOPE_GLOBAL"}`), true},
		{parse(`{"template":{},"functionalType":2}`), parse(`{"template":{},"functionalType":"FUNCTIONAL_TYPE_MCP_SERVER"}`), true},
		{v2(container(`"readiness_probe":{"success_threshold":"2"}`)), v2(container(`"readinessProbe":{"successThreshold":2}`)), true},
		{cpu("0.5", `,"maxInstanceRequestConcurrency":80`), cpu("0.5", ""), false},
		{parse(`{"template":{"template":{"maxRetries":0}}}`), parse(`{"template":{"template":{}}}`), false},
		{parse(`{"scaling":{"scalingMode":"MANUAL","manualInstanceCount":0}}`), parse(`{"scaling":{"scalingMode":"MANUAL"}}`), false},
		{v1("", ""), v2(""), false},
	} {
		sameBytes := string(c.a.Canonical()) == string(c.b.Canonical())
		testutil.Equal(t, []any{i, c.a.Equal(c.b), len(c.a.Diff(c.b)) == 0, sameBytes}, []any{i, c.equal, c.equal, c.equal})
	}
}

func TestDiffNamesTheSecretAndNotItsAlias(t *testing.T) {
	file := func(alias, volume, version string) cloudrun.Workload {
		return v1(alias+":"+vaultDB, strings.ReplaceAll(mounted(`"secretName":"`+alias+`","items":[{"path":"k","key":"`+version+`"}]`), `"v"`, volume))
	}
	testutil.Equal(t, file("a", `"v"`, "3").Diff(file("b", `"w"`, "latest")).String(), `~ spec.template.spec.volumes["secret at /s"].secret.items["k"].key: "3" -> "latest"`)
}

func TestDrift(t *testing.T) {
	desired := parse(`{"template":{"containers":[{"image":"a"}]}}`)
	const live = `{"name":"projects/111/locations/l/services/api","launchStage":"BETA","client":"gcloud","template":{"revision":"api-1",
		"serviceAccount":"111-compute@developer.gserviceaccount.com","scaling":{"maxInstanceCount":100},"containers":[{"image":"a","name":"a-1",
		"ports":[{"name":"http1","containerPort":8080}],"resources":{"cpuIdle":true,"limits":{"cpu":"1000m","memory":"512Mi"}},
		"startupProbe":{"timeoutSeconds":240,"tcpSocket":{"port":8080}}}]}}`
	testutil.Equal(t, desired.Drift(parse(live)), nil)
	testutil.Equal(t, desired.Equal(parse(live)), false)
	for old, new := range map[string]string{
		`"client":"gcloud"`: `"invokerIamDisabled":true`, `111-compute@developer`: `admin@p.iam`, `maxInstanceCount`: `minInstanceCount`,
		`"name":"a-1"`: `"env":[{"name":"A"}]`, `"http1"`: `"h2c"`, `"111-compute`: `"999-compute`, `{"port":8080}`: `{"port":22}`,
		`"cpuIdle":true`: `"cpuIdle":false`, `{"port"`: `{"future":1,"port"`, `8080}}}]`: `8080}}},{"image":"sidecar"}]`, `"cpu":"1000m"`: `"nvidia.com/gpu":"1"`,
		`tcpSocket`: `httpGet`, `"revision"`: `"future"`,
	} {
		testutil.Equal(t, []any{new, len(desired.Drift(parse(strings.Replace(live, old, new, 1))))}, []any{new, 1})
	}
	testutil.Equal(t, v2(`"scaling":{"maxInstanceCount":5}`).Drift(v2(`"scaling":{"maxInstanceCount":100}`)).String(), "~ template.scaling.maxInstanceCount: 5 -> 100")
	testutil.Equal(t, desired.Drift(parse(`{"name":"projects/1/locations/l/workerPools/w","template":{"containers":[{"image":"a"}]}}`)), nil)
	testutil.Equal(t, parse(`{"kind":"Service"}`).Drift(parse(`{"metadata":{"annotations":{"run.googleapis.com/invoker-iam-disabled":"true"}}}`)).String(),
		`+ metadata.annotations["run.googleapis.com/invoker-iam-disabled"]: "true"`)
}

func TestRenamingAliasesKeepsTheResolvedSecrets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := equivtest.Workloads().Draw(t, "workload")
		scrambled := must(cloudrun.Parse(equivtest.Scrambled(equivalence.CloudRun, must(w.MarshalJSON())).Draw(t, "scrambled")))
		for _, other := range []cloudrun.Workload{scrambled, must(cloudrun.Parse(w.Canonical()))} {
			testutil.Equal(t, must(w.Secrets()).Diff(must(other.Secrets())), nil)
		}
	})
}

func TestSecretsResolve(t *testing.T) {
	w := v1("a:"+vaultDB, `"serviceAccountName":"runner@x.com","volumes":[{"name":"v","secret":{"secretName":"a"}},{"name":"w","secret":{"secretName":"tls","defaultMode":256}}],
		"containers":[{"name":"app","env":[{"name":"DB","valueFrom":{"secretKeyRef":{"name":"a","key":"3"}}}]},{"volumeMounts":[{"name":"v","mountPath":"/s/"},{"name":"w","mountPath":"/t"}]}]`)
	testutil.Equal(t, string(must(json.Marshal(must(w.Secrets())))), `[{"container":"app","env":"DB","ref":"projects/222/secrets/db/versions/3"},`+
		`{"container":"#2","file":"/s/a","ref":"projects/222/secrets/db/versions/latest","mode":292,"uncertain":true},`+
		`{"container":"#2","file":"/t/tls","ref":"projects/111/secrets/tls/versions/latest","mode":256}]`)
	testutil.Equal(t, must(w.SecretAccess()), cloudrun.SecretAccess{Account: "runner@x.com", Secrets: []cloudrun.SecretRef{must(cloudrun.ParseSecretRef("projects/111/secrets/tls")), must(cloudrun.ParseSecretRef("projects/222/secrets/db"))}})
	testutil.Fails(t, testutil.ErrorOf(v1("", envFrom(vaultDB)).Secrets()), gcpcanon.ErrInvalid)
}

func TestNewReadsBack(t *testing.T) {
	for _, api := range []cloudrun.API{cloudrun.V1, cloudrun.V2} {
		for _, kind := range []cloudrun.Kind{cloudrun.Service, cloudrun.Job, cloudrun.WorkerPool} {
			fields := cloudrun.Fields{API: api, Kind: kind, Project: "p", Location: "l", ID: "i", ServiceAccount: "a@x.com",
				Containers: []cloudrun.Container{{Name: "c", Image: "img", Env: map[string]string{"A": "1"}}}}
			var w cloudrun.Workload
			must(0, json.Unmarshal(must(json.Marshal(must(cloudrun.New(fields)))), &w))
			testutil.Equal(t, cloudrun.Fields{API: w.API(), Kind: w.Kind(), Project: w.Project(), Location: "l", ID: w.ID(), ServiceAccount: w.ServiceAccount(), Containers: w.Containers()}, fields)
		}
	}
	testutil.Equal(t, []string{v2("").Name(), v1("", "").Name()}, []string{"projects/111/locations/l/services/api", ""})
	testutil.Fails(t, testutil.ErrorOf(cloudrun.New(cloudrun.Fields{API: cloudrun.V2, Kind: cloudrun.Job, Project: "p/x", Location: "l", ID: "i"})), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(cloudrun.Parse([]byte("apiVersion: serving.knative.dev/v1\nkind: Revision"))), gcpcanon.ErrWrongKind)
}

func TestCompareIdentity(t *testing.T) {
	before := parse(`{"metadata":{"name":"api","namespace":"111","uid":"1"}}`)
	for text, want := range map[string]cloudrun.Identity{
		`"name":"projects/app/locations/l/services/api","uid":"1"`: cloudrun.IdentitySame,
		`"name":"projects/111/locations/l/services/api","uid":"2"`: cloudrun.IdentityRecreated,
		`"name":"projects/111/locations/l/services/api"`:           cloudrun.IdentityUnknown,
		`"name":"projects/111/locations/l/services/web","uid":"2"`: cloudrun.IdentityOther,
		`"name":"projects/222/locations/l/services/api","uid":"2"`: cloudrun.IdentityOther,
	} {
		testutil.Equal(t, before.CompareIdentity(parse("{"+text+"}")), want)
	}
}

func TestCheck(t *testing.T) {
	secret := func(name string) cloudrun.Workload { return v2(mounted(`"secret":"` + name + `"`)) }
	edited := func(old, new string) cloudrun.Workload {
		return parse(strings.Replace(secret("db").String(), old, new, 1))
	}
	for i, c := range []struct {
		workload cloudrun.Workload
		want     string
	}{
		{v1("a:"+vaultDB, envFrom("a")), ""},
		{secret("projects/example-app/secrets/db"), ""},
		{v2(`"annotations":{"run.googleapis.com/secrets":"a:` + vaultDB + `"}`), "error alias-misplaced"},
		{v1("a: "+vaultDB, envFrom("a")), "error alias-malformed"},
		{v1("a:"+vaultDB+",a:projects/3/secrets/x", envFrom("a")), "error alias-duplicate"},
		{v1("a:"+vaultDB, envFrom("b")), "warning alias-unused"},
		{v1("a:projects/example-vault/secrets/db", envFrom("a")), "warning project-not-number"},
		{v1("", envFrom(vaultDB)), "error secret-path-in-v1"},
		{v1("a:projects/1/locations/l/secrets/db", envFrom("a")), "error regional-secret"},
		{secret("projects/1/locations/l/secrets/db"), "error regional-secret"},
		{secret("db/versions/1"), "error invalid-secret"},
		{edited(`"/s"`, `"/dev/s"`), "error mount-conflict"},
		{edited(`"mountPath"`, `"subPath":"x","mountPath"`), "error mount-conflict"},
		{edited(`"volumeMounts":[`, `"volumeMounts":[{"name":"v","mountPath":"/s/"},`), "error mount-conflict"},
		{edited(`"name":"v"`, `"name":"w"`), "error mount-conflict"},
		{v1("", strings.Replace(envFrom("a"), `"valueFrom"`, `"value":"x","valueFrom"`, 1)), "error conflicting-fields"},
		{v2(container(`"imgae":"a"`)), "error unknown-field"},
	} {
		testutil.Equal(t, []any{i, testutil.Codes(c.workload.Check())}, []any{i, c.want})
	}
}

func FuzzAliases(f *testing.F) {
	for _, seed := range []string{"", "b:" + vaultDB + ",a:projects/example.com:p/secrets/x", "a:" + vaultDB + ",a:" + vaultDB, "a:db", " a:" + vaultDB, "a:" + vaultDB + ","} {
		f.Add(seed)
	}
	entry := regexp.MustCompile(`^[\w-]+:projects/[^/]+/(locations/[^/]+/)?secrets/[\w-]+$`)
	f.Fuzz(func(t *testing.T, text string) {
		aliases, err := cloudrun.ParseAliases(text)
		if err != nil {
			if !strings.Contains(testutil.Codes(cloudrun.CheckAliases(text)), "error alias-") {
				t.Fatalf("%q is refused, but draws no error", text)
			}
			return
		}
		entries := slices.DeleteFunc(strings.Split(text, ","), func(string) bool { return text == "" })
		for _, e := range entries {
			alias, path, _ := strings.Cut(e, ":")
			if secret, _ := aliases.Lookup(alias); !entry.MatchString(e) || secret.String() != path {
				t.Fatalf("%q of %q is read as %s", e, text, secret)
			}
		}
		slices.Reverse(entries)
		for _, same := range []string{aliases.String(), strings.Join(entries, ",")} {
			if again := must(cloudrun.ParseAliases(same)); !again.Equal(aliases) || again.String() != aliases.String() {
				t.Fatalf("%q and %q differ", text, same)
			}
		}
	})
}

func TestAliasesAreImmutable(t *testing.T) {
	var none cloudrun.Aliases
	one := must(none.With("a", cloudrun.MustParseSecretRef(vaultDB+"/versions/1")))
	two := must(one.With("0", cloudrun.MustParseSecretRef("projects/vault/secrets/db")))
	testutil.Equal(t, []string{none.String(), one.String(), two.Without("a").String()}, []string{"", "a:projects/222/secrets/db", "0:projects/vault/secrets/db"})
	testutil.Equal(t, must(cloudrun.ParseAliases("a:projects/vault/secrets/db")).EqualWith(one, gcpcanon.ProjectNumbers(map[string]string{"vault": "222"})), true)
	testutil.Fails(t, testutil.ErrorOf(none.With("a,b", cloudrun.MustParseSecretRef(vaultDB))), gcpcanon.ErrInvalid)
}
