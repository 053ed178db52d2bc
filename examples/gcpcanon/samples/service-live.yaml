name: projects/111/locations/europe-west1/services/api
etag: v7
template:
  timeout: 300s
  scaling: {maxInstanceCount: 100}
  containers:
  - image: example.com/api:1
