version: 3
bindings:
- role: roles/logging.viewer
  members: [user:ana@example.com, user:ben@example.com, user:cy@example.com]
- role: roles/storage.objectViewer
  members: [group:auditors@example.com]
  condition:
    title: audit
    description: Extended audit
    expression: request.time < timestamp('2032-01-01T00:00:00Z')
