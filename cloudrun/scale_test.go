package cloudrun_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon"
	"github.com/gcpcanon/gcpcanon/cloudrun"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// repeated joins n copies of a format, in which %[1]d is the number of the copy.
func repeated(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ",")
}

func manySecrets(n int, prefix string) cloudrun.Secrets {
	var secrets cloudrun.Secrets
	for i := range n {
		secret := ref(fmt.Sprintf("projects/222/secrets/%s%d/versions/1", prefix, i))
		switch i % 3 {
		case 0:
			secrets = append(secrets, cloudrun.SecretBinding{Env: fmt.Sprint("V", i), Ref: secret})
		case 1:
			secrets = append(secrets, cloudrun.SecretBinding{File: fmt.Sprintf("/own/%d/key", i), Ref: secret})
		default:
			secrets = append(secrets, cloudrun.SecretBinding{File: fmt.Sprint("/shared/", i), Ref: ref(prefix + "/versions/1")})
		}
	}
	return secrets
}

// bulkEdits gives, for each job, a function that prepares it for n entries.
var bulkEdits = map[string]func(n int) func(){
	"WithSecrets adds": func(n int) func() {
		w, secrets := v1("", container(``)), manySecrets(n, "a")
		return func() { must(w.WithSecrets(secrets)) }
	},
	"WithSecrets replaces": func(n int) func() {
		w, secrets := must(v1("", container(``)).WithSecrets(manySecrets(n, "a"))), manySecrets(n, "b")
		return func() { must(w.WithSecrets(secrets)) }
	},
	"WithSecrets in many containers": func(n int) func() {
		w := v1("", `"containers":[`+repeated(n, `{"name":"c%[1]d","env":[{"name":"A","valueFrom":{"secretKeyRef":{"name":"s","key":"1"}}}]}`)+`]`)
		return func() { must(w.WithSecrets(nil)) }
	},
	"RepairAliases": func(n int) func() {
		w := v1("", container(`"env":[`+repeated(n, `{"name":"V%[1]d","valueFrom":{"secretKeyRef":{"name":"projects/222/secrets/s%[1]d","key":"1"}}}`)+`]`))
		return func() { must(w.RepairAliases()) }
	},
	"BindFile beside a shared volume": func(n int) func() {
		w := manyMounts(n)
		return func() { must(w.BindFile("", "/m/7/new", ref("s/versions/1"))) }
	},
	"SecretAccess": func(n int) func() {
		w := manyMounts(n)
		return func() { must(w.SecretAccess()) }
	},
	"Check": func(n int) func() {
		w := manyMounts(n)
		return func() { w.Check() }
	},
}

// manyMounts returns a service that mounts one volume of n files n times.
func manyMounts(n int) cloudrun.Workload {
	return v2(container(`"volumeMounts":[`+repeated(n, `{"name":"v","mountPath":"/m/%[1]d"}`)+`]`) +
		`,"volumes":[{"name":"v","secret":{"secret":"s","items":[` + repeated(n, `{"path":"f%[1]d","version":"1"}`) + `]}}]`)
}

func bytesAllocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// Memory stands in for time here, since it is the same on every machine.
func TestBulkEditsGrowInProportion(t *testing.T) {
	for name, prepare := range bulkEdits {
		small, large := bytesAllocated(prepare(150)), bytesAllocated(prepare(1200))
		if large > 16*small {
			t.Errorf("%s: 8 times the entries take %d times the memory", name, large/small)
		}
	}
}

func TestSecretsRefusesMillionsOfFilesBeforeListingThem(t *testing.T) {
	longDirectory := v2(container(`"volumeMounts":[{"name":"v","mountPath":"/`+strings.Repeat("d", 50_000)+`"}]`) +
		`,"volumes":[{"name":"v","secret":{"secret":"s","items":[` + repeated(1000, `{"path":"f%[1]d"}`) + `]}}]`)
	for _, w := range []cloudrun.Workload{manyMounts(1200), longDirectory} {
		used := bytesAllocated(func() { testutil.Fails(t, testutil.ErrorOf(w.Secrets()), gcpcanon.ErrTooLarge) })
		if used > 1<<20 {
			t.Errorf("the refusal took %d bytes", used)
		}
		testutil.Equal(t, must(w.SecretAccess()).Secrets, []cloudrun.SecretRef{ref("projects/111/secrets/s")})
	}
	testutil.Equal(t, len(must(manyMounts(100).Secrets())), 100*100)
}

func BenchmarkBulkEdits(b *testing.B) {
	for name, prepare := range bulkEdits {
		for _, n := range []int{1500, 15000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				work := prepare(n)
				b.ReportAllocs()
				for b.Loop() {
					work()
				}
			})
		}
	}
}
