# A Ray cluster for aspire, on the KubeRay operator. Build the image from the Dockerfile beside this file, then:
#
#   kubectl create secret generic aspire-ray --from-literal=token=$(openssl rand -hex 32)
#   kubectl apply -f configs/cluster/kuberay.yaml
#   kubectl exec -it HEAD-POD -- aspire sweep /results/my-sweep.yaml --address auto --out /results/my-sweep
#
# Only the head mounts the results, and only it needs a model's key.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: aspire-results}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 100Gi}}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: aspire}
spec:
  rayVersion: 2.61.0
  headGroupSpec:
    rayStartParams: {num-cpus: "0", disable-usage-stats: "true"}
    template:
      spec:
        containers:
          - name: head
            image: YOUR-REGISTRY/aspire
            env:
              - &token {name: RAY_AUTH_TOKEN, valueFrom: {secretKeyRef: {name: aspire-ray, key: token}}}
              - {name: ANTHROPIC_API_KEY, valueFrom: {secretKeyRef: {name: anthropic, key: key, optional: true}}}
            resources: {limits: {cpu: "4", memory: 8Gi}}
            volumeMounts: [{name: results, mountPath: /results}]
        volumes: [{name: results, persistentVolumeClaim: {claimName: aspire-results}}]
  workerGroupSpecs:
    - groupName: episodes
      replicas: 4
      minReplicas: 4
      maxReplicas: 4
      rayStartParams: {object-store-memory: "1000000000"}
      template:
        spec:
          # Pin these to one kind of machine: episodes of different processors are never pooled.
          containers:
            - name: worker
              image: YOUR-REGISTRY/aspire
              env: [*token]
              resources: {limits: {cpu: "16", memory: 32Gi}}
