package main

import (
	"strings"
	"testing"
)

func TestCommand(t *testing.T) {
	t.Chdir("samples")
	for _, c := range []struct {
		args, stdin string
		code        int
		output      string // a part of standard output, or of standard error for exit 2
	}{
		{"", "", 0, "(no difference)"},
		{"-h", "", 0, "-ignore-unknown"},
		{"diff policy.yaml policy-live.json", "", 0, ""},
		{"diff policy.yaml policy-edited.yaml", "", 1, `+ bindings["roles/logging.viewer"].members: "user:cy@example.com"`},
		{"diff policy.yaml policy-live.json -json", "", 0, "[]"},
		{"-json diff - perimeter.yaml", "{}", 1, `"op": "added"`},
		{"drift service.yaml service.yaml", "", 0, ""},
		{"access policy.yaml policy-edited.yaml", "", 1, "wider"},
		{"access -json policy-edited.yaml policy.yaml", "", 0, `"relation": "narrower"`},
		{"access -dry-run perimeter.yaml -", `{"useExplicitDryRunSpec":true}`, 1, "gain"},
		{"dry-run perimeter-dry-run.yaml", "", 1, "mixed"},
		{"dry-run -dry-run -json perimeter-dry-run.yaml", "", 1, `"relation": "mixed"`},
		{"dry-run perimeter.yaml", "", 0, "same"},
		{"dry-run policy.yaml", "", 2, "policy.yaml: only a perimeter has a dry run"},
		{"check service.yaml", "", 1, "alias-misplaced"},
		{"check -", "bindings: [{role: roles/a, members: [allUsers]}]", 0, "warning public-access"},
		{"check -json policy.yaml", "", 0, "[]"},
		{"fmt policy.yaml", "", 0, `"version": 3`},
		{"fmt -canonical -ignore-descriptions -ignore-unknown -project app=1 -", "{title: t, x: 1, egressTo: {resources: [projects/app]}}", 0, `[{"egressTo":{"resources":["projects/1"]}}]`},
		{"fmt -canonical -kind egress -", "title: t", 0, `[{"title":"t"}]`},
		{"fmt -", "title: t", 2, "name its kind with -kind"},
		{"fmt -", "bindings: [{role: r_withcond_1, members: [allUsers]}]", 2, "hidden conditions"},
		{"diff policy.yaml perimeter.yaml", "", 2, "perimeter.yaml: line 1: wrong kind of document"},
		{"diff policy.yaml -", "", 2, "-: empty document"},
		{"diff policy.yaml missing.yaml", "", 2, "missing.yaml"},
		{"access service.yaml service.yaml", "", 2, "not for cloudrun"},
		{"diff - -", "", 2, "only one file"},
		{"diff policy.yaml", "", 2, "takes 2"},
		{"diff -project app policy.yaml policy.yaml", "", 2, "ID=NUMBER"},
		{"compare a b", "", 2, "no command"},
	} {
		var stdout, stderr strings.Builder
		code := run(strings.Fields(c.args), strings.NewReader(c.stdin), &stdout, &stderr)
		said, silent := stdout.String(), stderr.String()
		if code == exitTrouble {
			said, silent = silent, said
		}
		if code != c.code || !strings.Contains(said, c.output) || c.output == "" && said != "" || silent != "" {
			t.Errorf("gcpcanon %s: exit %d with %q and %q, want %d with %q", c.args, code, said, silent, c.code, c.output)
		}
	}
}
