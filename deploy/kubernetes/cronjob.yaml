# Set the image, the two claims and the user, and then: kubectl apply -f cronjob.yaml
# For a webhook, add it to "notify" with "url": {"env": "WEBHOOK_URL"}, and:
#     kubectl create secret generic msprof-cluster-nightly --from-file=WEBHOOK_URL=FILE
apiVersion: v1
kind: ConfigMap
metadata:
  name: msprof-cluster-nightly
data:
  nightly.json: |
    {
      "format": 1,
      "output": "/reports",
      "jobs": [{"name": "training", "path": "/profiles/*", "modes": ["hccl_sum", "compute_op_sum"]}],
      "notify": []
    }
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: msprof-cluster-nightly
spec:
  schedule: "30 2 * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 43200
  jobTemplate:
    spec:
      # The next night catches up on whatever this one leaves.
      backoffLimit: 0
      activeDeadlineSeconds: 72000
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            # This user must be able to read the profiles, and to write the reports.
            runAsUser: 10001
            runAsGroup: 10001
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: nightly
              image: msprof-cluster
              imagePullPolicy: IfNotPresent
              # Any exit code but 0 fails the Job, so `kubectl get jobs` also shows the nights with a regression.
              args: [nightly, --config, /config/nightly.json]
              envFrom:
                - secretRef:
                    name: msprof-cluster-nightly
                    optional: true
              resources:
                requests: {cpu: "4", memory: 8Gi}
                limits: {cpu: "8", memory: 8Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: config, mountPath: /config, readOnly: true}
                - {name: profiles, mountPath: /profiles, readOnly: true}
                - {name: reports, mountPath: /reports}
                - {name: scratch, mountPath: /var/tmp}
          volumes:
            - name: config
              configMap: {name: msprof-cluster-nightly}
            - name: profiles
              persistentVolumeClaim: {claimName: profiles, readOnly: true}
            - name: reports
              persistentVolumeClaim: {claimName: reports}
            - name: scratch
              emptyDir: {}
