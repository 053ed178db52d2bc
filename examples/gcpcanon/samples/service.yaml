apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: api
  namespace: '111'
  annotations:
    run.googleapis.com/secrets: db:projects/222/secrets/db
spec:
  template:
    spec:
      containers:
      - image: example.com/api:1
        env:
        - name: DB_PASSWORD
          valueFrom:
            secretKeyRef: {name: db, key: latest}
