package cloudrun

import "github.com/gcpcanon/gcpcanon/internal/schema"

// What the server reports of a v2 resource and never accepts.
const (
	v2Output = "conditions createTime creator deleteTime expireTime generation lastModifier observedGeneration " +
		"reconciling satisfiesPzs terminalCondition updateTime"
	v2RevisionOutput = "latestCreatedRevision latestReadyRevision threatDetectionEnabled"
	v2ServiceOutput  = "trafficStatuses uri urls"
	v2JobOutput      = "executionCount latestCreatedExecution"
	v2PoolOutput     = "instanceSplitStatuses"
)

// v2Shapes follows the API description. It also has three fields that only Google's
// clients know: a readiness probe's successThreshold, and a worker pool's maxSurge
// and maxUnavailable. The numbers of the enums are those of package runpb.
func v2Shapes() (service, job, workerPool *schema.Type) {
	v2Env := list(object(fields{
		"name value":  text,
		"valueSource": object(fields{"secretKeyRef": object(fields{"secret version": text})}),
	}))
	v2Process := fields{"env": v2Env, "volumeMounts": list(object(mountFields()))}
	v2Actions := fields{"httpGet": object(httpGetFields()), "tcpSocket": object(fields{"port": integer})}
	v2Container := object(processFields(), v2Process, fields{
		"baseImageUri":    text,
		"buildInfo":       schema.Any,
		"dependsOn":       texts,
		"ports":           list(object(fields{"containerPort": integer, "name": text})),
		"resources":       object(fields{"cpuIdle startupCpuBoost": flag, "limits": textMap}),
		"sandboxLauncher": flag,

		"livenessProbe startupProbe": object(probeFields(), v2Actions),
		"readinessProbe":             object(probeFields(), v2Actions, fields{"successThreshold": integer}),
		"sourceCode": object(fields{
			"cloudStorageSource": object(fields{"bucket object": text, "generation": schema.Int64}),
			"inlinedSource":      object(fields{"sources": list(object(fields{"content filename": text}))}),
		}),
		"buildConfig": object(fields{
			"imageRepositoryUri serviceAccount": text,

			"buildpacksBuild":      object(fields{"buildBaseImageUri cacheImageUri": text, "environmentVariables": textMap}),
			"dockerBuild":          object(),
			"environmentVariables": v2Env,
			"tags":                 texts,
			"workerConfiguration":  object(fields{"cloudBuildWorkerConfiguration": object(fields{"machineType workerPool": text})}),
		}),
	})
	v2Pod := fields{
		"containers":                   list(v2Container).Matched(matchContainers),
		"encryptionKey serviceAccount": text,
		"gpuZonalRedundancyDisabled":   flag,
		"nodeSelector":                 object(fields{"accelerator": text}),
		"sandboxes":                    object(fields{"templates": list(object(processFields(), v2Process))}),
		"volumes": list(object(fields{
			"name":             text,
			"secret":           object(fields{"secret": text, "defaultMode": integer, "items": list(object(fields{"path version": text, "mode": integer}))}),
			"cloudSqlInstance": object(fields{"instances": texts}),
			"emptyDir":         object(fields{"medium": schema.Enum("MEDIUM_UNSPECIFIED", "MEMORY", "DISK"), "sizeLimit": text}),
			"gcs":              object(fields{"bucket": text, "mountOptions": texts, "readOnly": flag}),
			"nfs":              nfsVolume(),
		})),
		"vpcAccess": object(fields{
			"connector":         text,
			"egress":            schema.Enum("VPC_EGRESS_UNSPECIFIED", "ALL_TRAFFIC", "PRIVATE_RANGES_ONLY"),
			"networkInterfaces": list(object(fields{"network subnetwork": text, "tags": texts})),
		}),
	}
	v2Execution := fields{
		"executionEnvironment": schema.Enum("EXECUTION_ENVIRONMENT_UNSPECIFIED", "EXECUTION_ENVIRONMENT_GEN1", "EXECUTION_ENVIRONMENT_GEN2"),
		"timeout":              schema.Duration,
		"workloadIdentityConfig": object(fields{
			"identity":                   text,
			"identityCertificateEnabled": flag,
			"identityType":               schema.Enum("IDENTITY_TYPE_UNSPECIFIED", "IDENTITY_TYPE_SERVICE_ACCOUNT", "", "IDENTITY_TYPE_AGENT_IDENTITY"),
		}),
	}
	v2Metadata := fields{"annotations labels": textMap, "client clientVersion": text}
	v2Revision := fields{
		"revision":                      text,
		"encryptionKeyRevocationAction": schema.Enum("ENCRYPTION_KEY_REVOCATION_ACTION_UNSPECIFIED", "PREVENT_NEW", "SHUTDOWN"),
		"encryptionKeyShutdownDuration": schema.Duration,
		"serviceMesh":                   object(fields{"mesh": text}),
	}
	v2Scaling := fields{
		"manualInstanceCount maxInstanceCount minInstanceCount": integer,
		"scalingMode": schema.Enum("SCALING_MODE_UNSPECIFIED", "AUTOMATIC", "MANUAL"),
	}
	v2Resource := fields{
		"@type name uid etag": text,
		v2Output:              schema.Any,
		"binaryAuthorization": object(fields{"breakglassJustification policy": text, "useDefault": flag}),
		"launchStage":         schema.Enum("LAUNCH_STAGE_UNSPECIFIED", "EARLY_ACCESS", "ALPHA", "BETA", "GA", "DEPRECATED", "UNIMPLEMENTED", "PRELAUNCH"),
	}
	v2Revisioned := fields{v2RevisionOutput: schema.Any, "description": text, "customAudiences": texts}
	v2FunctionalType := schema.Enum("FUNCTIONAL_TYPE_UNSPECIFIED", "FUNCTIONAL_TYPE_AGENT", "FUNCTIONAL_TYPE_MCP_SERVER")

	service = object(v2Resource, v2Metadata, v2Revisioned, fields{
		"defaultUriDisabled iapEnabled invokerIamDisabled sshEnabled": flag,

		v2ServiceOutput:       schema.Any,
		"functionalType":      v2FunctionalType,
		"multiRegionSettings": object(fields{"multiRegionId": text, "regions": texts}),
		"scaling":             object(v2Scaling),
		"buildConfig": object(fields{
			"baseImage functionTarget imageUri name serviceAccount sourceLocation workerPool": text,

			"enableAutomaticUpdates": flag,
			"environmentVariables":   textMap,
		}),
		"ingress": schema.Enum("INGRESS_TRAFFIC_UNSPECIFIED", "INGRESS_TRAFFIC_ALL", "INGRESS_TRAFFIC_INTERNAL_ONLY",
			"INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER", "INGRESS_TRAFFIC_NONE"),
		"traffic": list(object(fields{"percent": integer, "revision tag": text, "type": allocationType("TRAFFIC_TARGET")})),
		"template": object(v2Pod, v2Execution, v2Metadata, v2Revision, fields{
			"healthCheckDisabled sessionAffinity": flag,
			"maxInstanceRequestConcurrency":       integer,

			"scaling": object(fields{"concurrencyUtilization cpuUtilization": schema.Float, "maxInstanceCount minInstanceCount": integer}),
			"ambientNetworking": object(fields{
				"enabled":      flag,
				"ambientScope": schema.Enum("AMBIENT_SCOPE_UNSPECIFIED", "AMBIENT_SCOPE_REGIONAL", "AMBIENT_SCOPE_GLOBAL"),
			}),
		}),
	})
	workerPool = object(v2Resource, v2Metadata, v2Revisioned, fields{
		v2PoolOutput:     schema.Any,
		"instanceSplits": list(object(fields{"percent": integer, "revision": text, "type": allocationType("INSTANCE_SPLIT")})),
		"scaling":        object(v2Scaling, fields{"maxSurge maxUnavailable": integer, "cpuScaling": object(fields{"cpuUtilization": schema.Float})}),
		"template":       object(v2Pod, v2Metadata, v2Revision),
	})
	job = object(v2Resource, v2Metadata, fields{
		"runExecutionToken startExecutionToken": text,

		v2JobOutput:      schema.Any,
		"functionalType": v2FunctionalType,
		"template": object(v2Metadata, fields{
			"delayExecution":        flag,
			"parallelism taskCount": integer,
			"template":              object(v2Pod, v2Execution, fields{"maxRetries": integer}),
		}),
	})
	return service, job, workerPool
}

func allocationType(prefix string) *schema.Type {
	prefix += "_ALLOCATION_TYPE_"
	return schema.Enum(prefix+"UNSPECIFIED", prefix+"LATEST", prefix+"REVISION")
}
