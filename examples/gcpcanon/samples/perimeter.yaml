name: accessPolicies/100/servicePerimeters/analytics
title: analytics
status:
  resources: [projects/111, projects/222]
  restrictedServices: [storage.googleapis.com, bigquery.googleapis.com]
  ingressPolicies:
  - title: nightly load
    ingressFrom:
      identities: [user:ana@example.com, user:ben@example.com]
      sources: [{accessLevel: '*'}]
    ingressTo:
      resources: [projects/111, projects/222]
      operations:
      - serviceName: storage.googleapis.com
        methodSelectors: [{method: google.storage.objects.get}, {method: google.storage.objects.list}]
