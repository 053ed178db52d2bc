- title: nightly load
  ingressFrom:
    identities: [user:Ben@example.com, group:ops@example.com, user:ben@example.com]
    sources:
    - resource: projects/7
    - pscEndpoint: {forwardingRule: //compute.googleapis.com/projects/p/global/forwardingRules/r}
    - accessLevel: accessPolicies/100/accessLevels/office
  ingressTo:
    resources: [projects/222, projects/111]
    operations:
    - {serviceName: storage.googleapis.com, methodSelectors: [{permission: b}, {method: a}]}
    - {serviceName: bigquery.googleapis.com, methodSelectors: [{method: '*'}]}
- ingressFrom: {identityType: ANY_IDENTITY}
