package cloudrun_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

var ref = cloudrun.MustParseSecretRef

func TestLaw6EditsAreIdempotentAndLocal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		w := equivtest.Workloads().Draw(t, "workload")
		before, secrets := w.String(), must(w.Secrets())
		target := cloudrun.SecretBinding{Ref: ref("projects/" + pick("111", "222") + "/secrets/" + pick("db", "tls") + "/versions/" + pick("3", "latest"))}
		if len(w.Containers()) > 1 {
			target.Container = "app0"
		}
		bind, unbind := cloudrun.Workload.BindEnv, cloudrun.Workload.UnbindEnv
		place := pick("SECRET_0", "MODE", "NEW", "/mnt/0/file0", "/mnt/1/db", "/mnt/0/new", "/new/key")
		if place[0] == '/' {
			bind, unbind = cloudrun.Workload.BindFile, cloudrun.Workload.UnbindFile
			target.File = place
		} else {
			target.Env = place
		}
		isTarget := func(b cloudrun.SecretBinding) bool {
			return b.Container == target.Container && b.Env == target.Env && b.File == target.File
		}
		others := slices.DeleteFunc(slices.Clone(secrets), isTarget)

		unbound := must(unbind(w, "app0", place))
		testutil.Equal(t, must(unbound.Secrets()).Diff(others), nil)
		testutil.Equal(t, must(unbind(unbound, "app0", place)).String(), unbound.String())

		bound, err := bind(w, "app0", place, target.Ref)
		if errors.Is(err, gcpcanon.ErrConflict) && strings.HasPrefix(place, "/mnt") {
			return
		}
		now := must(must(bound, err).Secrets())
		testutil.Equal(t, now[slices.IndexFunc(now, isTarget)].Ref, target.Ref)
		testutil.Equal(t, slices.DeleteFunc(now, isTarget).Diff(others), nil)
		testutil.Equal(t, must(bind(bound, "app0", place, target.Ref)).String(), bound.String())
		if codes := testutil.Codes(bound.Check()); strings.Contains(codes, "error") || strings.Contains(codes, "alias-unused") {
			t.Fatalf("%s in %s", codes, bound)
		}
		testutil.Equal(t, must(w.WithSecrets(secrets)).Diff(w), nil)
		testutil.Equal(t, w.String(), before)
	})
}

func TestSecretsCopyAcrossVersions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := equivtest.Workloads().Draw(t, "from")
		to := equivtest.Workloads().Filter(func(w cloudrun.Workload) bool { return len(w.Containers()) == len(from.Containers()) }).Draw(t, "to")
		secrets := slices.DeleteFunc(must(from.Secrets()), func(b cloudrun.SecretBinding) bool { return b.Uncertain })
		copied, err := to.WithSecrets(secrets)
		if errors.Is(err, gcpcanon.ErrConflict) && strings.Contains(to.String(), "emptyDir") {
			return
		}
		testutil.Equal(t, must(must(copied, err).Secrets()).Diff(secrets), nil)
		testutil.Equal(t, copied.Containers(), to.Containers())
		testutil.Equal(t, must(copied.WithSecrets(secrets)).String(), copied.String())
	})
}

func TestAliasesAreReusedMintedAndPruned(t *testing.T) {
	aliases := func(w cloudrun.Workload, err error) string { return must(must(w, err).Aliases()).String() }
	shadowing := v1("db:"+vaultDB, envFrom("db"))
	testutil.Equal(t, aliases(shadowing.BindEnv("", "B", ref(vaultDB+"/versions/1"))), "db:"+vaultDB)
	testutil.Equal(t, aliases(shadowing.BindEnv("", "B", ref("tls/versions/1"))), "db:"+vaultDB)
	testutil.Equal(t, strings.Count(aliases(shadowing.BindEnv("", "B", ref("db/versions/1"))), ":projects/111/secrets/db"), 1)
	testutil.Equal(t, must(shadowing.UnbindEnv("", "DB")).String(), `{"kind":"Service","metadata":{"namespace":"111"},"spec":{"template":{"spec":{"containers":[{}]}}}}`)

	// The alias that would be minted is the name of a local secret in use.
	const minted = "db-413ae908"
	testutil.Equal(t, aliases(v1("", envFrom("db")).BindEnv("", "B", ref(vaultDB+"/versions/1"))), minted+":"+vaultDB)
	testutil.Equal(t, aliases(v1("", envFrom(minted)).BindEnv("", "B", ref(vaultDB+"/versions/1"))), minted+"-2:"+vaultDB)

	local := cloudrun.Secrets{{Env: "DB", Ref: ref("projects/app/secrets/db/versions/3")}}
	testutil.Equal(t, must(v1("", envFrom("db")).WithSecrets(local, gcpcanon.ProjectNumbers(map[string]string{"app": "111"}))).String(), v1("", envFrom("db")).String())
}

func TestEditsRefuse(t *testing.T) {
	w, latest := v2(mounted(`"secret":"db"`)), ref("tls/versions/latest")
	for want, errs := range map[error][]error{
		gcpcanon.ErrNotFound: {testutil.ErrorOf(w.BindEnv("other", "A", latest)), testutil.ErrorOf(v2(`"containers":[{},{}]`).UnbindEnv("", "A"))},
		gcpcanon.ErrConflict: {testutil.ErrorOf(w.BindFile("", "/s/tls", latest)), testutil.ErrorOf(w.BindFile("", "/s/db/x", latest))},
		gcpcanon.ErrInvalid: {
			testutil.ErrorOf(w.BindEnv("", "A", ref("tls"))), testutil.ErrorOf(w.BindEnv("", "A=", latest)),
			testutil.ErrorOf(w.BindEnv("", "A", ref("projects/1/locations/l/secrets/s/versions/1"))),
			testutil.ErrorOf(w.BindFile("", "/proc/a/b", latest)), testutil.ErrorOf(w.BindFile("", "/a/../b/c", latest)), testutil.ErrorOf(w.BindFile("", "/a", latest)),
			testutil.ErrorOf(v1("broken", envFrom("a")).BindEnv("", "A", latest)),
			testutil.ErrorOf(v2(container("")).WithSecrets(must(v1("a:"+vaultDB, mounted(`"secretName":"a"`)).Secrets()))),
		},
	} {
		for _, err := range errs {
			testutil.Fails(t, err, want)
		}
	}
}

func TestRepairAliases(t *testing.T) {
	misplace := func(w cloudrun.Workload) cloudrun.Workload {
		return parse(strings.Replace(w.String(), `"namespace"`, `"annotations":{"run.googleapis.com/secrets":"db:`+vaultDB+`"},"namespace"`, 1))
	}
	want := v1("db:"+vaultDB, envFrom("db"))
	for _, broken := range []cloudrun.Workload{want, misplace(want), misplace(v1("", envFrom("db"))), v1("", envFrom(vaultDB))} {
		repaired := must(broken.RepairAliases())
		testutil.Equal(t, repaired.Diff(want), nil)
		testutil.Equal(t, repaired.Check(), nil)
		testutil.Equal(t, must(repaired.RepairAliases()).String(), repaired.String())
	}
	testutil.Fails(t, testutil.ErrorOf(misplace(v1("db:projects/3/secrets/db", envFrom("db"))).RepairAliases()), gcpcanon.ErrConflict)

	bound := must(misplace(v1("", envFrom("db"))).BindEnv("", "LOCAL", ref("db/versions/1")))
	testutil.Equal(t, must(must(bound.RepairAliases()).Secrets()).Distinct(), []cloudrun.SecretRef{must(cloudrun.ParseSecretRef("projects/111/secrets/db")), must(cloudrun.ParseSecretRef("projects/222/secrets/db"))})

	inV2 := v2(`"annotations":{"run.googleapis.com/secrets":"db:` + vaultDB + `"},` + mounted(`"secret":"db"`))
	testutil.Equal(t, must(inV2.RepairAliases()).String(), v2(mounted(`"secret":"`+vaultDB+`"`)).String())
}
