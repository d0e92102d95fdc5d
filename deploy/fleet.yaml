# Rooms that wait to be allocated, one to a process. Put your own image in, and `kubectl apply` it.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: surefoot
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: UDP
          containerPort: 27015
      # The server reports once a second from its frame loop, so this is how long a frame may take.
      health:
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 6
      template:
        spec:
          containers:
            - name: server
              image: surefoot-server
              args: ["--preset", "competitive"]
              resources:
                requests:
                  cpu: 250m
                  memory: 256Mi
                limits:
                  memory: 1Gi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
