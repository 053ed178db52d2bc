name: accessPolicies/100/servicePerimeters/analytics
title: analytics
status:
  resources: [projects/111, projects/222]
  restrictedServices: [storage.googleapis.com]
useExplicitDryRunSpec: true
spec:
  resources: [projects/111, projects/222]
  restrictedServices: [storage.googleapis.com, bigquery.googleapis.com]
  ingressPolicies:
  - title: nightly load
    ingressFrom:
      identities: [serviceAccount:loader@example-app.iam.gserviceaccount.com]
      sources: [{resource: projects/999}]
    ingressTo:
      resources: [projects/111]
      operations:
      - serviceName: storage.googleapis.com
        methodSelectors: [{method: google.storage.objects.create}]
