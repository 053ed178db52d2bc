package cloudrun_test

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// visible returns the secret that a process finds at each path of a v2 service with
// one container. It works as a kernel does: the longest mount around a path wins.
func visible(w cloudrun.Workload) map[string]string {
	var service struct {
		Template struct {
			Containers []struct {
				VolumeMounts []struct{ Name, MountPath string }
			}
			Volumes []struct {
				Name   string
				Secret struct {
					Secret string
					Items  []struct{ Path, Version string }
				}
			}
		}
	}
	decode(w, &service)
	mounts, files := service.Template.Containers[0].VolumeMounts, map[string]string{}
	for _, mount := range mounts {
		for _, volume := range service.Template.Volumes {
			for _, item := range volume.Secret.Items {
				file := path.Join(mount.MountPath, item.Path)
				isHidden := slices.ContainsFunc(mounts, func(inner struct{ Name, MountPath string }) bool {
					return len(inner.MountPath) > len(mount.MountPath) && strings.HasPrefix(file+"/", inner.MountPath+"/")
				})
				if volume.Name == mount.Name && !isHidden {
					files[file] = volume.Secret.Secret + "/versions/" + item.Version
				}
			}
		}
	}
	return files
}

func appWithCerts() cloudrun.Workload {
	return v2(container(`"volumeMounts":[{"name":"v","mountPath":"/etc/app"}]`) +
		`,"volumes":[{"name":"v","secret":{"secret":"tls","items":[{"path":"certs/tls.key","version":"1"}]}}]`)
}

func TestBindFileHidesNoOtherFile(t *testing.T) {
	w := appWithCerts()
	testutil.Fails(t, testutil.ErrorOf(w.BindFile("", "/etc/app/certs/ca.pem", ref("ca/versions/1"))), gcpcanon.ErrConflict)
	testutil.Equal(t, visible(must(w.BindFile("", "/etc/app/certs/old.key", ref("tls/versions/2")))),
		map[string]string{"/etc/app/certs/tls.key": "tls/versions/1", "/etc/app/certs/old.key": "tls/versions/2"})
	testutil.Equal(t, visible(must(w.BindFile("", "/etc/app/ca/ca.pem", ref("ca/versions/1")))),
		map[string]string{"/etc/app/certs/tls.key": "tls/versions/1", "/etc/app/ca/ca.pem": "ca/versions/1"})
}

func TestFileEditsAgreeWithAMap(t *testing.T) {
	paths := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b"}), 1, 4), func(parts []string) string { return "/" + strings.Join(parts, "/") })
	starts := []cloudrun.Workload{
		v2(container(``)),
		// One volume with nested files is mounted twice, and the mount at /a/b hides a file.
		v2(container(`"volumeMounts":[{"name":"v","mountPath":"/a"},{"name":"v","mountPath":"/b"},{"name":"w","mountPath":"/a/b"}]`) +
			`,"volumes":[{"name":"v","secret":{"secret":"x","items":[{"path":"a/a/a","version":"1"},{"path":"b/a","version":"1"}]}},
			{"name":"w","secret":{"secret":"y","items":[{"path":"b","version":"1"}]}}]`),
	}
	rapid.Check(t, func(t *rapid.T) {
		w := rapid.SampledFrom(starts).Draw(t, "start")
		for range 12 {
			want, file := visible(w), paths.Draw(t, "file")
			secret := rapid.SampledFrom([]string{"x/versions/1", "x/versions/2", "y/versions/1", ""}).Draw(t, "secret")
			if secret == "" {
				w = must(w.UnbindFile("", file))
				got := visible(w)
				testutil.Equal(t, got[file], "")
				delete(want, file)
				for other, held := range want {
					testutil.Equal(t, got[other], held)
				}
				continue
			}
			bound, err := w.BindFile("", file, ref(secret))
			if errors.Is(err, gcpcanon.ErrConflict) || path.Dir(file) == "/" {
				continue
			}
			w = must(bound, err)
			want[file] = secret
			testutil.Equal(t, visible(w), want)
		}
	})
}

func TestFileEditsRefuseAnItemOutsideItsMount(t *testing.T) {
	w := v2(mounted(`"secret":"db","items":[{"path":"../x","version":"1"}]`))
	testutil.Fails(t, testutil.ErrorOf(w.UnbindFile("", "/x")), gcpcanon.ErrInvalid)
	testutil.Fails(t, testutil.ErrorOf(v2(container(``)).BindFile("", "/a/"+strings.Repeat("b", 4096), ref("db/versions/1"))), gcpcanon.ErrInvalid)
}

func TestTheLastBindingOfAPlaceCounts(t *testing.T) {
	secrets := cloudrun.Secrets{{Env: "A", Ref: ref("x/versions/1")}, {Env: "A", Ref: ref("y/versions/1")}}
	once := must(v2(container(``)).WithSecrets(secrets))
	for _, w := range []cloudrun.Workload{once, must(once.WithSecrets(secrets))} {
		testutil.Equal(t, must(w.Secrets()), cloudrun.Secrets{{Env: "A", Ref: ref("projects/111/secrets/y/versions/1")}})
	}
}

func TestEditsFindTextThatIsNotUTF8(t *testing.T) {
	const name, file = "caf\xe9", "/caf\xe9/cl\xe9"
	secret := ref("projects/222/secrets/db/versions/1")
	w := must(cloudrun.New(cloudrun.Fields{API: cloudrun.V1, Kind: cloudrun.Service, Project: "111", ID: "api",
		Containers: []cloudrun.Container{{Name: name, Env: map[string]string{"\xfe": "1", "\xff": "2"}}, {Name: "other"}}}))
	testutil.Equal(t, strings.Count(w.String(), `"value"`), 1)
	bind := func(w cloudrun.Workload) cloudrun.Workload {
		return must(must(w.BindEnv(name, name, secret)).BindFile(name, file, secret))
	}
	bound := bind(w)
	secrets := cloudrun.Secrets{{Container: name, Env: name, Ref: secret}, {Container: name, File: file, Ref: secret}}
	testutil.Equal(t, must(bound.Secrets()), secrets)
	testutil.Equal(t, bind(bound).String(), bound.String())
	testutil.Equal(t, must(bound.WithSecrets(secrets)).String(), bound.String())
	testutil.Equal(t, must(must(bound.UnbindEnv(name, name)).UnbindFile(name, file)).String(), w.String())
}
