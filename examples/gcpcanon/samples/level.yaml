name: accessPolicies/100/accessLevels/office
title: office
basic:
  combiningFunction: OR
  conditions:
  - ipSubnetworks: [203.0.113.0/24, 198.51.100.0/25]
  - regions: [GB, IE]
    devicePolicy: {requireCorpOwned: true}
