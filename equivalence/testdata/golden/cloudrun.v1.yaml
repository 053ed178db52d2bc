apiVersion: serving.knative.dev/v1
kind: Service
metadata: {name: api, namespace: 111, uid: u, annotations: {run.googleapis.com/ingress: all}}
spec:
  template:
    metadata:
      annotations:
        run.googleapis.com/secrets: z:projects/222/secrets/db,pinned:projects/222/secrets/tls,own:projects/111/secrets/key,unused:projects/3/secrets/x
    spec:
      containerConcurrency: 80
      containers:
      - image: example.com/api:1
        args: [--to, b, --from, a]
        resources: {limits: {cpu: 2, memory: 1Gi}}
        env:
        - {name: Z, value: last}
        - {name: DB, valueFrom: {secretKeyRef: {name: z, key: 3}}}
        volumeMounts: [{name: two, mountPath: /tls}, {name: one, mountPath: /keys}]
      volumes:
      - {name: two, secret: {secretName: pinned}}
      - {name: one, secret: {secretName: own, defaultMode: 0400, items: [{key: latest, path: k}]}}
status: {observedGeneration: 1}
