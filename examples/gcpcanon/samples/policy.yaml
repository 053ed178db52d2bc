version: 3
bindings:
- role: roles/logging.viewer
  members: [user:ben@example.com]
- role: roles/storage.objectViewer
  members: [group:auditors@example.com]
  condition:
    title: audit
    description: Yearly audit
    expression: |
      request.time <
        timestamp('2031-01-01T00:00:00Z')
- role: roles/logging.viewer
  members: [user:ana@example.com]
