package effect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcpcanon/gcpcanon/internal/doc"
	"github.com/gcpcanon/gcpcanon/internal/testutil"
)

func TestCreationChangeAndDeletion(t *testing.T) {
	checkSamples(t, []sample{
		{"storage_bucket", ``, `{name: a, public_access_prevention: inherited, labels: {a: b}}`, ""},
		{"storage_bucket", `{labels: {a: b}, storage_class: A}`, `{labels: {a: c}, storage_class: B}`, ""},
		{"storage_bucket", `{public_access_prevention: enforced}`, ``, ""},
		{"compute_instance", ``, `{service_account: [{email: a}], tags: [web], network_interface: [{network: main}]}`, ""},
		{"compute_instance", ``, `{network_interface: [{access_config: [{}]}]}`, "opens loosened network_interface.access_config"},
		{"compute_instance", `{tags: []}`, `{tags: [web]}`, "unknown changed tags"},
		{"project", ``, `{tags: {env: prod}}`, "unknown changed tags"},
		{"notebooks_instance", ``, `{name: a}`, "opens loosened no_public_ip"},
		{"notebooks_instance", ``, `{name: a, no_public_ip: true}`, ""},
		{"service_account_key", ``, `{}`, "opens created"},
		{"service_account_key", `{}`, ``, "closes deleted"},
		{"data_catalog_policy_tag", ``, `{}`, ""},
		{"data_catalog_policy_tag", `{}`, ``, "unknown deleted"},
		{"data_catalog_policy_tag", `{description: a}`, `{description: b}`, ""},
		{"bigquery_job", ``, `{}`, "unknown created"},
		{"container_aws_cluster", ``, `{fleet: [{project: "1"}]}`, "unknown changed fleet"},

		// What the models judge is left to them, and the rest of the resource is not.
		{"project_iam_member", ``, `{member: allUsers, role: roles/owner}`, ""},
		{"project", `{folder_id: "1"}`, `{folder_id: "2"}`, ""},
		{"bigquery_dataset", `{access: []}`, `{access: [{role: READER}], resource_tags: {a: b}}`, "unknown changed resource_tags"},

		// A later provider's types and attributes are doubts.
		{"widget", ``, `{}`, "unknown unlisted-type"},
		{"widget", `{}`, ``, "unknown unlisted-type"},
		{"storage_bucket", ``, `{later: false}`, "unknown unlisted-attribute later"},
		{"storage_bucket", ``, `{later: null, other: [], more: {}}`, ""},
		{"storage_bucket", `{later: 1}`, `{later: 1, rpo: a}`, ""},
		{"storage_bucket", `{later: 1}`, `{}`, "unknown unlisted-attribute later"},
		{"storage_bucket", `{versioning: [{}]}`, `{versioning: [{later: 1}]}`, "unknown unlisted-attribute versioning.later"},
		{"compute_instance", ``, `{service_account: [{later: 1}]}`, "unknown unlisted-attribute service_account.later"},
		{"vertex_ai_rag_engine_config", ``, `{rag_managed_db_config: [{basic: [{later: 1}]}]}`, "unknown unlisted-attribute rag_managed_db_config.basic.later"},
		{"project_iam_member", ``, `{later: 1}`, "unknown unlisted-attribute later"},

		{"storage_bucket", `{}`, `{ip_filter: REDACTED}`, "unknown unreadable ip_filter"},
		{"storage_bucket", `{}`, `[a]`, "unknown unreadable"},

		{"pubsub_subscription", `{project: p, topic: a}`, `{project: p, topic: projects/p/topics/a}`, ""},
		{"pubsub_subscription", `{project: p, topic: a}`, `{project: p, topic: projects/q/topics/a}`, "unknown changed topic"},
		{"pubsub_subscription", `{project: p, topic: a}`, `{project: p, topic: projects/p/topics/ba}`, "unknown changed topic"},
	}, planned)
}

const publicCluster = "opens loosened private_cluster_config.enable_private_endpoint; opens loosened private_cluster_config.enable_private_nodes"

func TestNewMachinesWithPublicAddresses(t *testing.T) {
	const (
		privateCluster = `private_cluster_config: [{enable_private_nodes: true, enable_private_endpoint: true}]`
		publicNodes    = `network_config: [{enable_private_nodes: false}]`
	)
	checkSamples(t, []sample{
		{"container_cluster", ``, `{name: a}`, publicCluster},
		{"container_cluster", ``, `{` + privateCluster + `, node_pool: [{name: a}]}`, ""},
		{"container_cluster", ``, `{` + privateCluster + `, node_pool: [{` + publicNodes + `}]}`,
			"opens loosened node_pool.network_config.enable_private_nodes"},
		{"container_cluster", `{description: a}`, `{description: b}`, ""},
		{"container_node_pool", ``, `{` + publicNodes + `}`, "opens loosened network_config.enable_private_nodes"},
		{"container_node_pool", ``, `{name: a}`, "unknown left-to-server network_config.enable_private_nodes"},
		{"container_node_pool", `{node_count: 1}`, `{node_count: 2}`, ""},
		{"dataproc_cluster", ``, `{cluster_config: [{}]}`, "opens loosened cluster_config.gce_cluster_config.internal_ip_only"},
		{"dataproc_cluster", ``, `{cluster_config: [{gce_cluster_config: [{internal_ip_only: true}]}]}`, ""},
		{"dataflow_job", ``, `{name: a}`, "opens loosened ip_configuration"},
		{"dataflow_job", ``, `{ip_configuration: WORKER_IP_PRIVATE}`, ""},
		{"data_fusion_instance", ``, `{name: a}`, "opens loosened private_instance"},
		{"app_engine_standard_app_version", ``, `{service: a}`, "unknown changed service"},
		// The template may give them one.
		{"compute_instance_group_manager", ``, `{version: [{instance_template: a}]}`, "unknown changed version.instance_template"},
		{"compute_instance_from_template", ``, `{source_instance_template: a}`, "unknown changed source_instance_template"},
	}, planned)
}

func TestDataThatGetsOtherReaders(t *testing.T) {
	const (
		exchange = "bigquery_analytics_hub_data_exchange"
		mount    = `{template: [{volumes: [{nfs: [{server: %s, read_only: %t}]}]}]}`
	)
	checkSamples(t, []sample{
		{"oracle_database_autonomous_database", ``, `{source_config: [{autonomous_database: a}]}`, "unknown changed source_config"},
		{"sql_database_instance", ``, `{clone: [{source_instance_name: a}]}`, "unknown changed clone"},
		{"compute_disk", ``, `{snapshot: a}`, "unknown changed snapshot"},
		{"compute_disk", ``, `{image: a}`, ""},
		{"compute_instance", ``, `{boot_disk: [{source: a}]}`, "unknown changed boot_disk.source"},
		{"pubsub_subscription", ``, `{topic: a, push_config: [{push_endpoint: b}]}`, "unknown changed push_config.push_endpoint"},
		{"pubsub_subscription", ``, `{topic: a}`, ""},
		{"cloudfunctions_function", ``, `{event_trigger: [{event_type: a, resource: b}]}`, "unknown changed event_trigger.event_type"},
		{"bigtable_materialized_view", ``, `{query: a}`, "unknown changed query"},
		{"cloud_run_v2_service", fmt.Sprintf(mount, "a", true), fmt.Sprintf(mount, "a", false), "opens loosened template.volumes.nfs.read_only"},
		{"cloud_run_v2_service", fmt.Sprintf(mount, "a", true), fmt.Sprintf(mount, "b", true), "unknown changed template.volumes.nfs.server"},
		{exchange, ``, `{discovery_type: DISCOVERY_TYPE_PUBLIC}`, "opens loosened discovery_type"},
		{exchange, ``, `{discovery_type: DISCOVERY_TYPE_PRIVATE}`, ""},
		{"secret_manager_secret_version", `{project: p, secret: a}`, `{project: q, secret: a}`, "unknown changed project"},
		{"storage_bucket_object", `{bucket: a}`, `{bucket: b}`, "unknown changed bucket"},
		{"storage_bucket_object", `{bucket: a, name: a}`, `{bucket: a, name: b}`, ""},
	}, planned)
}

func TestReplacement(t *testing.T) {
	const public = `network_interface: [{access_config: [{}]}]`
	checkSamples(t, []sample{
		{"compute_instance", `{name: a, machine_type: a, ` + public + `}`, `{name: a, machine_type: b, ` + public + `}`, ""},
		{"compute_instance", `{name: a, ` + public + `}`, `{name: b, ` + public + `}`, "opens loosened network_interface.access_config"},
		{"compute_instance", `{name: a}`, `{name: b, ` + public + `}`, "opens loosened network_interface.access_config"},
		{"service_account_key", `{}`, `{}`, "closes deleted; opens created"},
		{"data_catalog_policy_tag", `{}`, `{}`, "unknown deleted"},
	}, func(s sample) []Effect {
		change := s.change()
		change.Replaces = true
		return change.Effects()
	})
}

func TestValuesLeftToTheServer(t *testing.T) {
	checkSamples(t, []sample{
		{"storage_bucket", ``, `{id: "?", self_link: "?", public_access_prevention: "?", website: "?", later: "?"}`, ""},
		{"container_node_pool", ``, `{node_config: "?", network_config: [{enable_private_nodes: true}]}`, ""},
		{"container_node_pool", ``, `{network_config: "?"}`, "unknown left-to-server network_config.enable_private_nodes"},
		{"container_cluster", ``, `{node_pool: "?", private_cluster_config: [{enable_private_nodes: true, enable_private_endpoint: true}]}`, ""},
		{"secret_manager_secret_version", `{project: p, secret: a, secret_data: a}`, `{project: "?", secret: a, secret_data: b}`, ""},
		{"container_node_pool", `{node_config: [{service_account: a}]}`, `{node_config: [{service_account: "?"}]}`,
			"unknown left-to-server node_config.service_account"},
		{"container_node_pool", `{node_config: [{service_account: a}]}`, `{node_config: "?"}`, "unknown left-to-server node_config.service_account"},
		{"container_node_pool", `{node_config: [{disk_type: a}]}`, `{node_config: "?"}`, ""},
		{"compute_instance", `{network_interface: [{network_ip: 10.0.0.2}]}`, `{network_interface: [{network_ip: "?"}]}`, ""},
		{"storage_bucket", `{public_access_prevention: enforced}`, `{public_access_prevention: "?"}`, "unknown left-to-server public_access_prevention"},
		{"storage_bucket", `{public_access_prevention: inherited}`, `{public_access_prevention: "?"}`, ""},
		// These have a public address unless the user says otherwise.
		{"sql_database_instance", ``, `{settings: [{ip_configuration: "?"}]}`, "opens loosened settings.ip_configuration.ipv4_enabled"},
		{"dataproc_cluster", ``, `{cluster_config: "?"}`, "opens loosened cluster_config.gce_cluster_config.internal_ip_only"},
		{"container_cluster", ``, `{private_cluster_config: "?"}`, publicCluster},
		{"workbench_instance", ``, `{gce_setup: "?"}`, "opens loosened gce_setup.disable_public_ip"},
		// The server never fills these in, so they come from a dynamic block or an expression.
		{"compute_instance", ``, `{network_interface: [{access_config: "?"}]}`, "unknown unknown-value network_interface.access_config"},
		{"compute_instance", ``, `{network_interface: "?"}`, "unknown unknown-value network_interface"},
		{"compute_firewall", `{allow: [{protocol: tcp}], source_tags: [a]}`, `{allow: "?", source_tags: [a]}`, "unknown unknown-value"},
		{"cloud_run_v2_service", ``, `{invoker_iam_disabled: "?"}`, "unknown unknown-value invoker_iam_disabled"},
		{"compute_firewall_policy_with_rules", ``, `{rule: "?"}`, "unknown unknown-value rule"},
		{"bigquery_table", ``, `{view: "?"}`, "unknown query-changed view"},
	}, func(s sample) []Effect {
		change := s.change()
		change.Replaces = change.Before != nil
		change.IsConfigured = func(Path) bool { return false }
		return change.Effects()
	})

	update := sample{"compute_instance", `{service_account: []}`, `{service_account: "?"}`, ""}.change()
	update.IsConfigured = func(Path) bool { return false }
	testutil.Equal(t, outline(update.Effects()), "unknown unknown-value service_account")
}

func TestAnUnknownOriginOfANewResource(t *testing.T) {
	const private = `settings: [{ip_configuration: [{ipv4_enabled: false}]}]`
	for _, c := range []struct {
		sample
		// expressions is the resource's block in the configuration, if the plan has that.
		expressions string
	}{
		{sample{"sql_database_instance", ``, `{master_instance_name: "?", ` + private + `}`, ""}, `{}`},
		{sample{"sql_database_instance", ``, `{master_instance_name: "?", ` + private + `}`, "unknown unknown-value master_instance_name"}, ``},
		{sample{"sql_database_instance", ``, `{master_instance_name: "?", ` + private + `}`, "unknown unknown-value master_instance_name"},
			`{master_instance_name: {references: [x]}}`},
		{sample{"compute_instance", ``, `{boot_disk: [{source: "?"}]}`, ""}, `{boot_disk: [{}]}`},
		{sample{"compute_instance", ``, `{boot_disk: [{source: "?"}]}`, "unknown unknown-value boot_disk.source"}, ``},
		{sample{"compute_instance", ``, `{boot_disk: [{source: "?"}]}`, "unknown unknown-value boot_disk.source"}, `{boot_disk: [{source: {references: [x]}}]}`},
		// The configuration leaves out a dynamic block.
		{sample{"compute_instance", ``, `{boot_disk: [{initialize_params: [{image: "?", snapshot: "?"}]}]}`,
			"unknown unknown-value boot_disk.initialize_params.snapshot"}, `{boot_disk: [{}]}`},
		{sample{"compute_instance", ``, `{boot_disk: [{source: "?", initialize_params: [{image: a, snapshot: "?"}]}]}`, ""}, ``},
	} {
		checkSamples(t, []sample{c.sample}, func(s sample) []Effect {
			change := s.change()
			change.IsConfigured = ConfiguredIn(tree(c.expressions), change.After)
			return change.Effects()
		})
	}
}

func TestACopyPassesOnlyInTheProjectOfItsSource(t *testing.T) {
	for typ, attribute := range map[string]string{
		"alloydb_backup": "cluster_name", "compute_image": "source_image", "compute_instant_snapshot": "source_disk",
		"compute_snapshot": "source_disk", "filestore_backup": "source_instance", "netapp_backup": "source_volume", "pubsub_subscription": "topic",
	} {
		of := func(project, source string) string {
			return fmt.Sprintf(`{project: %q, %s: %q}`, project, attribute, source)
		}
		changed := "unknown changed " + attribute
		checkSamples(t, []sample{
			{typ, ``, of("shop", "a"), ""},
			{typ, ``, of("?", "a"), ""},
			{typ, ``, of("shop", "projects/shop/things/a"), ""},
			{typ, ``, of("shop", "https://www.googleapis.com/compute/v1/projects/shop/things/a"), ""},
			{typ, ``, of("shop", "projects/shop-prod/things/a"), changed},
			{typ, ``, of("shop", "projects/other/things/projects/shop/a"), changed},
			{typ, ``, of("shop", "other/a"), changed},
			{typ, of("shop", "a"), of("shop", "b"), changed},
		}, planned)
	}
	checkSamples(t, []sample{
		{"compute_snapshot", ``, `{project: "?", source_disk: projects/shop/zones/z/disks/a}`, "unknown changed source_disk"},
		{"compute_snapshot", ``, `{project: shop, source_disk: "?"}`, "unknown unknown-value source_disk"},
		{"compute_image", ``, `{project: shop, raw_disk: [{source: a}]}`, "unknown changed raw_disk.source"},
		{"pubsub_subscription", ``, `{project: shop, topic: "?"}`, "unknown unknown-value topic"},
	}, planned)

	const snapshot = `{selfLink: "https://www.googleapis.com/compute/v1/projects/%s/global/snapshots/s", sourceDisk: projects/shop/zones/z/disks/a}`
	checkSamples(t, []sample{
		{"compute/Snapshot", ``, fmt.Sprintf(snapshot, "shop"), ""},
		{"compute/Snapshot", ``, fmt.Sprintf(snapshot, "other"), "unknown changed sourceDisk"},
		{"pubsub/Subscription", ``, `{name: projects/shop/subscriptions/s, topic: projects/shop/topics/t}`, ""},
		{"pubsub/Subscription", ``, `{name: projects/other/subscriptions/s, topic: projects/shop/topics/t}`, "unknown changed topic"},
	}, exported)
}

func TestMarksOfUnknownValues(t *testing.T) {
	const after = `{"network_interface":[{"network":"a"}],"tags":["a",null]}`
	change := Change{
		Type:         "google_compute_instance",
		Before:       tree(`{network_interface: [{network: a}], tags: [a]}`),
		After:        tree(after),
		AfterUnknown: tree(`{id: true, labels: true, network_interface: [{access_config: true, network: false}], tags: [false, true]}`),
	}
	testutil.Equal(t, outline(change.Effects()), "unknown unknown-value network_interface.access_config; unknown unknown-value tags")
	testutil.Equal(t, string(change.After.JSON()), after)
}

func TestConfiguredIn(t *testing.T) {
	isConfigured := ConfiguredIn(
		tree(`{a: {references: [x]}, none: {constant_value: null}, block: [{b: {constant_value: 1}}]}`),
		tree(`{block: [{inner: [{}]}], dynamic: [{}], empty: []}`))
	for path, want := range map[string]bool{
		"a": true, "a.key": true, "block": true, "block.b": true, "dynamic.c": true, "block.inner.c": true,
		"none": false, "other": false, "block.c": false, "empty.c": false, "other.c": false,
	} {
		got := isConfigured(strings.Split(path, "."))
		if got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

func TestFieldsOfAnEffect(t *testing.T) {
	joined := planned(sample{"cloud_identity_group_membership", ``, `{group: groups/1, preferred_member_key: [{id: eve@example.org}]}`, ""})[0]
	testutil.Equal(t, joined.Direction, Opens)
	testutil.Equal(t, [][]string{joined.Who.Identities, joined.Reach.Names}, [][]string{{"eve@example.org"}, {"groups/1"}})
	testutil.Equal(t, joined.Sources, []Path{{"preferred_member_key", "id"}, {"group"}})

	lifted := planned(sample{"storage_bucket", `{public_access_prevention: enforced}`, `{public_access_prevention: inherited}`, ""})[0]
	testutil.Equal(t, []string{lifted.Old.Text, lifted.New.Text, lifted.Concern}, []string{"enforced", "inherited", "prevention"})
	testutil.Equal(t, lifted.Sources, []Path{{"public_access_prevention"}})

	password := planned(sample{"sql_user", `{password: one}`, `{password: two}`, ""})[0]
	testutil.Equal(t, []*doc.Node{password.Old, password.New}, []*doc.Node{nil, nil})
}

// valueAt returns a resource in which one attribute has a value.
func valueAt(path Path, value doc.Node) *doc.Node {
	for i := len(path) - 1; i > 0; i-- {
		value = doc.ListOf(doc.ObjectOf(value.As(path[i])))
	}
	resource := doc.ObjectOf(value.As(path[0]))
	return &resource
}

// Whatever its word, no attribute that bears on access may take a value that means nothing
// to us, or an unknown one, and pass. Harmless ones must pass.
func TestEveryRow(t *testing.T) {
	var check func(typ string, r *row, path Path)
	check = func(typ string, r *row, path Path) {
		for _, child := range r.children {
			if !r.isMap && r.word != rulesByPriority {
				check(typ, child, append(slices.Clip(path), child.name))
			}
		}
		if r.children != nil || r.class == judged {
			return
		}
		for _, value := range []doc.Node{doc.Text("later"), *unknownValue()} {
			effects := Change{Type: "google_" + typ, Before: valueAt(path, doc.Text("earlier")), After: valueAt(path, value)}.Effects()
			if isSafe(effects) != (r.class != relevant) {
				t.Errorf("%s %v to %s: %s", typ, path, value.Text, outline(effects))
			}
		}
	}
	for name := range resourceKinds() {
		check(name, &resourceKinds().find(name).row, nil)
	}
}
