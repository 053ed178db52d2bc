name: projects/example-app/roles/deployer
title: Deployer
description: "Deploys <the> café"
etag: BwYAAAAAAAE=
stage: 4
deleted: true
group_name: custom
includedPermissions:
- run.services.update
- networkservices.httpfilters.get
- iam.googleapis.com/workloadIdentityPools.get
- networkservices.httpFilters.get
- run.services.update
futureField: [b, a]
