package effect

import (
	"fmt"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

// edits returns samples of one attribute. Each three texts are the old value, the new one
// and the outline without its path.
func edits(typ, template, path string, texts ...string) []sample {
	var samples []sample
	for i := 0; i < len(texts); i += 3 {
		want := texts[i+2]
		if want != "" {
			want += " " + path
		}
		samples = append(samples, sample{typ, fmt.Sprintf(template, texts[i]), fmt.Sprintf(template, texts[i+1]), want})
	}
	return samples
}

const (
	opens   = "opens loosened"
	closes  = "closes tightened"
	changed = "unknown changed"
	unknown = "unknown unknown-value"
)

func TestWords(t *testing.T) {
	const sqlNetworks = `{settings: [{ip_configuration: [{authorized_networks: %s}]}]}`
	for name, samples := range map[string][]sample{
		"no direction": edits("cloud_run_v2_service", `{template: [{service_account: %s}]}`, "template.service_account",
			`a`, `b`, changed, `a`, `null`, changed, `null`, `a`, changed, `""`, `null`, "", `a`, `"?"`, unknown),
		"admits": edits("looker_instance", `{psc_config: [{allowed_vpcs: %s}]}`, "psc_config.allowed_vpcs",
			`[a]`, `[a, b]`, opens, `[a, b]`, `[a]`, closes, `[a]`, `[b]`, opens, `[a, b]`, `[b, a]`, "",
			`[a]`, `[]`, closes, `null`, `[]`, "", `[a, b]`, `[a, "?"]`, unknown, `[a]`, `"?"`, unknown),
		"admits blocks": edits("cloud_identity_group_membership", `{roles: %s}`, "roles",
			`[{name: MEMBER}]`, `[{name: MEMBER}, {name: OWNER}]`, opens, `[{name: MEMBER}, {name: OWNER}]`, `[{name: MEMBER}]`, closes,
			`[{name: MEMBER, expiry_detail: [{expire_time: soon}]}]`, `[{name: MEMBER}]`, changed),
		"restricts": edits("compute_service_attachment", `{consumer_reject_lists: %s}`, "consumer_reject_lists",
			`[a]`, `[a, b]`, closes, `[a, b]`, `[a]`, opens, `[a]`, `[b]`, opens, `[a]`, `null`, opens, `[a]`, `["?"]`, unknown),
		"lines": edits("compute_instance", `{metadata: {ssh-keys: %s}}`, "metadata.ssh-keys",
			`"a:1"`, `"a:1\nb:2"`, opens, `"a:1\nb:2"`, `"b:2\n"`, closes, `"a:1\nb:2"`, `"b:2\r\na:1\n"`, "", `"a:1"`, `"a:12"`, opens),
		"ranges": edits("sql_database_instance", sqlNetworks, "settings.ip_configuration.authorized_networks",
			`[{value: 10.0.0.0/24}]`, `[{value: 10.0.0.0/23}]`, opens,
			`[{value: 10.0.0.0/24}]`, `[{value: 10.0.0.255}]`, closes,
			`[{value: 10.0.0.0/24}]`, `[{value: 10.0.1.0}]`, opens,
			`[{value: 10.0.0.0/24}]`, `[]`, closes,
			`[{value: 10.0.0.0/25}, {value: 10.0.0.128/25}]`, `[{value: 10.0.0.0/24, name: office}]`, "",
			`[{value: 0.0.0.0/0}]`, `[{value: "::/0"}]`, opens,
			`[{value: 10.0.0.0/24, expiration_time: soon}]`, `[{value: 10.0.0.0/24}]`, opens,
			`[{value: 10.0.0.0/24}]`, `[{value: 10.0.0.0/24, expiration_time: soon}]`, closes,
			`[{value: 10.0.0.0/24}]`, `[{value: "?"}]`, unknown,
			`[{value: 10.0.0.0/24}]`, `[{value: office}]`, "unknown unreadable"),
		"ranges or all": edits("compute_forwarding_rule", `{source_ip_ranges: %s}`, "source_ip_ranges",
			`[10.0.0.0/8]`, `[]`, opens, `[]`, `[10.0.0.0/8]`, closes, `[10.0.0.0/8]`, `["?"]`, unknown),
		"on": edits("cloud_run_v2_service", `{invoker_iam_disabled: %s}`, "invoker_iam_disabled",
			`false`, `true`, opens, `null`, `true`, opens, `true`, `null`, closes, `null`, `false`, "", `false`, `"?"`, unknown, `true`, `"?"`, ""),
		"off": edits("service_account", `{disabled: %s}`, "disabled",
			`true`, `false`, opens, `true`, `null`, opens, `false`, `true`, closes, `false`, `null`, ""),
		"on or inherited": edits("compute_instance", `{metadata: {serial-port-enable: %s}}`, "metadata.serial-port-enable",
			`"false"`, `null`, opens, `null`, `"TRUE"`, opens, `null`, `"false"`, closes, `null`, `"yes"`, changed),
		"off or inherited": edits("compute_instance", `{metadata: {block-project-ssh-keys: %s}}`, "metadata.block-project-ssh-keys",
			`null`, `"true"`, closes, `"true"`, `"false"`, opens, `"true"`, `null`, opens, `"true"`, `"ture"`, changed),
		"ordered": edits("cloudfunctions_function", `{ingress_settings: %s}`, "ingress_settings",
			`ALLOW_INTERNAL_ONLY`, `ALLOW_INTERNAL_AND_GCLB`, opens, `ALLOW_ALL`, `ALLOW_INTERNAL_AND_GCLB`, closes,
			`ALLOW_INTERNAL_ONLY`, `null`, opens, `null`, `ALLOW_ALL`, "", `ALLOW_ALL`, `ALLOW_LATER`, changed),
		"prevention": edits("storage_bucket", `{public_access_prevention: %s}`, "public_access_prevention",
			`enforced`, `inherited`, opens, `inherited`, `enforced`, closes, `enforced`, `"?"`, unknown),
		"present": edits("compute_instance", `{network_interface: [{access_config: %s}]}`, "network_interface.access_config",
			`[]`, `[{}]`, opens, `[{nat_ip: 203.0.113.7}]`, `[]`, closes, `[{network_tier: PREMIUM}]`, `[{network_tier: STANDARD}]`, "", `[]`, `"?"`, unknown),
		"absent": edits("iam_workload_identity_pool_provider", `{attribute_condition: %s}`, "attribute_condition",
			`a`, `null`, opens, `a`, `""`, opens, `null`, `a`, closes, `a`, `b`, changed),
		"absent block": edits("container_cluster", `{master_authorized_networks_config: %s}`, "master_authorized_networks_config",
			`[{}]`, `[]`, opens, `[]`, `[{cidr_blocks: [{cidr_block: 10.0.0.0/8}]}]`, closes),
		"inside an absent block": edits("container_cluster", `{master_authorized_networks_config: [{cidr_blocks: %s}]}`,
			"master_authorized_networks_config.cidr_blocks", `[]`, `[{cidr_block: 10.0.0.0/8}]`, opens, `[{cidr_block: 10.0.0.0/8}]`, `[]`, closes),
		"query": edits("bigquery_table", `{view: [{query: %s}]}`, "view.query",
			`a`, `b`, "unknown query-changed", `a`, `"?"`, "unknown query-changed", `a`, `a`, ""),
		"columns": edits("bigquery_table", `{schema: '%s'}`, "schema",
			`[{"name":"a"}]`, `[{"name":"a"},{"name":"b"}]`, "",
			`[{"name":"a"}]`, `[{"name":"a","policyTags":{"names":["t"]}}]`, closes,
			`[{"name":"a","policyTags":{"names":["t"]}}]`, `[{"name":"a","policyTags":{"names":[]}}]`, changed,
			`[{"name":"a","policyTags":{"names":["t"]}}]`, `[{"name":"a"},{"name":"b","policyTags":{"names":["t"]}}]`, changed,
			`[{"name":"r","fields":[{"name":"a","policyTags":{"names":["t"]}}]}]`, `[{"name":"r","fields":[{"name":"a"}]}]`, changed,
			`[{"name":"a"}]`, `[{"name"`, changed),
		"services": {
			{"project_service", ``, `{service: secretmanager.googleapis.com}`, ""},
			{"project_service", ``, `{service: pubsub.googleapis.com}`, "unknown changed service"},
			{"project_service", ``, `{service: compute.googleapis.com}`, changed + " service"},
			{"project_service", ``, `{service: pubsub}`, changed + " service"},
		},
		"keys of a map": edits("sql_database_instance", `{settings: [{database_flags: %s}]}`, "settings.database_flags.skip_grant_tables",
			`[{name: max_connections, value: "1"}]`, `[{name: log_checkpoints, value: "on"}]`, "",
			`[]`, `[{name: skip_grant_tables, value: ""}]`, changed),
		"blocks in pairs": edits("filestore_instance", `{file_shares: [{nfs_export_options: %s}]}`, "file_shares.nfs_export_options",
			`[{ip_ranges: [10.0.0.0/24]}]`, `[]`, changed, `[{access_mode: READ_ONLY}]`, `[{access_mode: READ_ONLY}, {}]`, changed),
	} {
		t.Run(name, func(t *testing.T) { checkSamples(t, samples, planned) })
	}
}

func TestEveryone(t *testing.T) {
	for ranges, want := range map[string]bool{
		`[0.0.0.0/0]`: true, `["::/0"]`: true, `["2000::/3"]`: true, `[0.0.0.0/1, 128.0.0.0/1]`: true,
		`[0.0.0.0/1, 128.0.0.0/2, 192.0.0.0/3]`: true, // It lacks only multicast and reserved addresses.
		`[0.0.0.0/1, 128.0.0.0/2]`:              false, `[0.0.0.0/32]`: false, `[10.0.0.0/8]`: false, `["2000::/4"]`: false,
	} {
		effects := planned(sample{"compute_forwarding_rule", `{source_ip_ranges: [10.1.0.0/16]}`, `{source_ip_ranges: ` + ranges + `}`, ""})
		if len(effects) != 1 || effects[0].IsEveryone != want {
			t.Errorf("%s: got %+v, want everyone to be %v", ranges, effects, want)
		}
	}
	completed := planned(sample{"compute_forwarding_rule", `{source_ip_ranges: [0.0.0.0/1]}`, `{source_ip_ranges: [0.0.0.0/1, 128.0.0.0/1]}`, ""})
	testutil.Equal(t, fmt.Sprint(completed[0].Who.Ranges, completed[0].IsEveryone), "[128.0.0.0/1] true")

	invoker := planned(sample{"cloud_run_v2_service", ``, `{invoker_iam_disabled: true}`, ""})
	testutil.Equal(t, invoker[0].IsEveryone, true)
}
