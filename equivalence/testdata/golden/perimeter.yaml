name: accessPolicies/100/servicePerimeters/analytics
title: analytics
description: Team data
etag: 0a1b
perimeterType: PERIMETER_TYPE_REGULAR
useExplicitDryRunSpec: true
status:
  resources: [projects/222, projects/111]
  accessLevels: [accessPolicies/100/accessLevels/office]
  restrictedServices: [storage.googleapis.com, bigquery.googleapis.com]
  vpcAccessibleServices:
    enableRestriction: true
    allowedServices: [pubsub.googleapis.com, RESTRICTED-SERVICES]
    servicePatternsEnforcementScopes: [GOOGLE_APIS_VIA_PRIVATE_PATH]
    allowedServicePatterns:
    - pattern: www.googleapis.com/*
      modifiers: [{addRequestHeader: {key: x-b, value: '1'}}, {addRequestHeader: {key: x-a, value: '2'}}]
  ingressPolicies:
  - &twin
    ingressFrom: {identityType: ANY_USER_ACCOUNT, sources: [{accessLevel: '*'}]}
    ingressTo: {resources: ['*'], roles: [roles/b, roles/a]}
  - *twin
spec:
  resources: [projects/111]
  futureField: [2, 1]
