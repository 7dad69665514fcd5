# Compares the files that check.yaml left. See docs/cluster.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: truepeak-compare
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: truepeak
          image: ubuntu:24.04
          workingDir: /shared
          command:
            - sh
            - -ec
            # The files are moved away, so that they can never stand in for a node that dies later.
            - |
              mkdir -p runs
              mv runs "$POD"
              ./truepeak compare "$POD" --expect-hosts hosts --expect-gpus 8 --html "$POD.html"
          env:
            - name: POD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          volumeMounts:
            - name: shared
              mountPath: /shared
      volumes:
        - name: shared
          persistentVolumeClaim:
            claimName: truepeak
