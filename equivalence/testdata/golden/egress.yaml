egressFrom: {identityType: ANY_SERVICE_ACCOUNT, sourceRestriction: SOURCE_RESTRICTION_ENABLED, sources: [{resource: projects/111}]}
egressTo: {externalResources: ['s3://b', 's3://a'], operations: [{serviceName: '*'}]}
