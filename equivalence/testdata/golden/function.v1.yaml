name: projects/example-app/locations/europe-west1/functions/hello
entryPoint: hello
runtime: go126
httpsTrigger: {url: 'https://example.com/hello'}
timeout: 60s
sourceUploadUrl: https://example.com/a.zip?signature=x
secretEnvironmentVariables: [{key: Z, secret: z, version: 1, projectId: 222}, {key: A, secret: a, version: latest, projectId: example-app}]
