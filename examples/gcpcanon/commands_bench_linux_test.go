package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gcpcanon/gcpcanon/iampolicy/role"
)

// BenchmarkCommands runs the built command on plans and exports of a usual size, and of ten
// times that. A word in capitals stands for a generated file.
func BenchmarkCommands(b *testing.B) {
	command := buildCommand(b)
	for _, scale := range []int{1, 10} {
		projects := 100 * scale
		inputs := map[string]func() string{
			"FEW":    func() string { return plannedProjects(150*scale, 53) },
			"ALL":    func() string { return plannedProjects(150*scale, 1) },
			"ORG":    func() string { return exportOf(projects, unchanged) },
			"NIGHT":  func() string { return exportOf(projects, fewGrants) },
			"MOVED":  func() string { return exportOf(projects, halfMove) },
			"GROWN":  func() string { return exportOf(projects, roleGrows) },
			"TABLES": func() string { return warehouse(projects, false) },
			"SHARED": func() string { return warehouse(projects, true) },
			"GROUPS": func() string { return teams(projects) },
			"RULES":  func() string { return manyGuardrails(100, 1000) },
		}
		for _, job := range []struct{ name, line string }{
			{"plan-few", "plan FEW"},
			{"plan-all", "plan ALL"},
			{"plan-all-json", "plan -json ALL"},
			{"plan-all-roles", "plan -roles ROLES ALL"},
			{"plan-all-guardrails", "plan -guardrails RULES ALL"},
			{"diff", "org diff ORG NIGHT"},
			{"access", "org access ORG NIGHT"},
			{"access-moved-roles", "org access -roles ROLES ORG MOVED"},
			{"access-role-grows", "org access ORG GROWN"},
			{"who", "org who -groups GROUPS ORG gs://data-1502 roles/storage.objectViewer"},
			{"what", "org what -groups GROUPS ORG user:person-202@example.com"},
			{"why-roles", "org why -groups GROUPS -roles ROLES ORG user:person-202@example.com gs://data-1502 storage.objects.get"},
			{"audit", "org audit ORG"},
			{"access-datasets", "org access TABLES SHARED"},
			{"audit-datasets", "org audit TABLES"},
			{"audit-guardrails", "org audit -guardrails RULES -groups GROUPS ORG"},
		} {
			b.Run(fmt.Sprintf("x%d/%s", scale, job.name), func(b *testing.B) { timeCommand(b, command, job.line, inputs) })
		}
	}
}

// BenchmarkByPermissions runs the built command with the real catalogue of roles, on inputs in
// which thousands of members change roles.
func BenchmarkByPermissions(b *testing.B) {
	var roles []string
	for _, name := range must(role.ReadCatalogue(strings.NewReader(realCatalogue(b)))).Roles() {
		roles = append(roles, string(name))
	}
	command := buildCommand(b)
	for _, mix := range []roleMix{{"viewer-to-editor", []string{"roles/viewer"}, []string{"roles/editor"}}, {"any-to-any", roles, roles}, {"any-to-editor", roles, []string{"roles/editor"}}} {
		for _, job := range []struct {
			name, line string
			denyRules  int
		}{
			{"plan", "plan PLAN", 0}, {"plan-json", "plan -json PLAN", 0},
			{"exports", "org access OLD NEW", 0}, {"exports-denied", "org access OLD NEW", 200},
		} {
			b.Run(mix.name+"/"+job.name, func(b *testing.B) {
				timeCommand(b, command, job.line+" -roles ROLES", map[string]func() string{
					"PLAN": func() string { return mix.plan(5000) },
					"OLD":  func() string { return mix.export(10_000, job.denyRules, false) },
					"NEW":  func() string { return mix.export(10_000, job.denyRules, true) },
				})
			})
		}
	}
}

// timeCommand reports the peak memory of a command line, and its processor time as a multiple of
// what encoding/json takes to decode its plans and exports. The time leaves out that of reading
// the catalogue ROLES.
func timeCommand(b *testing.B, command, line string, inputs map[string]func() string) {
	args := strings.Fields(line)
	var decoded, catalogueAlone []string
	for i, word := range args {
		switch {
		case word == "ROLES":
			args[i] = written(b, realCatalogue(b))
			catalogueAlone = []string{"access", "-roles", args[i], "samples/policy.yaml", "samples/policy.yaml"}
		case word == "GROUPS" || word == "RULES":
			args[i] = written(b, inputs[word]())
		case inputs[word] != nil:
			args[i] = written(b, inputs[word]())
			decoded = append(decoded, args[i])
		}
	}
	var spent, decoding time.Duration
	var peak int64
	for b.Loop() {
		once, memory := usageOf(b, command, args)
		spent, peak = spent+once, max(peak, memory)
		if catalogueAlone != nil {
			once, _ = usageOf(b, command, catalogueAlone)
			spent -= once
		}
		decoding += decodeAny(b, decoded)
	}
	b.ReportMetric(float64(spent)/float64(decoding), "cpu/json")
	b.ReportMetric(spent.Seconds()/float64(b.N), "cpu-s")
	b.ReportMetric(float64(peak>>10), "peak-MiB")
}

// resetPeakMemory sets back the peak memory of this process, with which a new one would start.
func resetPeakMemory() {
	const resetPeak = "5"
	debug.FreeOSMemory()
	must(0, os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0o600))
}

// usageOf runs the command, and returns its processor time and its peak memory in KiB.
func usageOf(b *testing.B, command string, args []string) (time.Duration, int64) {
	resetPeakMemory()
	var complaint bytes.Buffer
	process := exec.CommandContext(b.Context(), command, args...)
	process.Stderr = &complaint
	err := process.Run()
	if !slices.Contains([]int{exitSame, exitDifferent}, process.ProcessState.ExitCode()) {
		b.Fatalf("%v: %v: %s", args, err, &complaint)
	}
	usage, _ := process.ProcessState.SysUsage().(*syscall.Rusage)
	return process.ProcessState.UserTime() + process.ProcessState.SystemTime(), usage.Maxrss
}

func buildCommand(b *testing.B) string {
	command := filepath.Join(b.TempDir(), "gcpcanon")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", command, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return command
}

// realCatalogue returns the text of all predefined roles.
func realCatalogue(b *testing.B) string {
	if os.Getenv("GCPCANON_CORPUS") == "" {
		b.Skip("GCPCANON_CORPUS is not set")
	}
	packed := must(os.ReadFile(filepath.Join(os.Getenv("GCPCANON_CORPUS"), "tables", "predefined-roles.jsonl.gz")))
	return string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))))
}

func written(b *testing.B, text string) string {
	path := filepath.Join(b.TempDir(), "input")
	must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// decodeAny returns the processor time that encoding/json takes to decode some files into any.
func decodeAny(b *testing.B, paths []string) time.Duration {
	start := processorTime(b)
	for _, path := range paths {
		decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile(path))))
		for decoder.More() {
			var value any
			must(0, decoder.Decode(&value))
		}
	}
	return processorTime(b) - start
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
