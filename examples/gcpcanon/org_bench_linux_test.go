package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkOrgAccess runs the built command on two shuffled exports in which one asset in
// a hundred has another member. It reports its time as a share of what encoding/json takes
// to decode the same lines on one core, and its peak memory as a share of both files' size.
// The largest size needs 2 GB of disk, so it runs only if GCPCANON_LARGE is set.
func BenchmarkOrgAccess(b *testing.B) {
	folder := b.TempDir()
	command, old, new := buildCommand(b), filepath.Join(folder, "old"), filepath.Join(folder, "new")
	for _, size := range []exportSize{{200_000, 1, false}, {200_000, 6, false}, {200_000, 1, true}, {2_000_000, 1, false}} {
		b.Run(fmt.Sprintf("assets=%d/bindings=%d/resources=%t", size.assets, size.bindings, size.hasResources), func(b *testing.B) {
			if size.assets > 200_000 && os.Getenv("GCPCANON_LARGE") == "" {
				b.Skip("GCPCANON_LARGE is not set")
			}
			bytes := writeExport(b, old, size, false) + writeExport(b, new, size, true)
			baseline := decodeLines(b, old) + decodeLines(b, new)
			resetPeakMemory()
			var usage *syscall.Rusage
			for b.Loop() {
				process := exec.CommandContext(b.Context(), command, "org", "access", old, new)
				output, _ := process.Output() // It exits with 1, since someone gains.
				if gains := strings.Count(string(output), " gains roles/"); gains != size.assets/100 {
					b.Fatalf("the report has %d gains", gains)
				}
				usage, _ = process.ProcessState.SysUsage().(*syscall.Rusage)
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/baseline.Seconds(), "time/json")
			b.ReportMetric(float64(usage.Utime.Nano()+usage.Stime.Nano())/float64(baseline), "cpu/json")
			b.ReportMetric(float64(usage.Maxrss<<10)/float64(bytes), "memory/files")
		})
	}
}

type exportSize struct {
	assets, bindings int
	// hasResources gives each bucket a second line, with its RESOURCE content.
	hasResources bool
}

// writeExport writes 50 folders, a project for every 100 assets, and buckets for the rest.
func writeExport(b *testing.B, path string, shape exportSize, isNew bool) (size int) {
	b.Helper()
	assets, bindings := shape.assets, shape.bindings
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	rng := rand.New(rand.NewPCG(uint64(len(fmt.Sprint(isNew))), 0))
	for _, i := range rng.Perm(assets) {
		project := i % (assets / 100)
		folder := project % 50
		ancestors := fmt.Sprintf(`"projects/%d","folders/%d","organizations/1"`, 100000000000+project, folder)
		name, assetType := fmt.Sprintf("//storage.googleapis.com/bucket-%d", i), "storage.googleapis.com/Bucket"
		if i == project {
			name, assetType = fmt.Sprintf("//cloudresourcemanager.googleapis.com/projects/%d", 100000000000+project), "cloudresourcemanager.googleapis.com/Project"
		}
		var list []string
		for j := range bindings {
			first := fmt.Sprintf("user:person-%d-%d@example.com", i, j)
			if isNew && j == 0 && i%100 == i/100%100 {
				first = fmt.Sprintf("user:newcomer-%d@example.com", i)
			}
			list = append(list, fmt.Sprintf(`{"role":"roles/storage.role%d","members":[%q,"group:team-%d@example.com"]}`, j, first, project))
		}
		written, _ := fmt.Fprintf(out, `{"name":%q,"asset_type":%q,"iam_policy":{"version":1,"etag":"BwY%08x=","bindings":[%s]},"ancestors":[%s]}`+"\n",
			name, assetType, rng.Uint32(), strings.Join(list, ","), ancestors) // Flush reports a failure.
		size += written
		if shape.hasResources && i != project {
			written, _ = fmt.Fprintf(out, `{"name":%q,"asset_type":%q,"resource":{"version":"v1","data":{"kind":"storage#bucket","name":"bucket-%d",`+
				`"location":"EU","storageClass":"STANDARD","etag":"%08x","timeCreated":"2026-01-01T00:00:00Z","labels":{"team":"web"},`+
				`"iamConfiguration":{"publicAccessPrevention":"enforced","uniformBucketLevelAccess":{"enabled":true}}}},"ancestors":[%s]}`+"\n",
				name, assetType, i, rng.Uint32(), ancestors)
			size += written
		}
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return size
}

// decodeLines returns the processor time that encoding/json takes on one core.
func decodeLines(b *testing.B, path string) time.Duration {
	b.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	start := processorTime(b)
	lines := bufio.NewScanner(file)
	for err == nil && lines.Scan() {
		var asset struct {
			Name      string
			AssetType string `json:"asset_type"`
			Ancestors []string
			Resource  struct{ Data map[string]any }
			Policy    struct {
				Version  int
				Etag     string
				Bindings []struct {
					Role    string
					Members []string
				}
			} `json:"iam_policy"`
		}
		err = json.Unmarshal(lines.Bytes(), &asset)
	}
	if err := errors.Join(err, lines.Err(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return processorTime(b) - start
}

func processorTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
