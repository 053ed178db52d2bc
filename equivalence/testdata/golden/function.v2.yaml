name: projects/example-app/locations/europe-west1/functions/hello
state: ACTIVE
buildConfig: {runtime: go126, onDeployUpdatePolicy: {}, source: {storageSource: {bucket: b, object: o, generation: 17}}}
serviceConfig: {availableMemory: 256Mi, serviceAccountEmail: runner@example.com, environmentVariables: {log_level: ''}}
