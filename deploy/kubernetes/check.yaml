# Checks each GPU node, and leaves a file for it on the shared volume. See docs/cluster.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: truepeak-check
spec:
  completionMode: Indexed
  completions: 4 # both are the number of nodes
  parallelism: 4
  backoffLimitPerIndex: 0 # a node that fails is not tried again, and does not stop the others
  activeDeadlineSeconds: 900 # ends pods that hang or find no node
  template:
    metadata:
      labels:
        app.kubernetes.io/name: truepeak-check
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: truepeak-check
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: truepeak
          image: nvidia/cuda:12.9.1-runtime-ubuntu24.04 # for its cuBLASLt
          workingDir: /shared
          command: [./truepeak, run, --together, --json, "runs/{host}.json"]
          env:
            - name: TRUEPEAK_HOST # otherwise the pod's name
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            # The image asks for CUDA 12.9 or one of a few data-centre drivers, and would not start on any other. Its
            # libraries run on every driver of CUDA 12, which is 525 or later.
            - name: NVIDIA_REQUIRE_CUDA
              value: cuda>=12.0
          resources:
            requests:
              cpu: 8 # a core for each GPU, and no limit, which would pause the threads that feed them
              memory: 16Gi
            limits:
              nvidia.com/gpu: 8 # all of a node's
          volumeMounts:
            - name: shared
              mountPath: /shared
            # Hides the image's own libcuda. On an older driver it would replace the node's, and a GeForce refuses it.
            - name: empty
              mountPath: /usr/local/cuda/compat
      volumes:
        - name: empty
          emptyDir: {}
        - name: shared
          persistentVolumeClaim:
            claimName: truepeak # ReadWriteMany, and it holds the program
