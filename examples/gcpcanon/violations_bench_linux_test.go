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
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkViolations runs the built command on a log of 2,000 groups. It reports its time as a
// share of what encoding/json takes to decode the same entries on one core, and its peak memory.
// A million entries need 1.4 GB of disk, so they run only if GCPCANON_LARGE is set.
func BenchmarkViolations(b *testing.B) {
	command, path := buildCommand(b), filepath.Join(b.TempDir(), "log")
	for _, size := range []struct {
		form    string
		entries int
	}{{"lines", 100_000}, {"list", 100_000}, {"rows", 100_000}, {"lines", 1_000_000}} {
		b.Run(fmt.Sprintf("%s=%d", size.form, size.entries), func(b *testing.B) {
			if size.entries > 100_000 && os.Getenv("GCPCANON_LARGE") == "" {
				b.Skip("GCPCANON_LARGE is not set")
			}
			baseline := writeLog(b, path, size.form, size.entries)
			for _, verb := range []string{"explain", "propose"} {
				b.Run(verb, func(b *testing.B) {
					var usage *syscall.Rusage
					for b.Loop() {
						resetPeakMemory()
						process := exec.CommandContext(b.Context(), command, "violations", verb, "samples/vault.yaml", path)
						output, _ := process.CombinedOutput() // Explain exits with 1, since calls are stopped.
						if !strings.Contains(string(output), fmt.Sprintf("entries: %d read, 0 repeated", size.entries)) {
							b.Fatalf("it prints %.200s", output)
						}
						usage, _ = process.ProcessState.SysUsage().(*syscall.Rusage)
					}
					b.ReportMetric(float64(usage.Utime.Nano()+usage.Stime.Nano())/float64(baseline), "cpu/json")
					b.ReportMetric(float64(usage.Maxrss)/1024, "MiB")
				})
			}
		})
	}
}

const (
	metadataForm = `{"@type":"type.googleapis.com/google.cloud.audit.VpcServiceControlAuditMetadata","deviceState":"Unknown","dryRun":true,` +
		`"ingressViolations":[{"servicePerimeter":"accessPolicies/1/servicePerimeters/vault","source":"projects/%d","targetResource":"projects/111",` +
		`"targetResourcePermissions":["storage.objects.get"]}],"resourceNames":["projects/_/buckets/orders/objects/%[2]x"],` +
		`"securityPolicyInfo":{"organizationId":"1","servicePerimeterName":"accessPolicies/1/servicePerimeters/vault"},` +
		`"violationReason":"NETWORK_NOT_IN_SAME_SERVICE_PERIMETER","vpcServiceControlsUniqueId":"%054[2]x"}`
	entryForm = `{"insertId":"%[1]x","logName":"projects/shop/logs/cloudaudit.googleapis.com%%2Fpolicy","%[2]s":{` +
		`"authenticationInfo":{"principalEmail":"job%[3]d@shop.iam.gserviceaccount.com"},%[4]s,"methodName":"google.storage.objects.%[5]s",` +
		`"requestMetadata":{"callerIp":"gce-internal-ip","destinationAttributes":{},"requestAttributes":{}},"resourceName":"projects/111",` +
		`"serviceName":"storage.googleapis.com","status":{"code":7,"details":[{"@type":"type.googleapis.com/google.rpc.PreconditionFailure",` +
		`"violations":[{"description":"%054[1]x","type":"VPC_SERVICE_CONTROLS"}]}],"message":"PERMISSION_DENIED"}},"receiveTimestamp":"%[6]s",` +
		`"resource":{"labels":{"project_id":"shop","service":"storage.googleapis.com"},"type":"audited_resource"},"severity":"ERROR","timestamp":"%[6]s"}`
)

// writeLog writes entries one a line, in a list or as rows of BigQuery. It returns the processor
// time that encoding/json takes for them, which it measures on the first 2,000.
func writeLog(b *testing.B, path, form string, entries int) time.Duration {
	b.Helper()
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	rng := rand.New(rand.NewPCG(1, 2))
	var sample [][]byte
	for i := range entries {
		job, id := rng.IntN(250), rng.Uint64()
		metadata := fmt.Sprintf(metadataForm, 200+job%40+rng.IntN(2), id)
		payload, member := "protoPayload", `"metadata":`+metadata
		if form == "rows" {
			payload, member = "protopayload_auditlog", fmt.Sprintf(`"metadataJson":%q`, metadata)
		}
		at := time.Unix(1_900_000_000+int64(i), rng.Int64N(1e9)).UTC().Format(time.RFC3339Nano)
		line := fmt.Appendf(nil, entryForm, id, payload, job, member, []string{"get", "list", "create", "delete"}[rng.IntN(4)], at)
		if i < 2000 {
			sample = append(sample, line)
		}
		switch {
		case form != "list":
			_, _ = fmt.Fprintf(out, "%s\n", line) // Flush reports any error.
		case i == 0:
			_, _ = fmt.Fprintf(out, "[%s", line)
		case i == entries-1:
			_, _ = fmt.Fprintf(out, ",\n%s]", line)
		default:
			_, _ = fmt.Fprintf(out, ",\n%s", line)
		}
	}
	err = errors.Join(out.Flush(), file.Close())
	start := processorTime(b)
	const decodes = 20_000
	for i := range decodes {
		var value any
		err = errors.Join(err, json.Unmarshal(sample[i%len(sample)], &value))
	}
	if err != nil {
		b.Fatal(err)
	}
	return (processorTime(b) - start) * time.Duration(entries/decodes)
}
