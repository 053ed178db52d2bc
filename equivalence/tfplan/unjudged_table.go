package tfplan

import (
	"strings"
	"sync"
)

// An unjudgedRow names changes that bear on access, and that no model judges.
type unjudgedRow struct {
	// types lists resource types, without the name of their provider.
	types string
	// attribute confines the row to one attribute. Without it, it covers the resource.
	attribute string
	when      occasion
	// No change adds access if it ends at the strictest value or starts at the loosest.
	strictest, loosest string
	// holding confines the row to an attribute whose old value holds this text.
	holding string
	// why says what such a change does, and is the start of the doubt.
	why string
}

// An occasion says which changes of a row are doubts.
type occasion uint8

const (
	always      occasion = iota // Any change is.
	whenWritten                 // Deleting the resource can only take access away.
	whenChanged                 // Only a resource that exists already can be opened up.
	never                       // The name speaks of access, and the thing does not bear on it.
)

var unjudgedTable = []unjudgedRow{
	{types: "storage_bucket_access_control storage_object_access_control storage_default_object_access_control managed_kafka_acl",
		when: whenWritten, why: "an ACL entry grants access"},
	{types: "storage_bucket_acl storage_object_acl storage_default_object_acl",
		why: "an ACL grants access, and deleting it may restore another"},
	{types: "cloud_identity_group_membership group_member group_members",
		why: "a member of a group gets what the group is granted, and one who leaves escapes what it is denied"},
	{types: "cloud_identity_group",
		why: "a group gets whatever is granted to its address, and may have its creator as a member"},
	{types: "service_account_key storage_hmac_key apikeys_key os_login_ssh_public_key compute_backend_bucket_signed_url_key " +
		"compute_backend_service_signed_url_key public_ca_external_account_key sql_ssl_cert firebase_app_check_debug_token",
		when: whenWritten, why: "whoever holds a key can act with it"},
	{types: "sql_user alloydb_user firestore_user_creds",
		when: whenWritten, why: "a database user can sign in"},
	{types: "org_policy_policy org_policy_custom_constraint organization_policy folder_organization_policy project_organization_policy " +
		"securityposture_posture securityposture_posture_deployment",
		why: "an organization policy limits what anyone may do"},
	{types: "tags_tag_binding tags_location_tag_binding",
		why: "a tag decides which conditional grants and denials apply"},
	{types: "iam_workload_identity_pool iam_workload_identity_pool_provider iam_workforce_pool iam_workforce_pool_provider",
		when: whenWritten, why: "a pool and its providers decide which outside identities can sign in"},
	{types: "iam_principal_access_boundary_policy iam_access_boundary_policy iam_folders_policy_binding " +
		"iam_organizations_policy_binding iam_projects_policy_binding",
		why: "a boundary limits which resources a principal can reach"},
	{types: "privileged_access_manager_entitlement",
		when: whenWritten, why: "an entitlement lets principals ask for roles"},
	{types: "access_context_manager_ingress_policy access_context_manager_egress_policy",
		why: "it changes a rule of a perimeter without showing the rule"},
	{types: "access_context_manager_access_policy access_context_manager_authorized_orgs_desc access_context_manager_gcp_user_access_binding " +
		"service_networking_vpc_service_controls",
		why: "it decides where perimeters and access levels apply"},
	{types: "bigquery_row_access_policy bigquery_datapolicy_data_policy bigquery_datapolicyv2_data_policy bigtable_authorized_view",
		why: "it decides which rows and columns a reader sees"},
	{types: "firebaserules_release firebaserules_ruleset",
		why: "security rules decide what an app's users may read and write"},
	{types: "project_default_service_accounts",
		why: "it takes the roles of default service accounts away, and deleting it may give them back"},
	{types: "compute_project_metadata compute_project_metadata_item",
		why: "a project's metadata holds SSH keys and turns OS Login on or off"},
	{types: "deployment_manager_deployment sql_provision_script",
		when: whenWritten, why: "it runs a template or script that may grant access"},

	{types: "project", attribute: "folder_id", when: whenChanged, why: "a project that moves inherits other grants and denials"},
	{types: "project", attribute: "org_id", when: whenChanged, why: "a project that moves inherits other grants and denials"},
	{types: "folder", attribute: "parent", when: whenChanged, why: "a folder that moves inherits other grants and denials"},
	{types: "cloud_run_v2_service", attribute: "invoker_iam_disabled", strictest: "false",
		why: "anyone can call a service whose invoker check is off"},
	{types: "cloud_run_v2_service", attribute: "ingress", when: whenChanged, strictest: "INGRESS_TRAFFIC_INTERNAL_ONLY", loosest: "INGRESS_TRAFFIC_ALL",
		why: "it decides from where the service can be called"},
	{types: "cloudfunctions_function", attribute: "ingress_settings", when: whenChanged, strictest: "ALLOW_INTERNAL_ONLY", loosest: "ALLOW_ALL",
		why: "it decides from where the function can be called"},
	{types: "service_account", attribute: "disabled", when: whenChanged, strictest: "true",
		why: "an account that is enabled can use its roles again"},
	{types: "storage_bucket", attribute: "public_access_prevention", when: whenChanged, strictest: "enforced", loosest: "inherited",
		why: "without it, grants to the public take effect"},
	{types: "storage_bucket", attribute: "uniform_bucket_level_access", when: whenChanged, strictest: "true",
		why: "without it, the ACLs of the bucket and its objects take effect"},
	{types: "storage_bucket", attribute: "ip_filter", when: whenChanged,
		why: "it decides from where the bucket can be reached"},
	{types: "bigquery_table", attribute: "schema", when: whenChanged, holding: "policyTags",
		why: "the policy tags in a schema decide who may read a column"},
	{types: "data_catalog_taxonomy", attribute: "activated_policy_types", when: whenChanged,
		why: "it decides whether policy tags are enforced"},

	{types: "service_account", attribute: "member", when: never},
	{types: "project_service_identity", attribute: "member", when: never},
	{types: "compute_instance_group_membership gke_hub_membership gke_hub_membership_binding gke_hub_feature_membership " +
		"certificate_manager_dns_authorization workload_identity_service_agent", when: never},
}

var rowsByType = sync.OnceValue(func() map[string][]unjudgedRow {
	byType := map[string][]unjudgedRow{}
	for _, row := range unjudgedTable {
		for typ := range strings.FieldsSeq(row.types) {
			byType[typ] = append(byType[typ], row)
		}
	}
	return byType
})

// These words and phrases speak of access in the name of a type that the table lacks, or
// of an attribute. "policy" is not among them, since most policies are about backups,
// alerts or retries.
var (
	accessWords = "iam acl acls access rbac abac iap invoker member members membership principal principals role roles " +
		"permission permissions grant grants grantees auth authz authentication authorization authorized identity identities " +
		"owner owners admins trust trusted ssh security_policy"
	typeWords      = phrasesOf(accessWords + " firewall oauth idp credential credentials entitlement user users")
	attributeWords = phrasesOf(accessWords + " public unauthenticated anonymous ingress allowed allowlist whitelist oslogin " +
		"admin_users admin_groups service_account service_accounts resource_tags resource_manager_tags policy_data")

	// In these phrases the words above mean something else.
	harmlessPhrases = phrasesOf("vpc_access access_logging access_mode ip_google_access ipv6_google_access ipv6_access_type " +
		"writer_identity disruptive_allowed_action allowed_persistence_regions allowed_success_codes")

	// mapsOfSettings lists the maps in which Google reads keys such as ssh-keys and
	// run.googleapis.com/invoker-iam-disabled.
	mapsOfSettings = []string{"metadata", "annotations"}
)

// phrasesOf puts a separator around each phrase of a list, so that only whole words match.
func phrasesOf(list string) []string {
	phrases := strings.Fields(list)
	for i, phrase := range phrases {
		phrases[i] = "_" + phrase + "_"
	}
	return phrases
}
