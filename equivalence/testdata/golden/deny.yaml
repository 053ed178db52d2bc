name: policies/cloudresourcemanager.googleapis.com%2Fprojects%2Fexample-app/denypolicies/guard
uid: 00000000-0000-0000-0000-000000000001
kind: DenyPolicy
etag: MTc3NDU4
createTime: "2031-01-01T00:00:00Z"
displayName: Guard rails
annotations: {tier: "1", team: ""}
futureField: [b, a]
rules:
- description: No new roles
  denyRule:
    deniedPrincipals: ["principalSet://goog/public:all"]
    exceptionPrincipals:
    - principalSet://goog/group/ops@example.com
    - principal://goog/subject/Ana@example.com
    - principalSet://goog/group/ops@example.com
    deniedPermissions: [iam.googleapis.com/roles.*]
    exceptionPermissions: [iam.googleapis.com/roles.list, iam.googleapis.com/roles.get]
- denyRule:
    deniedPrincipals: ["deleted:principal://goog/subject/ben@example.com?uid=123"]
    deniedPermissions: [cloudresourcemanager.googleapis.com/projects.delete]
    denialCondition:
      title: Production
      description: Tagged projects only
      expression: resource.matchTag('111/env', 'prod')  ||  !resource.hasTagKey('111/env')
