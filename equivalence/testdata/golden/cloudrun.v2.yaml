name: projects/example-app/locations/europe-west1/jobs/load
launchStage: 4
template:
  taskCount: 1
  template:
    maxRetries: 0
    timeout: 90.500s
    containers:
    - image: example.com/load:1
      env: [{name: DB, valueSource: {secretKeyRef: {secret: projects/example-app/secrets/db, version: latest}}}]
