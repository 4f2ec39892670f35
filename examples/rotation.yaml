# Part of `kubectl get secret,pods -n shop -o yaml --show-managed-fields`, after the password was changed.
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
  uid: 5f0c2a52-6f5e-4b0e-9d5b-1c7a3e9b0001
  managedFields:
    - manager: kubectl-patch
      operation: Update
      time: "2026-03-01T09:30:00Z"
      fieldsType: FieldsV1
      fieldsV1: { "f:data": { "f:password": {} } }
data:
  password: bm90LWEtcmVhbC1vbmU=
---
apiVersion: v1
kind: Pod
metadata: { name: web, namespace: shop, uid: 5f0c2a52-6f5e-4b0e-9d5b-1c7a3e9b0002 }
spec:
  containers:
    - name: app
      image: web
      env:
        - { name: DB_PASSWORD, valueFrom: { secretKeyRef: { name: db, key: password } } }
status:
  phase: Running
  conditions: [{ type: Ready, status: "True" }]
  containerStatuses:
    - { name: app, ready: true, restartCount: 0, state: { running: { startedAt: "2026-02-20T08:00:00Z" } } }
---
apiVersion: v1
kind: Pod
metadata: { name: cache, namespace: shop, uid: 5f0c2a52-6f5e-4b0e-9d5b-1c7a3e9b0003 }
spec:
  containers:
    - name: app
      image: cache
      volumeMounts: [{ name: db, mountPath: /etc/db }]
  volumes: [{ name: db, secret: { secretName: db } }]
status:
  phase: Running
  conditions: [{ type: Ready, status: "True" }]
  containerStatuses:
    - { name: app, ready: true, restartCount: 0, state: { running: { startedAt: "2026-02-20T08:00:00Z" } } }
