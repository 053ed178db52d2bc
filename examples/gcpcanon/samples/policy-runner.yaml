bindings:
- role: projects/example-app/roles/runner
  members:
  - group:dev@example.com
