package cloudrun

import "github.com/gcpcanon/gcpcanon/internal/schema"

func v1Shapes() (service, job, workerPool *schema.Type) {
	v1Metadata := object(fields{
		"name namespace generateName uid resourceVersion selfLink clusterName creationTimestamp deletionTimestamp": text,

		"generation deletionGracePeriodSeconds": integer,
		"annotations labels":                    textMap,
		"finalizers":                            texts,
		"ownerReferences":                       list(object(fields{"apiVersion kind name uid": text, "blockOwnerDeletion controller": flag})),
	})
	v1Name := object(fields{"name": text})
	v1Source := fields{"name": text, "optional": flag, "localObjectReference": v1Name}
	v1Process := fields{
		"env": list(object(fields{
			"name value": text,
			"valueFrom":  object(fields{"secretKeyRef configMapKeyRef": object(v1Source, fields{"key": text})}),
		})),
		"volumeMounts": list(object(mountFields(), fields{"readOnly": flag})),
	}
	v1Container := object(processFields(), v1Process, fields{
		"imagePullPolicy terminationMessagePath terminationMessagePolicy": text,

		"envFrom":         list(object(fields{"prefix": text, "configMapRef secretRef": object(v1Source)})),
		"ports":           list(object(fields{"containerPort": integer, "name protocol": text})),
		"resources":       object(fields{"limits requests": textMap}),
		"sandboxLauncher": flag,
		"securityContext": object(fields{"runAsUser": integer}),
		"livenessProbe readinessProbe startupProbe": object(probeFields(), fields{
			"successThreshold": integer,
			"exec":             object(fields{"command": texts}),
			"httpGet":          object(httpGetFields(), fields{"host scheme": text}),
			"tcpSocket":        object(fields{"host": text, "port": integer}),
		}),
	})
	v1Files := fields{"defaultMode": integer, "optional": flag, "items": list(object(fields{"key path": text, "mode": integer}))}
	v1Pod := fields{
		"containers":         list(v1Container).Matched(matchContainers),
		"nodeSelector":       textMap,
		"sandboxes":          object(fields{"templates": list(object(processFields(), v1Process))}),
		"serviceAccountName": text,
		"volumes": list(object(fields{
			"name":      text,
			"secret":    object(v1Files, fields{"secretName": text}),
			"configMap": object(v1Files, fields{"name": text}),
			"csi":       object(fields{"driver": text, "readOnly": flag, "volumeAttributes": textMap}),
			"emptyDir":  object(fields{"medium sizeLimit": text}),
			"nfs":       nfsVolume(),
		})),
	}
	v1Revision := object(fields{
		"metadata": v1Metadata,
		"spec": object(v1Pod, fields{
			"containerConcurrency timeoutSeconds": integer,

			"enableServiceLinks": flag,
			"imagePullSecrets":   list(v1Name),
			"runtimeClassName":   text,
		}),
	})
	v1Split := fields{"latestRevision": flag, "percent": integer, "revisionName": text}
	v1Resource := fields{"apiVersion kind": text, "metadata": v1Metadata, "status": schema.Any}

	service = object(v1Resource, fields{"spec": object(fields{
		"template": v1Revision,
		"traffic":  list(object(v1Split, fields{"configurationName tag url": text})),
	})})
	workerPool = object(v1Resource, fields{"spec": object(fields{
		"template":       v1Revision,
		"instanceSplits": list(object(v1Split)),
	})})
	job = object(v1Resource, fields{"spec": object(fields{
		"runExecutionToken startExecutionToken": text,
		"template": object(fields{
			"metadata": v1Metadata,
			"spec": object(fields{
				"delayExecution":        flag,
				"parallelism taskCount": integer,
				"template":              object(fields{"spec": object(v1Pod, fields{"maxRetries": integer, "timeoutSeconds": schema.Int64})}),
			}),
		}),
	})})
	return service, job, workerPool
}
