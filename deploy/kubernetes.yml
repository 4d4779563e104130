# Set the image and the two addresses, then: kubectl apply -f deploy/kubernetes.yml
# Passwords go in a Secret named jianbao, as JIANBAO_KAFKA_PASSWORD and JIANBAO_REDIS_PASSWORD.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: jianbao}
    data:
      JIANBAO_KAFKA: kafka:9092
      JIANBAO_REDIS: redis://redis:6379/0
      JIANBAO_METRICS_HOST: 0.0.0.0
      JIANBAO_METRICS_PORT: "9464"
      JIANBAO_LOG_FORMAT: json

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: jianbao-punctuation}
    spec:
      replicas: 2
      selector: {matchLabels: {app: jianbao, stage: punctuation}}
      template:
        metadata:
          labels: {app: jianbao, stage: punctuation}
          annotations: &scraped {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
        spec: &pod
          # A Service named jianbao-… would otherwise set JIANBAO_… variables.
          enableServiceLinks: false
          automountServiceAccountToken: false
          terminationGracePeriodSeconds: 15
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            seccompProfile: {type: RuntimeDefault}
          volumes: [{name: tmp, emptyDir: {}}]
          initContainers:
            - name: topics
              image: &image jianbao:latest
              imagePullPolicy: IfNotPresent
              args: [topics]
              envFrom: &settings
                - configMapRef: {name: jianbao}
                - secretRef: {name: jianbao, optional: true}
              securityContext: &confined
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
          containers:
            - name: worker
              image: *image
              imagePullPolicy: IfNotPresent
              args: [worker, $(STAGE)]
              env:
                - name: STAGE
                  valueFrom: {fieldRef: {fieldPath: "metadata.labels['stage']"}}
              envFrom: *settings
              securityContext: *confined
              volumeMounts: [{name: tmp, mountPath: /tmp}]
              ports: [{name: metrics, containerPort: 9464}]
              startupProbe:
                httpGet: {path: /healthz, port: metrics}
                periodSeconds: 2
                failureThreshold: 60
              livenessProbe:
                httpGet: {path: /healthz, port: metrics}
                timeoutSeconds: 5
              readinessProbe:
                httpGet: {path: /readyz, port: metrics}
                timeoutSeconds: 5
              resources:
                requests: {cpu: 500m, memory: 512Mi}
                limits: {memory: 2Gi}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: jianbao-pos}
    spec:
      replicas: 1
      selector: {matchLabels: {app: jianbao, stage: pos}}
      template:
        metadata:
          labels: {app: jianbao, stage: pos}
          annotations: *scraped
        spec: *pod

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: jianbao-names}
    spec:
      replicas: 1
      selector: {matchLabels: {app: jianbao, stage: names}}
      template:
        metadata:
          labels: {app: jianbao, stage: names}
          annotations: *scraped
        spec: *pod

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: jianbao-summary}
    spec:
      replicas: 1
      selector: {matchLabels: {app: jianbao, stage: summary}}
      template:
        metadata:
          labels: {app: jianbao, stage: summary}
          annotations: *scraped
        spec: *pod
