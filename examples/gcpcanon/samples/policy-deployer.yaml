bindings:
- role: projects/example-app/roles/deployer
  members:
  - group:dev@example.com
