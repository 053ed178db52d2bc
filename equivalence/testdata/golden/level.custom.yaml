name: accessPolicies/100/accessLevels/trusted
title: trusted
custom:
  expr:
    title: Trusted
    location: level.yaml:7
    expression: |
      origin.region_code in ['GB', "IE"] // the offices
        && (levels.vpn || device.os_type == OsType.DESKTOP_MAC)
