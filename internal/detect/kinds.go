package detect

// These values of "@type" give the API version of a document whose fields do
// not show it.
const (
	RunV2TypePrefix = "type.googleapis.com/google.cloud.run.v2." // The kind of workload follows.
	FunctionV1Type  = "type.googleapis.com/google.cloud.functions.v1.CloudFunction"
	FunctionV2Type  = "type.googleapis.com/google.cloud.functions.v2.Function"
)

// assetData is where a RESOURCE asset of Cloud Asset Inventory holds the resource.
const assetData = "resource.data"

// These are the kinds of document. Each model must be able to name any other
// kind when it refuses one, so they are defined in this package, which all the
// models import.
var (
	IAM = &Kind{
		Name: "iam", Noun: "an IAM policy", proof: "bindings",
		keys:      []string{"bindings", "auditConfigs"},
		kindNames: []string{"storage#policy"},
		typeParts: []string{"google.iam.v1.Policy"},
		envelopes: []string{"policy", "iamPolicy"},
	}
	Perimeter = &Kind{
		Name: "perimeter", Noun: "a service perimeter", proof: "useExplicitDryRunSpec",
		AssetTypes: []string{"identity.accesscontextmanager.googleapis.com/ServicePerimeter", "accesscontextmanager.googleapis.com/ServicePerimeter"},
		Structs:    []string{"accesscontextmanager/v1.ServicePerimeter", "accesscontextmanager/v1.ServicePerimeterConfig"},
		keys: []string{"perimeterType", "useExplicitDryRunSpec",
			"status.resources", "status.accessLevels", "status.restrictedServices", "status.vpcAccessibleServices", "status.ingressPolicies", "status.egressPolicies",
			"spec.resources", "spec.accessLevels", "spec.restrictedServices", "spec.vpcAccessibleServices", "spec.ingressPolicies", "spec.egressPolicies"},
		names:     []string{"accessPolicies/*/servicePerimeters/*", "servicePerimeters/*"},
		typeParts: []string{"accesscontextmanager.v1.ServicePerimeter"},
		envelopes: []string{"servicePerimeter", "servicePerimeters", assetData},
		streams:   true,
	}
	Ingress = &Kind{
		Name: "ingress", Noun: "an ingress rule", proof: "ingressFrom",
		Structs: []string{"accesscontextmanager/v1.IngressPolicy"},
		keys:    []string{"ingressFrom", "ingressTo"},
	}
	Egress = &Kind{
		Name: "egress", Noun: "an egress rule", proof: "egressFrom",
		Structs: []string{"accesscontextmanager/v1.EgressPolicy"},
		keys:    []string{"egressFrom", "egressTo"},
	}
	CloudRun = &Kind{
		Name: "cloudrun", Noun: "a Cloud Run workload",
		AssetTypes: []string{"run.googleapis.com/Service", "run.googleapis.com/Job", "run.googleapis.com/WorkerPool"},
		Structs: []string{"run/v1.Service", "run/v1.Job", "run/v1.WorkerPool",
			"run/v2.GoogleCloudRunV2Service", "run/v2.GoogleCloudRunV2Job", "run/v2.GoogleCloudRunV2WorkerPool"},
		keys:       []string{"template.containers", "template.template", "spec.template.spec"},
		commonKeys: []string{"template", "spec.template"},
		names:      []string{"projects/*/locations/*/services/*", "projects/*/locations/*/jobs/*", "projects/*/locations/*/workerPools/*"},
		kindNames:  []string{"Service", "Job", "WorkerPool"},
		typeParts:  []string{"serving.knative.dev/", "run.googleapis.com/", "google.cloud.run."},
		typeURLs:   []string{RunV2TypePrefix + "Service", RunV2TypePrefix + "Job", RunV2TypePrefix + "WorkerPool"},
		envelopes:  []string{assetData},
	}
	Function = &Kind{
		Name: "function", Noun: "a function",
		AssetTypes: []string{"cloudfunctions.googleapis.com/CloudFunction", "cloudfunctions.googleapis.com/Function"},
		Structs:    []string{"cloudfunctions/v1.CloudFunction", "cloudfunctions/v2.Function"},
		keys: []string{"entryPoint", "httpsTrigger", "availableMemoryMb", "sourceArchiveUrl",
			"buildConfig.runtime", "buildConfig.entryPoint", "buildConfig.source"},
		commonKeys: []string{"runtime", "eventTrigger", "serviceAccountEmail", "serviceConfig"},
		names:      []string{"projects/*/locations/*/functions/*"},
		typeParts:  []string{"google.cloud.functions."},
		typeURLs:   []string{FunctionV1Type, FunctionV2Type},
		envelopes:  []string{assetData},
	}
	Level = &Kind{
		Name: "level", Noun: "an access level", proof: "basic",
		AssetTypes:       []string{"identity.accesscontextmanager.googleapis.com/AccessLevel", "accesscontextmanager.googleapis.com/AccessLevel"},
		Structs:          []string{"accesscontextmanager/v1.AccessLevel"},
		keys:             []string{"basic.conditions", "basic.combiningFunction", "custom.expr"},
		names:            []string{"accessPolicies/*/accessLevels/*"},
		typeParts:        []string{"accesscontextmanager.v1.AccessLevel"},
		envelopes:        []string{"accessLevel", assetData},
		bareList:         "basic.conditions",
		entryKeys:        []string{"ipSubnetworks", "devicePolicy", "regions", "requiredAccessLevels", "vpcNetworkSources", "negate", "members"},
		foreignEntryKeys: []string{"role"},
	}
	Deny = &Kind{
		Name: "deny", Noun: "a deny policy",
		AssetTypes: []string{"iam.googleapis.com/PolicyV2"},
		Structs:    []string{"iam/v2.GoogleIamV2Policy"},
		keys:       []string{"rules.denyRule"},
		names:      []string{"policies/**/denypolicies/*"},
		kindNames:  []string{"DenyPolicy"},
		typeParts:  []string{"google.iam.v2.Policy", "google.iam.v2beta.Policy"},
		envelopes:  []string{assetData},
	}
	Dataset = &Kind{
		Name: "dataset", Noun: "a BigQuery dataset",
		AssetTypes: []string{"bigquery.googleapis.com/Dataset"},
		Structs:    []string{"bigquery/v2.Dataset"},
		keys:       []string{"access", "datasetReference"},
		kindNames:  []string{"bigquery#dataset"},
		envelopes:  []string{assetData},
		bareList:   "access",
		entryKeys:  []string{"userByEmail", "groupByEmail", "specialGroup", "iamMember", "domain", "view", "routine", "dataset"},
	}
	Role = &Kind{
		Name: "role", Noun: "a role", proof: "includedPermissions",
		AssetTypes: []string{"iam.googleapis.com/Role"},
		Structs:    []string{"iam/v1.Role"},
		keys:       []string{"includedPermissions"},
		commonKeys: []string{"stage"},
		names:      []string{"roles/*", "projects/*/roles/*", "organizations/*/roles/*"},
		typeParts:  []string{"google.iam.admin.v1.Role"},
		envelopes:  []string{"role", "roles", assetData},
	}

	kinds = []*Kind{IAM, Perimeter, Ingress, Egress, CloudRun, Function, Level, Deny, Dataset, Role}
)

// These are the parts of a document that can be stored on their own. A caller
// must ask for one by name, since Guess never returns them.
var (
	Config = &Kind{
		Noun: "a perimeter's configuration", proof: "resources",
		keys: []string{"resources", "accessLevels", "restrictedServices", "vpcAccessibleServices", "ingressPolicies", "egressPolicies"},
	}
	Binding = &Kind{Noun: "a binding", proof: "members", keys: []string{"role", "members"}}

	DenyRule       = &Kind{Noun: "a rule of a deny policy", keys: []string{"denyRule"}}
	DatasetEntry   = &Kind{Noun: "an entry of a dataset's access list", keys: append([]string{"role"}, Dataset.entryKeys...)}
	LevelCondition = &Kind{Noun: "a level's condition", keys: Level.entryKeys}
)

// A lookalike is a document that this library does not model, but that would
// otherwise pass for one that it does, or that people often bring by mistake.
type lookalike struct {
	keys []string // It has all of these.
	noun string   // It says what the document is, and what to do where something can be done.
}

var lookalikes = []lookalike{
	// These three have resource names of the same form as Cloud Run's jobs and
	// worker pools.
	{[]string{"name", "schedule"}, "a Cloud Scheduler job"},
	{[]string{"taskGroups"}, "a Batch job"},
	{[]string{"privatePoolV1Config"}, "a Cloud Build worker pool"},

	{[]string{"resource", "assetType", "policy"}, "a search result, from which a query drops bindings; read the policy itself"},
	{[]string{"policies.name", "policies.uid"}, "a list of policies, which leaves out their rules; get each policy by its name"},
	{[]string{"formatVersion", "terraformVersion"}, "a Terraform plan or state; judge a plan with gcpcanon plan"},
}
