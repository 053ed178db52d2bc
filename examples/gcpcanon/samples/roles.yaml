---
includedPermissions:
- run.jobs.get
- run.jobs.run
- run.jobs.update
name: projects/example-app/roles/deployer
stage: GA
---
includedPermissions:
- run.jobs.get
- run.jobs.run
name: projects/example-app/roles/runner
stage: GA
