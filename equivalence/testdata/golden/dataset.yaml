kind: bigquery#dataset
etag: 8bEApZUg
datasetReference: {projectId: example-app, datasetId: sales}
location: EU
labels: {env: prod}
access:
- {role: roles/bigquery.dataOwner, specialGroup: projectOwners}
- {role: WRITER, iamMember: "serviceAccount:Loader@example-app.iam.gserviceaccount.com"}
- {role: roles/bigquery.dataEditor, userByEmail: loader@example-app.iam.gserviceaccount.com}
- {role: READER, iamMember: "group:Ops@example.com"}
- {role: READER, iamMember: "domain:Example.com"}
- {role: READER, iamMember: allAuthenticatedUsers}
- {role: READER, iamMember: allUsers}
- {role: READER, iamMember: "deleted:user:Ben@example.com?uid=123", futureField: [b, a]}
- role: roles/bigquery.user
  userByEmail: Ana@example.com
  condition:
    title: Audit
    expression: request.time  <  timestamp('2031-01-01T00:00:00Z')
- view: {projectId: example-app, datasetId: reports, tableId: Monthly}
- routine: {projectId: example-vault, datasetId: functions, routineId: mask}
- dataset:
    dataset: {projectId: example-app, datasetId: shared}
    targetTypes: [VIEWS, ROUTINES]
