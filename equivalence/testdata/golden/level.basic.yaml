name: accessPolicies/100/accessLevels/corp
title: corp
description: The office, or a trusted device
updateTime: "2030-01-01T00:00:00Z"
basic:
  combiningFunction: OR
  conditions:
  - ipSubnetworks: [203.0.113.128/25, "2001:0DB8:0:0::/32", 203.0.113.0/25, 192.0.2.1/24]
    members: ["user:Ana@example.com", "serviceAccount:loader@example-app.iam.gserviceaccount.com"]
    negate: false
  - regions: [US, NO, US]
    negate: true
  - requiredAccessLevels: [accessPolicies/100/accessLevels/vpn, accessPolicies/100/accessLevels/staff]
    devicePolicy:
      requireScreenlock: true
      requireAdminApproval: false
      requireCorpOwned: true
      allowedEncryptionStatuses: [3, ENCRYPTION_UNSPECIFIED]
      allowedDeviceManagementLevels: [COMPLETE, BASIC]
      osConstraints:
      - {osType: IOS, minimumVersion: 17.10.0}
      - {osType: 6, requireVerifiedChromeOs: true}
  - vpcNetworkSources:
    - vpcSubnetwork:
        network: //compute.googleapis.com/projects/example-app/global/networks/prod
        vpcIpSubnetworks: [10.1.0.0/16, 10.0.0.0/24]
    devicePolicy: {}
    futureField: [b, a]
  - regions: [NO, US]
    negate: true
