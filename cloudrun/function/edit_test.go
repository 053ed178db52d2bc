package function_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/cloudrun/function"
	"github.com/gcpcanon/gcpcanon/equivalence/equivtest"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

var ref = cloudrun.MustParseSecretRef

func TestEditsAreIdempotentAndLocal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		f := equivtest.Functions().Draw(t, "function")
		for range 6 {
			before, secrets := f.String(), must(f.Secrets())
			place := pick("A", "caf\xe9", "/a/db", "/a/b", "/a/b/c", "/caf\xe9/k")
			target := cloudrun.SecretBinding{Env: place, Ref: ref("projects/222/secrets/" + pick("db", "tls") + "/versions/" + pick("3", "latest"))}
			bind, unbind := function.Function.BindEnv, function.Function.UnbindEnv
			if place[0] == '/' {
				bind, unbind = function.Function.BindFile, function.Function.UnbindFile
				target.Env, target.File = "", place
			}
			others := slices.DeleteFunc(slices.Clone(secrets), func(b cloudrun.SecretBinding) bool { return b.Env+b.File == string([]rune(place)) })
			testutil.Equal(t, must(must(unbind(f, place)).Secrets()), others)
			testutil.Equal(t, must(f.WithSecrets(secrets)).String(), before)

			bound, err := bind(f, place, target.Ref)
			testutil.Equal(t, f.String(), before)
			if errors.Is(err, gcpcanon.ErrConflict) && strings.HasPrefix(place, "/a") {
				continue
			}
			f = must(bound, err)
			testutil.Equal(t, must(f.Secrets()), append(others, target))
			testutil.Equal(t, must(bind(f, place, target.Ref)).String(), f.String())
		}
	})
}

func TestSecretsCopyBetweenFunctions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets, to := must(equivtest.Functions().Draw(t, "from").Secrets()), equivtest.Functions().Draw(t, "to")
		testutil.Equal(t, must(must(to.WithSecrets(secrets)).Secrets()), secrets)
	})
}

func TestEditsSpellEachVersion(t *testing.T) {
	edit := func(f function.Function) string {
		return must(must(f.BindEnv("A", ref("db/versions/1"), numbers)).BindFile("/s/key", ref("tls/versions/2"), numbers)).String()
	}
	const secrets = `"secretEnvironmentVariables":[{"key":"A","projectId":"111","secret":"db","version":"1"}],` +
		`"secretVolumes":[{"future":1,"mountPath":"/s","secret":"tls","versions":[{"path":"%[1]stls","version":"latest"},{"path":"%[1]skey","version":"2"}]}]`
	const start = `"environmentVariables":{"A":"plain","B":""},"secretVolumes":[{"mountPath":"/s","secret":"tls","future":1}]`
	testutil.Equal(t, edit(with(start)), with(`"environmentVariables":{"B":""},`+fmt.Sprintf(secrets, "/")).String())
	testutil.Equal(t, edit(with(`"serviceConfig":{`+start+`}`)), with(`"serviceConfig":{"environmentVariables":{"B":""},`+fmt.Sprintf(secrets, "")+`}`).String())
}

func TestEditsRefuse(t *testing.T) {
	f, latest := with(`"secretVolumes":[{"mountPath":"/etc/app","secret":"tls","versions":[{"path":"/certs/tls.key","version":"1"}]}]`), ref("ca/versions/latest")
	for _, file := range []string{"/etc/app/ca.pem", "/etc/app/certs/ca.pem", "/etc/app/certs", "/etc/app"} {
		testutil.Fails(t, testutil.ErrorOf(f.BindFile(file, latest)), gcpcanon.ErrConflict)
	}
	for _, b := range []cloudrun.SecretBinding{
		{Env: "A"}, {Env: "A", Ref: ref("ca/versions/prod")}, {Env: "A=", Ref: latest}, {Ref: latest}, {File: "/proc/x/y", Ref: latest},
		{Env: "A", Container: "app", Ref: latest}, {File: "/a/b", Mode: 0o400, Ref: latest}, {File: "/a/b", Uncertain: true, Ref: latest},
	} {
		testutil.Fails(t, testutil.ErrorOf(f.WithSecrets(cloudrun.Secrets{b})), gcpcanon.ErrInvalid)
	}
}

func TestWithSecretsGrowsInProportion(t *testing.T) {
	allocations := func(n int) float64 {
		var secrets cloudrun.Secrets
		for i := range n {
			secret := ref("s/versions/1")
			secrets = append(secrets, cloudrun.SecretBinding{Env: fmt.Sprint("V", i), Ref: secret},
				cloudrun.SecretBinding{File: fmt.Sprint("/shared/", i), Ref: secret}, cloudrun.SecretBinding{File: fmt.Sprint("/own/", i, "/k"), Ref: secret})
		}
		return testing.AllocsPerRun(1, func() { must(must(with("").WithSecrets(secrets)).WithSecrets(nil)) })
	}
	if small, large := allocations(50), allocations(400); large > 12*small {
		t.Errorf("8 times the secrets take %.0f times the allocations", large/small)
	}
}
