package main

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io"
	"strings"
)

//go:embed samples
var samples embed.FS

var tourStops = []struct{ remark, commandLine string }{
	{"Google returned this policy reordered, merged and respelled.", "diff policy.yaml policy-live.json"},
	{"Someone edited a description, extended an expiry and added a member.", "diff policy-live.json policy-edited.yaml"},
	{"Does that let anyone do more?", "access policy-live.json policy-edited.yaml"},
	{"A perimeter's rules came back shuffled, and one has a new identity.", "diff perimeter.yaml perimeter-live.json"},
	{"A secret alias stands where Cloud Run ignores it.", "check service.yaml"},
	{"Does this Terraform plan let anyone do more?", "plan plan.json"},
}

// tour runs real commands on the embedded samples, and then a real write against the fake.
func tour() (string, error) {
	var out strings.Builder
	for _, stop := range tourStops {
		inv, err := parseArgs(strings.Fields(stop.commandLine))
		if err != nil {
			return "", err
		}
		_, output, err := inv.run(func(name string) (io.ReadCloser, error) { return samples.Open("samples/" + name) })
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "# %s\n$ gcpcanon %s\n%s\n", stop.remark, stop.commandLine, cmp.Or(output, "(no difference)\n"))
	}
	write, err := safeWrite(context.Background())
	if err != nil {
		return "", err
	}
	out.WriteString(write + "\n")
	out.WriteString("The files are in examples/gcpcanon/samples. For your own, see gcpcanon -h.\n")
	return out.String(), nil
}
