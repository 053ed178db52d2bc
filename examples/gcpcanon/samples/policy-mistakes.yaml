bindings:
- role: roles/run.invoker
  members:
  - allUsers
  - user:deployer@example-ops.iam.gserviceaccount.com
