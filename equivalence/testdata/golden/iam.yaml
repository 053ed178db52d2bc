version: 3
etag: BwYAAAAAAAE=
futureField: {z: 1.50, a: [2, 1]}
auditConfigs:
- service: allServices
  auditLogConfigs:
  - {logType: DATA_READ, exemptedMembers: [user:Zoë@example.com, group:ops@example.com]}
  - {logType: ADMIN_READ}
bindings:
- role: roles/storage.objectViewer
  members: [user:Ben@example.com, 'deleted:user:Ana@example.com?uid=1', domain:Example.com]
  condition:
    title: audit
    description: "café <&>\u2028\t"
    expression: |
      resource.name.startsWith('a"\\\n\u00e9') && (request.time < timestamp('2031-01-01T00:00:00Z') // soon
        || !(destination.port in [1, 0x10, 2u, 1.50, -3])) && (-a).b[0] + {'k': b'\xff'}.k * (c ? d : null) >= 1
- role: roles/storage.objectViewer
  members: [user:cy@example.com]
  condition: {title: broken, expression: 'resource.name =='}
- role: roles/browser
  members: [user:ben@example.com]
- role: roles/browser
  members: [allUsers, 'principalSet://iam.googleapis.com/locations/global/workforcePools/P/*', user:ben@example.com]
- role: roles/browser
  members: [user:ana@example.com]
  bindingId: kept apart
