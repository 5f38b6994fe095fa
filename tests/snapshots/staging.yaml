---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: inference-staging
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-kserve-workload-svc
    namespace: inference-staging
  spec:
    ports:
    - appProtocol: http
      name: http
      port: 8000
      protocol: TCP
      targetPort: 8000
    selector:
      pulumi-inference/pod: server
      pulumi-inference/service: chat
      pulumi-inference/side: main
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$kubernetes:core/v1:Service::inference-staging/chat-kserve-workload-svc
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-workload-svc
    namespace: inference-staging
  spec:
    ports:
    - appProtocol: http
      name: http
      port: 8000
      protocol: TCP
      targetPort: 8000
    selector:
      pulumi-inference/pod: server
      pulumi-inference/service: deepseek
      pulumi-inference/side: main
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$kubernetes:core/v1:Service::inference-staging/deepseek-kserve-workload-svc
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-kserve-keda
    namespace: inference-staging
  spec:
    cooldownPeriod: 1800
    idleReplicaCount: 0
    maxReplicaCount: 2
    minReplicaCount: 1
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: chat-kserve
    triggers:
    - metadata:
        ignoreNullValues: 'false'
        query: sum(vllm:num_requests_waiting{namespace="inference-staging",pod=~"chat-kserve-[bcdfghjklmnpqrstvwxz2456789]+-[bcdfghjklmnpqrstvwxz2456789]{5}"}) or max(inference_pool_ready_pods{namespace="inference-staging",pod=~"chat-kserve-router-scheduler-[bcdfghjklmnpqrstvwxz2456789]+-[bcdfghjklmnpqrstvwxz2456789]{5}"}) == 0
        serverAddress: http://prometheus-operated.monitoring:9090
        threshold: '5'
        unsafeSsl: 'false'
      name: queue-depth
      type: prometheus
    - metadata:
        ignoreNullValues: 'false'
        query: clamp_max(sum(inference_extension_flow_control_queue_size{namespace="inference-staging",pod=~"chat-kserve-router-scheduler-[bcdfghjklmnpqrstvwxz2456789]+-[bcdfghjklmnpqrstvwxz2456789]{5}"}) > 0 or sum(inference_objective_running_requests{namespace="inference-staging",pod=~"chat-kserve-router-scheduler-[bcdfghjklmnpqrstvwxz2456789]+-[bcdfghjklmnpqrstvwxz2456789]{5}"}) > 0 or sum(rate(inference_objective_request_total{namespace="inference-staging",pod=~"chat-kserve-router-scheduler-[bcdfghjklmnpqrstvwxz2456789]+-[bcdfghjklmnpqrstvwxz2456789]{5}"}[2m])) > 0 or 0 * max(inference_pool_ready_pods{namespace="inference-staging",pod=~"chat-kserve-router-scheduler-[bcdfghjklmnpqrstvwxz2456789]+-[bcdfghjklmnpqrstvwxz2456789]{5}"}), 1)
        serverAddress: http://prometheus-operated.monitoring:9090
        threshold: '1'
        unsafeSsl: 'false'
      name: any-request
      type: prometheus
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Autoscaler$kubernetes:keda.sh/v1alpha1:ScaledObject::inference-staging/chat-kserve-keda
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-keda
    namespace: inference-staging
  spec:
    maxReplicaCount: 2
    minReplicaCount: 1
    scaleTargetRef:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      name: deepseek-kserve-mn
    triggers:
    - metadata:
        ignoreNullValues: 'false'
        query: sum(avg by (pod) (vllm:kv_cache_usage_perc{namespace="inference-staging",pod=~"deepseek-kserve-mn-[0-9]+"}))
        serverAddress: http://prometheus-operated.monitoring:9090
        threshold: '0.8'
        unsafeSsl: 'false'
      name: kv-cache-usage
      type: prometheus
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Autoscaler$kubernetes:keda.sh/v1alpha1:ScaledObject::inference-staging/deepseek-kserve-keda
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Autoscaler::inference-staging/chat-main
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Autoscaler::inference-staging/deepseek-main
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference-staging/chat-epp-sa
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference-staging/chat-epp-auth-rb
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference-staging/chat-epp-role
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference-staging/chat-epp-rb
ignoreChanges:
- spec.replicas
- metadata.annotations["pulumi.com/patchFieldManager"]
inputs:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      pulumi-inference/replicas: live
      pulumi.com/patchFieldManager: pulumi-kubernetes
      pulumi.com/patchForce: 'true'
      pulumi.com/waitFor: jsonpath={.status.observedGeneration}
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
      pulumi-inference/pod: server
      pulumi-inference/service: chat
      pulumi-inference/side: picker
    name: chat-kserve-router-scheduler
    namespace: inference-staging
  spec:
    replicas: 1
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: chat
        pulumi-inference/side: picker
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          app.kubernetes.io/version: '0.10.0'
        labels:
          app.kubernetes.io/component: llminferenceservice-router-scheduler
          app.kubernetes.io/name: chat
          app.kubernetes.io/part-of: llminferenceservice
          pulumi-inference/pod: server
          pulumi-inference/service: chat
          pulumi-inference/side: picker
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    pulumi-inference/pod: server
                    pulumi-inference/service: chat
                    pulumi-inference/side: picker
                topologyKey: topology.kubernetes.io/zone
              weight: 50
        containers:
        - args:
          - --tracing=false
          - --metrics-endpoint-auth=false
          - --config-text
          - |
            apiVersion: inference.networking.x-k8s.io/v1alpha1
            featureGates:
            - flowControl
            flowControl:
              defaultRequestTTL: 1800s
            kind: EndpointPickerConfig
            plugins:
            - type: single-profile-handler
            - type: queue-scorer
            - type: kv-cache-utilization-scorer
            - type: prefix-cache-scorer
            - type: no-hit-lru-scorer
            - type: max-score-picker
            schedulingProfiles:
            - name: default
              plugins:
              - pluginRef: queue-scorer
                weight: 2
              - pluginRef: kv-cache-utilization-scorer
                weight: 2
              - pluginRef: prefix-cache-scorer
                weight: 3
              - pluginRef: no-hit-lru-scorer
                weight: 2
              - pluginRef: max-score-picker
          command:
          - /app/epp
          - --pool-name=chat-inference-pool
          - --pool-namespace=inference-staging
          - --pool-group=inference.networking.k8s.io
          - --zap-encoder=json
          - --grpc-port=9002
          - --grpc-health-port=9003
          env:
          - name: SSL_CERT_DIR
            value: /var/run/kserve/tls:/var/run/secrets/kubernetes.io/serviceaccount:/etc/pki/tls/certs
          image: ghcr.io/llm-d/llm-d-router-endpoint-picker:v0.10.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            grpc:
              port: 9003
              service: liveness
            initialDelaySeconds: 5
            periodSeconds: 10
            timeoutSeconds: 1
          name: main
          ports:
          - containerPort: 9002
            name: grpc
            protocol: TCP
          - containerPort: 9003
            name: grpc-health
            protocol: TCP
          - containerPort: 9090
            name: metrics
            protocol: TCP
          - containerPort: 5557
            name: zmq
            protocol: TCP
          readinessProbe:
            failureThreshold: 15
            grpc:
              port: 9003
              service: readiness
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            limits:
              cpu: '6'
              memory: 16Gi
            requests:
              cpu: '1'
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          startupProbe:
            failureThreshold: 300
            periodSeconds: 2
            tcpSocket:
              port: 9002
            timeoutSeconds: 1
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        serviceAccountName: chat-epp-sa
        terminationGracePeriodSeconds: 60
        topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              pulumi-inference/pod: server
              pulumi-inference/service: chat
              pulumi-inference/side: picker
          matchLabelKeys:
          - pod-template-hash
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:apps/v1:Deployment::inference-staging/chat-kserve-router-scheduler
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference-staging/deepseek-epp-sa
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference-staging/deepseek-epp-auth-rb
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference-staging/deepseek-epp-role
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference-staging/deepseek-epp-rb
ignoreChanges:
- metadata.annotations["pulumi.com/patchFieldManager"]
inputs:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      pulumi-inference/replicas: stated
      pulumi.com/patchFieldManager: pulumi-kubernetes
      pulumi.com/patchForce: 'true'
      pulumi.com/waitFor: jsonpath={.status.observedGeneration}
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
      pulumi-inference/pod: server
      pulumi-inference/service: deepseek
      pulumi-inference/side: picker
    name: deepseek-kserve-router-scheduler
    namespace: inference-staging
  spec:
    replicas: 2
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: deepseek
        pulumi-inference/side: picker
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          app.kubernetes.io/version: '0.10.0'
        labels:
          app.kubernetes.io/component: llminferenceservice-router-scheduler
          app.kubernetes.io/name: deepseek
          app.kubernetes.io/part-of: llminferenceservice
          pulumi-inference/pod: server
          pulumi-inference/service: deepseek
          pulumi-inference/side: picker
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    pulumi-inference/pod: server
                    pulumi-inference/service: deepseek
                    pulumi-inference/side: picker
                topologyKey: topology.kubernetes.io/zone
              weight: 50
        containers:
        - args:
          - --tracing=false
          - --metrics-endpoint-auth=false
          - --config-text
          - |
            apiVersion: inference.networking.x-k8s.io/v1alpha1
            kind: EndpointPickerConfig
            plugins:
            - type: prefill-filter
            - type: decode-filter
            - type: queue-scorer
            - type: kv-cache-utilization-scorer
            - type: active-request-scorer
            - type: prefix-cache-scorer
            - type: max-score-picker
            - type: always-disagg-pd-decider
            - parameters:
                deciders:
                  prefill: always-disagg-pd-decider
              type: disagg-profile-handler
            schedulingProfiles:
            - name: prefill
              plugins:
              - pluginRef: prefill-filter
              - pluginRef: prefix-cache-scorer
                weight: 3
              - pluginRef: queue-scorer
                weight: 2
              - pluginRef: kv-cache-utilization-scorer
                weight: 2
              - pluginRef: max-score-picker
            - name: decode
              plugins:
              - pluginRef: decode-filter
              - pluginRef: active-request-scorer
                weight: 2
              - pluginRef: prefix-cache-scorer
                weight: 3
              - pluginRef: max-score-picker
          command:
          - /app/epp
          - --pool-name=deepseek-inference-pool
          - --pool-namespace=inference-staging
          - --pool-group=inference.networking.k8s.io
          - --zap-encoder=json
          - --grpc-port=9002
          - --grpc-health-port=9003
          env:
          - name: SSL_CERT_DIR
            value: /var/run/kserve/tls:/var/run/secrets/kubernetes.io/serviceaccount:/etc/pki/tls/certs
          image: ghcr.io/llm-d/llm-d-router-endpoint-picker:v0.10.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            grpc:
              port: 9003
              service: liveness
            initialDelaySeconds: 5
            periodSeconds: 10
            timeoutSeconds: 1
          name: main
          ports:
          - containerPort: 9002
            name: grpc
            protocol: TCP
          - containerPort: 9003
            name: grpc-health
            protocol: TCP
          - containerPort: 9090
            name: metrics
            protocol: TCP
          - containerPort: 5557
            name: zmq
            protocol: TCP
          readinessProbe:
            failureThreshold: 15
            grpc:
              port: 9003
              service: readiness
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            limits:
              cpu: '6'
              memory: 16Gi
            requests:
              cpu: '1'
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          startupProbe:
            failureThreshold: 300
            periodSeconds: 2
            tcpSocket:
              port: 9002
            timeoutSeconds: 1
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        serviceAccountName: deepseek-epp-sa
        terminationGracePeriodSeconds: 60
        topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              pulumi-inference/pod: server
              pulumi-inference/service: deepseek
              pulumi-inference/side: picker
          matchLabelKeys:
          - pod-template-hash
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:apps/v1:Deployment::inference-staging/deepseek-kserve-router-scheduler
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-epp-service
    namespace: inference-staging
  spec:
    ports:
    - name: grpc
      port: 9002
      protocol: TCP
      targetPort: grpc
    - name: grpc-health
      port: 9003
      protocol: TCP
      targetPort: grpc-health
    - name: metrics
      port: 9090
      protocol: TCP
      targetPort: metrics
    - name: zmq
      port: 5557
      protocol: TCP
      targetPort: zmq
    selector:
      pulumi-inference/pod: server
      pulumi-inference/service: chat
      pulumi-inference/side: picker
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:Service::inference-staging/chat-epp-service
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-epp-service
    namespace: inference-staging
  spec:
    ports:
    - name: grpc
      port: 9002
      protocol: TCP
      targetPort: grpc
    - name: grpc-health
      port: 9003
      protocol: TCP
      targetPort: grpc-health
    - name: metrics
      port: 9090
      protocol: TCP
      targetPort: metrics
    - name: zmq
      port: 5557
      protocol: TCP
      targetPort: zmq
    selector:
      pulumi-inference/pod: server
      pulumi-inference/service: deepseek
      pulumi-inference/side: picker
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:Service::inference-staging/deepseek-epp-service
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-epp-sa
    namespace: inference-staging
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference-staging/chat-epp-sa
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-epp-sa
    namespace: inference-staging
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference-staging/deepseek-epp-sa
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-kserve-route
    namespace: inference-staging
  spec:
    parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: kserve-ingress-gateway
      namespace: kserve
    rules:
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: chat-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/completions
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /inference-staging/chat/v1/completions
      - path:
          type: Exact
          value: /inference-staging/chat/v1/completions/
      name: v1-completions-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: chat-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/chat/completions
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /inference-staging/chat/v1/chat/completions
      - path:
          type: Exact
          value: /inference-staging/chat/v1/chat/completions/
      name: v1-chat-completions-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: chat-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/responses
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /inference-staging/chat/v1/responses
      - path:
          type: Exact
          value: /inference-staging/chat/v1/responses/
      name: v1-responses-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: chat-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/messages
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /inference-staging/chat/v1/messages
      - path:
          type: Exact
          value: /inference-staging/chat/v1/messages/
      name: v1-messages-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: chat-inference-pool
        port: 8000
        weight: 1
      matches:
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/chat/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/chat/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/responses
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/responses/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/messages
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/messages/
      name: v1-model-routing
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: chat-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/completions
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /publishers/inference-staging/models/Qwen/Qwen3-32B/v1/completions
      - path:
          type: Exact
          value: /publishers/inference-staging/models/Qwen/Qwen3-32B/v1/completions/
      name: v1-completions-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: chat-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/chat/completions
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /publishers/inference-staging/models/Qwen/Qwen3-32B/v1/chat/completions
      - path:
          type: Exact
          value: /publishers/inference-staging/models/Qwen/Qwen3-32B/v1/chat/completions/
      name: v1-chat-completions-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: chat-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/responses
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /publishers/inference-staging/models/Qwen/Qwen3-32B/v1/responses
      - path:
          type: Exact
          value: /publishers/inference-staging/models/Qwen/Qwen3-32B/v1/responses/
      name: v1-responses-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: chat-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/messages
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /publishers/inference-staging/models/Qwen/Qwen3-32B/v1/messages
      - path:
          type: Exact
          value: /publishers/inference-staging/models/Qwen/Qwen3-32B/v1/messages/
      name: v1-messages-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: chat-kserve-workload-svc
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replacePrefixMatch: /
            type: ReplacePrefixMatch
      matches:
      - path:
          type: PathPrefix
          value: /publishers/inference-staging/models/Qwen/Qwen3-32B
      name: v1-publisher-path-catch-all
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: chat-kserve-workload-svc
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replacePrefixMatch: /
            type: ReplacePrefixMatch
      matches:
      - path:
          type: PathPrefix
          value: /inference-staging/chat
      name: v1-catch-all-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: chat-kserve-workload-svc
        port: 8000
        weight: 1
      matches:
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/Qwen/Qwen3-32B
        path:
          type: PathPrefix
          value: /
      name: v1-catch-all-model-routing
      timeouts:
        backendRequest: 0s
        request: 0s
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:gateway.networking.k8s.io/v1:HTTPRoute::inference-staging/chat-kserve-route
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-route
    namespace: inference-staging
  spec:
    parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: kserve-ingress-gateway
      namespace: kserve
    rules:
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: deepseek-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/completions
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /inference-staging/deepseek/v1/completions
      - path:
          type: Exact
          value: /inference-staging/deepseek/v1/completions/
      name: v1-completions-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: deepseek-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/chat/completions
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /inference-staging/deepseek/v1/chat/completions
      - path:
          type: Exact
          value: /inference-staging/deepseek/v1/chat/completions/
      name: v1-chat-completions-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: deepseek-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/responses
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /inference-staging/deepseek/v1/responses
      - path:
          type: Exact
          value: /inference-staging/deepseek/v1/responses/
      name: v1-responses-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: deepseek-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/messages
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /inference-staging/deepseek/v1/messages
      - path:
          type: Exact
          value: /inference-staging/deepseek/v1/messages/
      name: v1-messages-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: deepseek-inference-pool
        port: 8000
        weight: 1
      matches:
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/chat/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/chat/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/responses
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/responses/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/messages
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/messages/
      name: v1-model-routing
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: deepseek-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/completions
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528/v1/completions
      - path:
          type: Exact
          value: /publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528/v1/completions/
      name: v1-completions-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: deepseek-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/chat/completions
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528/v1/chat/completions
      - path:
          type: Exact
          value: /publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528/v1/chat/completions/
      name: v1-chat-completions-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: deepseek-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/responses
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528/v1/responses
      - path:
          type: Exact
          value: /publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528/v1/responses/
      name: v1-responses-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: deepseek-inference-pool
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replaceFullPath: /v1/messages
            type: ReplaceFullPath
      matches:
      - path:
          type: Exact
          value: /publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528/v1/messages
      - path:
          type: Exact
          value: /publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528/v1/messages/
      name: v1-messages-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: deepseek-kserve-workload-svc
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replacePrefixMatch: /
            type: ReplacePrefixMatch
      matches:
      - path:
          type: PathPrefix
          value: /publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
      name: v1-publisher-path-catch-all
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: deepseek-kserve-workload-svc
        port: 8000
        weight: 1
      filters:
      - type: URLRewrite
        urlRewrite:
          path:
            replacePrefixMatch: /
            type: ReplacePrefixMatch
      matches:
      - path:
          type: PathPrefix
          value: /inference-staging/deepseek
      name: v1-catch-all-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: deepseek-kserve-workload-svc
        port: 8000
        weight: 1
      matches:
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: PathPrefix
          value: /
      name: v1-catch-all-model-routing
      timeouts:
        backendRequest: 0s
        request: 0s
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:gateway.networking.k8s.io/v1:HTTPRoute::inference-staging/deepseek-kserve-route
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: inference.networking.k8s.io/v1
  kind: InferencePool
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-inference-pool
    namespace: inference-staging
  spec:
    endpointPickerRef:
      failureMode: FailOpen
      kind: Service
      name: chat-epp-service
      port:
        number: 9002
    selector:
      matchLabels:
        app.kubernetes.io/name: chat
        app.kubernetes.io/part-of: llminferenceservice
        kserve.io/component: workload
    targetPorts:
    - number: 8000
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:inference.networking.k8s.io/v1:InferencePool::inference-staging/chat-inference-pool
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: inference.networking.k8s.io/v1
  kind: InferencePool
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-inference-pool
    namespace: inference-staging
  spec:
    endpointPickerRef:
      failureMode: FailClose
      kind: Service
      name: deepseek-epp-service
      port:
        number: 9002
    selector:
      matchLabels:
        app.kubernetes.io/name: deepseek
        app.kubernetes.io/part-of: llminferenceservice
        kserve.io/component: workload
    targetPorts:
    - number: 8000
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:inference.networking.k8s.io/v1:InferencePool::inference-staging/deepseek-inference-pool
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: monitoring.coreos.com/v1
  kind: PodMonitor
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-epp-metrics
    namespace: inference-staging
  spec:
    podMetricsEndpoints:
    - interval: 15s
      path: /metrics
      portNumber: 9090
    podTargetLabels:
    - pulumi-inference/service
    - pulumi-inference/side
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: chat
        pulumi-inference/side: picker
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:monitoring.coreos.com/v1:PodMonitor::inference-staging/chat-epp-metrics
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: monitoring.coreos.com/v1
  kind: PodMonitor
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-epp-metrics
    namespace: inference-staging
  spec:
    podMetricsEndpoints:
    - interval: 15s
      path: /metrics
      portNumber: 9090
    podTargetLabels:
    - pulumi-inference/service
    - pulumi-inference/side
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: deepseek
        pulumi-inference/side: picker
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:monitoring.coreos.com/v1:PodMonitor::inference-staging/deepseek-epp-metrics
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    labels:
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-epp-pdb
    namespace: inference-staging
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        pulumi-inference/service: deepseek
        pulumi-inference/side: picker
    unhealthyPodEvictionPolicy: AlwaysAllow
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:policy/v1:PodDisruptionBudget::inference-staging/deepseek-epp-pdb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: inference-staging.chat-epp-auth-rb
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: system:auth-delegator
  subjects:
  - kind: ServiceAccount
    name: chat-epp-sa
    namespace: inference-staging
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference-staging/chat-epp-auth-rb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: inference-staging.deepseek-epp-auth-rb
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: system:auth-delegator
  subjects:
  - kind: ServiceAccount
    name: deepseek-epp-sa
    namespace: inference-staging
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference-staging/deepseek-epp-auth-rb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-epp-role
    namespace: inference-staging
  rules:
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - inference.networking.k8s.io
    - inference.networking.x-k8s.io
    resources:
    - inferencepools
    - inferenceobjectives
    - inferencemodels
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - inference.networking.x-k8s.io
    resources:
    - inferencemodelrewrites
    - inferencepoolimports
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - llm-d.ai
    resources:
    - inferenceobjectives
    - inferencemodelrewrites
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - discovery.k8s.io
    resources:
    - endpointslices
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - get
    - list
    - watch
    - create
    - update
    - patch
    - delete
  - apiGroups:
    - ''
    resources:
    - events
    verbs:
    - create
    - patch
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference-staging/chat-epp-role
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-epp-role
    namespace: inference-staging
  rules:
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - inference.networking.k8s.io
    - inference.networking.x-k8s.io
    resources:
    - inferencepools
    - inferenceobjectives
    - inferencemodels
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - inference.networking.x-k8s.io
    resources:
    - inferencemodelrewrites
    - inferencepoolimports
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - llm-d.ai
    resources:
    - inferenceobjectives
    - inferencemodelrewrites
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - discovery.k8s.io
    resources:
    - endpointslices
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - get
    - list
    - watch
    - create
    - update
    - patch
    - delete
  - apiGroups:
    - ''
    resources:
    - events
    verbs:
    - create
    - patch
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference-staging/deepseek-epp-role
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-epp-rb
    namespace: inference-staging
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: chat-epp-role
  subjects:
  - kind: ServiceAccount
    name: chat-epp-sa
    namespace: inference-staging
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference-staging/chat-epp-rb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-epp-rb
    namespace: inference-staging
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: deepseek-epp-role
  subjects:
  - kind: ServiceAccount
    name: deepseek-epp-sa
    namespace: inference-staging
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference-staging/deepseek-epp-rb
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router::inference-staging/chat-router
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router::inference-staging/deepseek-router
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges:
- spec.replicas
- metadata.annotations["pulumi.com/patchFieldManager"]
inputs:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      pulumi-inference/replicas: live
      pulumi.com/patchFieldManager: pulumi-kubernetes
      pulumi.com/patchForce: 'true'
      pulumi.com/waitFor: jsonpath={.status.observedGeneration}
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
      kserve.io/component: workload
      llm-d.ai/role: both
      pulumi-inference/service: chat
      pulumi-inference/side: main
    name: chat-kserve
    namespace: inference-staging
  spec:
    progressDeadlineSeconds: 1800
    replicas: 1
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: chat
        pulumi-inference/side: main
    template:
      metadata:
        labels:
          app.kubernetes.io/component: llminferenceservice-workload
          app.kubernetes.io/name: chat
          app.kubernetes.io/part-of: llminferenceservice
          kserve.io/component: workload
          llm-d.ai/role: both
          pulumi-inference/pod: server
          pulumi-inference/service: chat
          pulumi-inference/side: main
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    pulumi-inference/pod: server
                    pulumi-inference/service: chat
                    pulumi-inference/side: main
                topologyKey: topology.kubernetes.io/zone
              weight: 50
        containers:
        - args:
          - --max-model-len=32768
          command:
          - /bin/bash
          - -c
          - |
            if [[ $KSERVE_INFER_ROCE == true ]]; then
              devices= ports= votes=() best=
              for port in "${ROCE_DEVICE_TREE:-/sys/class/infiniband}"/mlx5_*/ports/1; do
                grep -qs ACTIVE "$port/state" || continue
                types=$$(grep -ls -- "${KSERVE_INFER_IB_GID_INDEX_GREP:-RoCE v2}" "$port"/gid_attrs/types/*)
                [[ $types ]] || continue
                name=${port%/ports/1}; devices+=,${name##*/} ports+=,${name##*/}:1
                while read -r type; do
                  grep -qs ffff: "$port/gids/${type##*/}" && { ((votes[${type##*/}]++)); break; }
                done <<<"$types"
              done
              for gid in 3 "${!votes[@]}"; do ((votes[gid] > ${best:+votes[best]}+0)) && best=$gid; done
              [[ $devices ]] && export NCCL_IB_HCA=${NCCL_IB_HCA:-${devices#,}} \
                NVSHMEM_HCA_LIST=${NVSHMEM_HCA_LIST:-${ports#,}} UCX_NET_DEVICES=${UCX_NET_DEVICES:-${ports#,}}
              gid=${NCCL_IB_GID_INDEX:-$best}
              [[ $devices && $gid ]] && export NCCL_IB_GID_INDEX=$gid \
                NVSHMEM_IB_GID_INDEX=${NVSHMEM_IB_GID_INDEX:-$gid} UCX_IB_GID_INDEX=${UCX_IB_GID_INDEX:-$gid}
              echo "RoCE devices: ${devices#,}; GID index: $gid"
            fi
            resolve() {
              for ((try = ${DP_ADDRESS_RESOLVE_ATTEMPTS:-30}; try > 0; try--)); do
                read -r ip _ < <(getent hosts "$1") && { echo "$ip"; return; }
                sleep 1
              done
              echo "$1"
            }
            version=$$(vllm --version 2>/dev/null | tail -n 1) release=0 leader= flags=() last=()
            [[ ${version##* } =~ ^v?([0-9]+)\.([0-9]+) ]] && release=$$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
            while [[ $MODEL_INIT_MODE == async && ! -e $1 ]]; do sleep 1; done
            while flag=$1; shift && [[ $flag != -- ]]; do
              case $flag in
                --data-parallel-address=@leader | --master-addr=@leader)
                  flag=${flag%@*}${leader:=$$(resolve "$LWS_LEADER_ADDRESS")} ;;
                --data-parallel-start-rank=@index* | --node-rank=@index*)
                  flag=${flag%@*}$$((LWS_WORKER_INDEX * ${flag##*\*})) ;;
                --api-server-count=*) flag=${flag%=*}=${VLLM_API_SERVER_COUNT:-${flag#*=}} ;;
                --disable-access-log-*) ((release >= 16)) || flag=--disable-uvicorn-access-log ;;
                --shutdown-timeout=*) ((release >= 18)) || continue ;;
                --last:*) last+=("${flag#*:}"); continue ;;
              esac
              flags+=("$flag")
            done
            set -f
            eval "extra=($VLLM_ADDITIONAL_ARGS $*
            )" || exit
            exec vllm serve "${flags[@]}" "${extra[@]}" "${last[@]}"
          - pulumi-inference-launcher
          - /mnt/models
          - --served-model-name
          - Qwen/Qwen3-32B
          - publishers/inference-staging/models/Qwen/Qwen3-32B
          - --port=8000
          - --disable-access-log-for-endpoints=/health,/metrics,/ping
          - --shutdown-timeout=40
          - --tensor-parallel-size=2
          - --
          env:
          - name: HOME
            value: /home
          - name: VLLM_LOGGING_LEVEL
            value: INFO
          - name: HF_HUB_CACHE
            value: /models
          - name: VLLM_ENGINE_READY_TIMEOUT_S
            value: '600'
          - name: USER
            value: vllm
          image: ghcr.io/llm-d/llm-d-cuda:v0.9.0
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              exec:
                command:
                - /bin/sleep
                - '15'
          livenessProbe:
            failureThreshold: 10
            httpGet:
              path: /health
              port: 8000
              scheme: HTTP
            periodSeconds: 10
            timeoutSeconds: 5
          name: main
          ports:
          - containerPort: 8000
            protocol: TCP
          readinessProbe:
            failureThreshold: 2
            httpGet:
              path: /health
              port: 8000
              scheme: HTTP
            periodSeconds: 1
            timeoutSeconds: 5
          resources:
            limits:
              cpu: '16'
              memory: 128Gi
              nvidia.com/gpu: '2'
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: false
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          startupProbe:
            failureThreshold: 60
            httpGet:
              path: /health
              port: 8000
              scheme: HTTP
            periodSeconds: 10
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /home
            name: home
          - mountPath: /tmp
            name: tmp-dir
          - mountPath: /dev/shm
            name: dshm
          - mountPath: /models
            name: model-cache
          - mountPath: /mnt/models
            name: kserve-provision-location
            readOnly: true
        enableServiceLinks: false
        initContainers:
        - args:
          - hf://Qwen/Qwen3-32B
          - /mnt/models
          env:
          - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_SIZE
            value: 64mb
          - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_PERFILE_SIZE
            value: 16mb
          - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_LIMIT
            value: 264mb
          image: docker.io/kserve/storage-initializer:v0.20.0
          name: storage-initializer
          resources:
            limits:
              cpu: '1'
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 100Mi
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /mnt/models
            name: kserve-provision-location
        terminationGracePeriodSeconds: 60
        topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              pulumi-inference/pod: server
              pulumi-inference/service: chat
              pulumi-inference/side: main
          matchLabelKeys:
          - pod-template-hash
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
        volumes:
        - emptyDir: {}
          name: home
        - emptyDir: {}
          name: tmp-dir
        - emptyDir:
            medium: Memory
            sizeLimit: 8Gi
          name: dshm
        - emptyDir: {}
          name: model-cache
        - emptyDir: {}
          name: kserve-provision-location
replaceOnChanges: []
timeouts:
  create: 1800s
  delete: 660s
  update: 3600s
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:apps/v1:Deployment::inference-staging/chat-kserve
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-mn
    namespace: inference-staging
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:core/v1:ServiceAccount::inference-staging/deepseek-kserve-mn
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-mn-prefill
    namespace: inference-staging
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:core/v1:ServiceAccount::inference-staging/deepseek-kserve-mn-prefill
---
deleteBeforeReplace: true
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:core/v1:ServiceAccount::inference-staging/deepseek-kserve-mn
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:Role::inference-staging/deepseek-kserve-mn-role
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference-staging/deepseek-kserve-mn-rb
ignoreChanges:
- spec.replicas
- metadata.annotations["pulumi.com/patchFieldManager"]
inputs:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata:
    annotations:
      pulumi-inference/replicas: live
      pulumi.com/patchFieldManager: pulumi-kubernetes
      pulumi.com/patchForce: 'true'
      pulumi.com/waitFor: jsonpath={.status.observedGeneration}
    labels:
      app.kubernetes.io/component: llminferenceservice-workload-worker
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
      kueue.x-k8s.io/queue-name: inference
      pulumi-inference/service: deepseek
      pulumi-inference/side: main
    name: deepseek-kserve-mn
    namespace: inference-staging
  spec:
    leaderWorkerTemplate:
      leaderTemplate:
        metadata:
          labels:
            app.kubernetes.io/component: llminferenceservice-workload-leader
            app.kubernetes.io/name: deepseek
            app.kubernetes.io/part-of: llminferenceservice
            kserve.io/component: workload
            kueue.x-k8s.io/queue-name: inference
            llm-d.ai/role: decode
            pulumi-inference/pod: server
            pulumi-inference/service: deepseek
            pulumi-inference/side: main
        spec:
          affinity:
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      pulumi-inference/pod: server
                      pulumi-inference/service: deepseek
                      pulumi-inference/side: main
                  topologyKey: topology.kubernetes.io/zone
                weight: 50
          containers:
          - args:
            - --max-model-len=32768
            command:
            - /bin/bash
            - -c
            - |
              if [[ $KSERVE_INFER_ROCE == true ]]; then
                devices= ports= votes=() best=
                for port in "${ROCE_DEVICE_TREE:-/sys/class/infiniband}"/mlx5_*/ports/1; do
                  grep -qs ACTIVE "$port/state" || continue
                  types=$$(grep -ls -- "${KSERVE_INFER_IB_GID_INDEX_GREP:-RoCE v2}" "$port"/gid_attrs/types/*)
                  [[ $types ]] || continue
                  name=${port%/ports/1}; devices+=,${name##*/} ports+=,${name##*/}:1
                  while read -r type; do
                    grep -qs ffff: "$port/gids/${type##*/}" && { ((votes[${type##*/}]++)); break; }
                  done <<<"$types"
                done
                for gid in 3 "${!votes[@]}"; do ((votes[gid] > ${best:+votes[best]}+0)) && best=$gid; done
                [[ $devices ]] && export NCCL_IB_HCA=${NCCL_IB_HCA:-${devices#,}} \
                  NVSHMEM_HCA_LIST=${NVSHMEM_HCA_LIST:-${ports#,}} UCX_NET_DEVICES=${UCX_NET_DEVICES:-${ports#,}}
                gid=${NCCL_IB_GID_INDEX:-$best}
                [[ $devices && $gid ]] && export NCCL_IB_GID_INDEX=$gid \
                  NVSHMEM_IB_GID_INDEX=${NVSHMEM_IB_GID_INDEX:-$gid} UCX_IB_GID_INDEX=${UCX_IB_GID_INDEX:-$gid}
                echo "RoCE devices: ${devices#,}; GID index: $gid"
              fi
              resolve() {
                for ((try = ${DP_ADDRESS_RESOLVE_ATTEMPTS:-30}; try > 0; try--)); do
                  read -r ip _ < <(getent hosts "$1") && { echo "$ip"; return; }
                  sleep 1
                done
                echo "$1"
              }
              version=$$(vllm --version 2>/dev/null | tail -n 1) release=0 leader= flags=() last=()
              [[ ${version##* } =~ ^v?([0-9]+)\.([0-9]+) ]] && release=$$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
              while [[ $MODEL_INIT_MODE == async && ! -e $1 ]]; do sleep 1; done
              while flag=$1; shift && [[ $flag != -- ]]; do
                case $flag in
                  --data-parallel-address=@leader | --master-addr=@leader)
                    flag=${flag%@*}${leader:=$$(resolve "$LWS_LEADER_ADDRESS")} ;;
                  --data-parallel-start-rank=@index* | --node-rank=@index*)
                    flag=${flag%@*}$$((LWS_WORKER_INDEX * ${flag##*\*})) ;;
                  --api-server-count=*) flag=${flag%=*}=${VLLM_API_SERVER_COUNT:-${flag#*=}} ;;
                  --disable-access-log-*) ((release >= 16)) || flag=--disable-uvicorn-access-log ;;
                  --shutdown-timeout=*) ((release >= 18)) || continue ;;
                  --last:*) last+=("${flag#*:}"); continue ;;
                esac
                flags+=("$flag")
              done
              set -f
              eval "extra=($VLLM_ADDITIONAL_ARGS $*
              )" || exit
              for at in "${!flags[@]}"; do
                [[ ${flags[at]} == --*distributed-timeout-seconds=* ]] && ((release < 23)) && unset 'flags[at]'
              done
              if ((LWS_WORKER_INDEX > 0)); then
                all="${flags[*]} ${extra[*]}" meeting=master port=29501
                [[ $all == *--data-parallel-address* ]] && meeting=data-parallel-rpc
                [[ ${all//_/-} =~ .*--$meeting-port[=\ ]([0-9]+) ]] && port=${BASH_REMATCH[1]}
                trap 'exit 143' TERM
                if [[ -e /tmp/joined-$POD_UID ]]; then
                  echo "This pod's group has ended, and it must not join the next one"
                  while :; do sleep 1; done
                fi
                echo "Waiting for the leader at $LWS_LEADER_ADDRESS:$port"
                until timeout 5 bash -c ': <"/dev/tcp/$0/$1"' "$LWS_LEADER_ADDRESS" "$port" 2>/dev/null; do sleep 1; done
                [[ $POD_UID ]] && : >"/tmp/joined-$POD_UID"
              fi
              exec vllm serve "${flags[@]}" "${extra[@]}" "${last[@]}"
            - pulumi-inference-launcher
            - /mnt/models
            - --served-model-name
            - deepseek-ai/DeepSeek-R1-0528
            - publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
            - --port=8001
            - --disable-access-log-for-endpoints=/health,/metrics,/ping
            - --shutdown-timeout=40
            - --api-server-count=8
            - --enable-expert-parallel
            - --data-parallel-size=16
            - --data-parallel-rpc-port=5555
            - --data-parallel-size-local=8
            - --data-parallel-address=@leader
            - --distributed-timeout-seconds=3860
            - --cpu-distributed-timeout-seconds=3860
            - --kv-transfer-config={"kv_connector":"NixlConnector","kv_role":"kv_consumer"}
            - --
            env:
            - name: KSERVE_INFER_ROCE
              value: 'true'
            - name: HOME
              value: /home
            - name: VLLM_LOGGING_LEVEL
              value: INFO
            - name: HF_HUB_CACHE
              value: /models
            - name: VLLM_NIXL_SIDE_CHANNEL_HOST
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: VLLM_ENGINE_READY_TIMEOUT_S
              value: '3860'
            - name: USER
              value: vllm
            image: ghcr.io/llm-d/llm-d-cuda:v0.9.0
            imagePullPolicy: IfNotPresent
            lifecycle:
              preStop:
                exec:
                  command:
                  - /bin/bash
                  - -c
                  - sleep 15; exec python3 -c "$0" "http://localhost:8001/metrics" 40
                  - |
                    import re, ssl, sys, time, urllib.request
                    url, deadline = sys.argv[1], time.monotonic() + int(sys.argv[2])
                    tls = urllib.request.HTTPSHandler(context=ssl._create_unverified_context())
                    client = urllib.request.build_opener(urllib.request.ProxyHandler({}), tls)
                    while time.monotonic() < deadline:
                        try:
                            metrics = client.open(url, timeout=10).read().decode()
                        except TimeoutError:
                            continue
                        except OSError:
                            break
                        if not any(map(float, re.findall(r"(?m)^vllm:num_requests_(?:running|waiting)\{.*\} (\S+)", metrics))):
                            break
                        time.sleep(1)
            livenessProbe:
              failureThreshold: 10
              httpGet:
                path: /health
                port: 8001
                scheme: HTTP
              periodSeconds: 10
              timeoutSeconds: 5
            name: main
            ports:
            - containerPort: 8001
              protocol: TCP
            readinessProbe:
              failureThreshold: 2
              httpGet:
                path: /health
                port: 8001
                scheme: HTTP
              periodSeconds: 1
              timeoutSeconds: 5
            resources:
              limits:
                cpu: '96'
                memory: 1Ti
                nvidia.com/gpu: '8'
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                add:
                - IPC_LOCK
                - SYS_RAWIO
                - NET_RAW
                drop:
                - ALL
              readOnlyRootFilesystem: false
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            startupProbe:
              failureThreshold: 386
              httpGet:
                path: /health
                port: 8001
                scheme: HTTP
              periodSeconds: 10
              timeoutSeconds: 5
            terminationMessagePolicy: FallbackToLogsOnError
            volumeMounts:
            - mountPath: /home
              name: home
            - mountPath: /tmp
              name: tmp-dir
            - mountPath: /dev/shm
              name: dshm
            - mountPath: /models
              name: model-cache
            - mountPath: /mnt/models
              name: kserve-provision-location
              readOnly: true
          enableServiceLinks: false
          initContainers:
          - command:
            - /app/pd-sidecar
            - --port=8000
            - --model-server-port=8001
            - --kv-connector=nixlv2
            - --enable-ssrf-protection=true
            - --pool-group=inference.networking.k8s.io
            - --inference-pool=inference-staging/deepseek-inference-pool
            - --secure-proxy=false
            env:
            - name: INFERENCE_POOL_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: SSL_CERT_DIR
              value: /var/run/kserve/tls:/var/run/secrets/kubernetes.io/serviceaccount:/etc/pki/tls/certs
            - name: INFERENCE_POOL_NAME
              value: deepseek-inference-pool
            image: ghcr.io/llm-d/llm-d-router-disagg-sidecar:v0.10.0
            imagePullPolicy: IfNotPresent
            livenessProbe:
              failureThreshold: 3
              httpGet:
                path: /health
                port: 8000
                scheme: HTTP
              initialDelaySeconds: 10
              periodSeconds: 10
              timeoutSeconds: 10
            name: llm-d-routing-sidecar
            ports:
            - containerPort: 8000
              protocol: TCP
            readinessProbe:
              failureThreshold: 10
              httpGet:
                path: /health
                port: 8000
                scheme: HTTP
              initialDelaySeconds: 10
              periodSeconds: 10
              timeoutSeconds: 5
            restartPolicy: Always
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
              readOnlyRootFilesystem: false
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePolicy: FallbackToLogsOnError
          - args:
            - hf://deepseek-ai/DeepSeek-R1-0528
            - /mnt/models
            env:
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_SIZE
              value: 64mb
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_PERFILE_SIZE
              value: 16mb
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_LIMIT
              value: 264mb
            image: docker.io/kserve/storage-initializer:v0.20.0
            name: storage-initializer
            resources:
              limits:
                cpu: '1'
                memory: 1Gi
              requests:
                cpu: 100m
                memory: 100Mi
            terminationMessagePolicy: FallbackToLogsOnError
            volumeMounts:
            - mountPath: /mnt/models
              name: kserve-provision-location
          serviceAccountName: deepseek-kserve-mn
          terminationGracePeriodSeconds: 60
          topologySpreadConstraints:
          - labelSelector:
              matchLabels:
                pulumi-inference/pod: server
                pulumi-inference/service: deepseek
                pulumi-inference/side: main
            maxSkew: 1
            topologyKey: kubernetes.io/hostname
            whenUnsatisfiable: ScheduleAnyway
          volumes:
          - emptyDir: {}
            name: home
          - emptyDir: {}
            name: tmp-dir
          - emptyDir:
              medium: Memory
              sizeLimit: 8Gi
            name: dshm
          - emptyDir: {}
            name: model-cache
          - emptyDir: {}
            name: kserve-provision-location
      restartPolicy: RecreateGroupOnPodRestart
      size: 2
      workerTemplate:
        metadata:
          labels:
            app.kubernetes.io/component: llminferenceservice-workload-worker
            app.kubernetes.io/name: deepseek
            app.kubernetes.io/part-of: llminferenceservice
            kueue.x-k8s.io/queue-name: inference
            pulumi-inference/pod: worker
            pulumi-inference/service: deepseek
            pulumi-inference/side: main
        spec:
          containers:
          - args:
            - --max-model-len=32768
            command:
            - /bin/bash
            - -c
            - |
              if [[ $KSERVE_INFER_ROCE == true ]]; then
                devices= ports= votes=() best=
                for port in "${ROCE_DEVICE_TREE:-/sys/class/infiniband}"/mlx5_*/ports/1; do
                  grep -qs ACTIVE "$port/state" || continue
                  types=$$(grep -ls -- "${KSERVE_INFER_IB_GID_INDEX_GREP:-RoCE v2}" "$port"/gid_attrs/types/*)
                  [[ $types ]] || continue
                  name=${port%/ports/1}; devices+=,${name##*/} ports+=,${name##*/}:1
                  while read -r type; do
                    grep -qs ffff: "$port/gids/${type##*/}" && { ((votes[${type##*/}]++)); break; }
                  done <<<"$types"
                done
                for gid in 3 "${!votes[@]}"; do ((votes[gid] > ${best:+votes[best]}+0)) && best=$gid; done
                [[ $devices ]] && export NCCL_IB_HCA=${NCCL_IB_HCA:-${devices#,}} \
                  NVSHMEM_HCA_LIST=${NVSHMEM_HCA_LIST:-${ports#,}} UCX_NET_DEVICES=${UCX_NET_DEVICES:-${ports#,}}
                gid=${NCCL_IB_GID_INDEX:-$best}
                [[ $devices && $gid ]] && export NCCL_IB_GID_INDEX=$gid \
                  NVSHMEM_IB_GID_INDEX=${NVSHMEM_IB_GID_INDEX:-$gid} UCX_IB_GID_INDEX=${UCX_IB_GID_INDEX:-$gid}
                echo "RoCE devices: ${devices#,}; GID index: $gid"
              fi
              resolve() {
                for ((try = ${DP_ADDRESS_RESOLVE_ATTEMPTS:-30}; try > 0; try--)); do
                  read -r ip _ < <(getent hosts "$1") && { echo "$ip"; return; }
                  sleep 1
                done
                echo "$1"
              }
              version=$$(vllm --version 2>/dev/null | tail -n 1) release=0 leader= flags=() last=()
              [[ ${version##* } =~ ^v?([0-9]+)\.([0-9]+) ]] && release=$$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
              while [[ $MODEL_INIT_MODE == async && ! -e $1 ]]; do sleep 1; done
              while flag=$1; shift && [[ $flag != -- ]]; do
                case $flag in
                  --data-parallel-address=@leader | --master-addr=@leader)
                    flag=${flag%@*}${leader:=$$(resolve "$LWS_LEADER_ADDRESS")} ;;
                  --data-parallel-start-rank=@index* | --node-rank=@index*)
                    flag=${flag%@*}$$((LWS_WORKER_INDEX * ${flag##*\*})) ;;
                  --api-server-count=*) flag=${flag%=*}=${VLLM_API_SERVER_COUNT:-${flag#*=}} ;;
                  --disable-access-log-*) ((release >= 16)) || flag=--disable-uvicorn-access-log ;;
                  --shutdown-timeout=*) ((release >= 18)) || continue ;;
                  --last:*) last+=("${flag#*:}"); continue ;;
                esac
                flags+=("$flag")
              done
              set -f
              eval "extra=($VLLM_ADDITIONAL_ARGS $*
              )" || exit
              for at in "${!flags[@]}"; do
                [[ ${flags[at]} == --*distributed-timeout-seconds=* ]] && ((release < 23)) && unset 'flags[at]'
              done
              if ((LWS_WORKER_INDEX > 0)); then
                all="${flags[*]} ${extra[*]}" meeting=master port=29501
                [[ $all == *--data-parallel-address* ]] && meeting=data-parallel-rpc
                [[ ${all//_/-} =~ .*--$meeting-port[=\ ]([0-9]+) ]] && port=${BASH_REMATCH[1]}
                trap 'exit 143' TERM
                if [[ -e /tmp/joined-$POD_UID ]]; then
                  echo "This pod's group has ended, and it must not join the next one"
                  while :; do sleep 1; done
                fi
                echo "Waiting for the leader at $LWS_LEADER_ADDRESS:$port"
                until timeout 5 bash -c ': <"/dev/tcp/$0/$1"' "$LWS_LEADER_ADDRESS" "$port" 2>/dev/null; do sleep 1; done
                [[ $POD_UID ]] && : >"/tmp/joined-$POD_UID"
              fi
              exec vllm serve "${flags[@]}" "${extra[@]}" "${last[@]}"
            - pulumi-inference-launcher
            - /mnt/models
            - --served-model-name
            - deepseek-ai/DeepSeek-R1-0528
            - publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
            - --port=8001
            - --disable-access-log-for-endpoints=/health,/metrics,/ping
            - --shutdown-timeout=40
            - --enable-expert-parallel
            - --data-parallel-size=16
            - --data-parallel-rpc-port=5555
            - --data-parallel-size-local=8
            - --data-parallel-address=@leader
            - --data-parallel-start-rank=@index*8
            - --headless
            - --distributed-timeout-seconds=3860
            - --cpu-distributed-timeout-seconds=3860
            - --kv-transfer-config={"kv_connector":"NixlConnector","kv_role":"kv_consumer"}
            - --
            env:
            - name: KSERVE_INFER_ROCE
              value: 'true'
            - name: HOME
              value: /home
            - name: VLLM_LOGGING_LEVEL
              value: INFO
            - name: HF_HUB_CACHE
              value: /models
            - name: VLLM_RANDOMIZE_DP_DUMMY_INPUTS
              value: '1'
            - name: VLLM_NIXL_SIDE_CHANNEL_HOST
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: POD_UID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.uid
            - name: VLLM_ENGINE_READY_TIMEOUT_S
              value: '3860'
            - name: USER
              value: vllm
            image: ghcr.io/llm-d/llm-d-cuda:v0.9.0
            imagePullPolicy: IfNotPresent
            lifecycle:
              preStop:
                exec:
                  command:
                  - /bin/bash
                  - -c
                  - sleep 15; exec python3 -c "$0" "http://$LWS_LEADER_ADDRESS:8001/metrics" 40
                  - |
                    import re, ssl, sys, time, urllib.request
                    url, deadline = sys.argv[1], time.monotonic() + int(sys.argv[2])
                    tls = urllib.request.HTTPSHandler(context=ssl._create_unverified_context())
                    client = urllib.request.build_opener(urllib.request.ProxyHandler({}), tls)
                    while time.monotonic() < deadline:
                        try:
                            metrics = client.open(url, timeout=10).read().decode()
                        except TimeoutError:
                            continue
                        except OSError:
                            break
                        if not any(map(float, re.findall(r"(?m)^vllm:num_requests_(?:running|waiting)\{.*\} (\S+)", metrics))):
                            break
                        time.sleep(1)
            name: main
            ports:
            - containerPort: 8001
              protocol: TCP
            resources:
              limits:
                cpu: '96'
                memory: 1Ti
                nvidia.com/gpu: '8'
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                add:
                - IPC_LOCK
                - SYS_RAWIO
                - NET_RAW
                drop:
                - ALL
              readOnlyRootFilesystem: false
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePolicy: FallbackToLogsOnError
            volumeMounts:
            - mountPath: /home
              name: home
            - mountPath: /tmp
              name: tmp-dir
            - mountPath: /dev/shm
              name: dshm
            - mountPath: /models
              name: model-cache
            - mountPath: /mnt/models
              name: kserve-provision-location
              readOnly: true
          enableServiceLinks: false
          initContainers:
          - args:
            - hf://deepseek-ai/DeepSeek-R1-0528
            - /mnt/models
            env:
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_SIZE
              value: 64mb
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_PERFILE_SIZE
              value: 16mb
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_LIMIT
              value: 264mb
            image: docker.io/kserve/storage-initializer:v0.20.0
            name: storage-initializer
            resources:
              limits:
                cpu: '1'
                memory: 1Gi
              requests:
                cpu: 100m
                memory: 100Mi
            terminationMessagePolicy: FallbackToLogsOnError
            volumeMounts:
            - mountPath: /mnt/models
              name: kserve-provision-location
          serviceAccountName: deepseek-kserve-mn
          terminationGracePeriodSeconds: 60
          volumes:
          - emptyDir: {}
            name: home
          - emptyDir: {}
            name: tmp-dir
          - emptyDir:
              medium: Memory
              sizeLimit: 8Gi
            name: dshm
          - emptyDir: {}
            name: model-cache
          - emptyDir: {}
            name: kserve-provision-location
    replicas: 1
    rolloutStrategy:
      type: RollingUpdate
    startupPolicy: LeaderCreated
replaceOnChanges:
- spec.leaderWorkerTemplate.subGroupPolicy
timeouts:
  create: 5060s
  delete: 660s
  update: 10120s
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:leaderworkerset.x-k8s.io/v1:LeaderWorkerSet::inference-staging/deepseek-kserve-mn
---
deleteBeforeReplace: true
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
- urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:core/v1:ServiceAccount::inference-staging/deepseek-kserve-mn-prefill
ignoreChanges:
- metadata.annotations["pulumi.com/patchFieldManager"]
inputs:
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata:
    annotations:
      pulumi-inference/replicas: stated
      pulumi.com/patchFieldManager: pulumi-kubernetes
      pulumi.com/patchForce: 'true'
      pulumi.com/waitFor: jsonpath={.status.observedGeneration}
    labels:
      app.kubernetes.io/component: llminferenceservice-workload-worker-prefill
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
      kueue.x-k8s.io/queue-name: inference
      pulumi-inference/service: deepseek
      pulumi-inference/side: prefill
    name: deepseek-kserve-mn-prefill
    namespace: inference-staging
  spec:
    leaderWorkerTemplate:
      leaderTemplate:
        metadata:
          labels:
            app.kubernetes.io/component: llminferenceservice-workload-leader-prefill
            app.kubernetes.io/name: deepseek
            app.kubernetes.io/part-of: llminferenceservice
            kserve.io/component: workload
            kueue.x-k8s.io/queue-name: inference
            llm-d.ai/role: prefill
            pulumi-inference/pod: server
            pulumi-inference/service: deepseek
            pulumi-inference/side: prefill
        spec:
          affinity:
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - podAffinityTerm:
                  labelSelector:
                    matchLabels:
                      pulumi-inference/pod: server
                      pulumi-inference/service: deepseek
                      pulumi-inference/side: prefill
                  topologyKey: topology.kubernetes.io/zone
                weight: 50
          containers:
          - args:
            - --max-model-len=32768
            command:
            - /bin/bash
            - -c
            - |
              if [[ $KSERVE_INFER_ROCE == true ]]; then
                devices= ports= votes=() best=
                for port in "${ROCE_DEVICE_TREE:-/sys/class/infiniband}"/mlx5_*/ports/1; do
                  grep -qs ACTIVE "$port/state" || continue
                  types=$$(grep -ls -- "${KSERVE_INFER_IB_GID_INDEX_GREP:-RoCE v2}" "$port"/gid_attrs/types/*)
                  [[ $types ]] || continue
                  name=${port%/ports/1}; devices+=,${name##*/} ports+=,${name##*/}:1
                  while read -r type; do
                    grep -qs ffff: "$port/gids/${type##*/}" && { ((votes[${type##*/}]++)); break; }
                  done <<<"$types"
                done
                for gid in 3 "${!votes[@]}"; do ((votes[gid] > ${best:+votes[best]}+0)) && best=$gid; done
                [[ $devices ]] && export NCCL_IB_HCA=${NCCL_IB_HCA:-${devices#,}} \
                  NVSHMEM_HCA_LIST=${NVSHMEM_HCA_LIST:-${ports#,}} UCX_NET_DEVICES=${UCX_NET_DEVICES:-${ports#,}}
                gid=${NCCL_IB_GID_INDEX:-$best}
                [[ $devices && $gid ]] && export NCCL_IB_GID_INDEX=$gid \
                  NVSHMEM_IB_GID_INDEX=${NVSHMEM_IB_GID_INDEX:-$gid} UCX_IB_GID_INDEX=${UCX_IB_GID_INDEX:-$gid}
                echo "RoCE devices: ${devices#,}; GID index: $gid"
              fi
              resolve() {
                for ((try = ${DP_ADDRESS_RESOLVE_ATTEMPTS:-30}; try > 0; try--)); do
                  read -r ip _ < <(getent hosts "$1") && { echo "$ip"; return; }
                  sleep 1
                done
                echo "$1"
              }
              version=$$(vllm --version 2>/dev/null | tail -n 1) release=0 leader= flags=() last=()
              [[ ${version##* } =~ ^v?([0-9]+)\.([0-9]+) ]] && release=$$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
              while [[ $MODEL_INIT_MODE == async && ! -e $1 ]]; do sleep 1; done
              while flag=$1; shift && [[ $flag != -- ]]; do
                case $flag in
                  --data-parallel-address=@leader | --master-addr=@leader)
                    flag=${flag%@*}${leader:=$$(resolve "$LWS_LEADER_ADDRESS")} ;;
                  --data-parallel-start-rank=@index* | --node-rank=@index*)
                    flag=${flag%@*}$$((LWS_WORKER_INDEX * ${flag##*\*})) ;;
                  --api-server-count=*) flag=${flag%=*}=${VLLM_API_SERVER_COUNT:-${flag#*=}} ;;
                  --disable-access-log-*) ((release >= 16)) || flag=--disable-uvicorn-access-log ;;
                  --shutdown-timeout=*) ((release >= 18)) || continue ;;
                  --last:*) last+=("${flag#*:}"); continue ;;
                esac
                flags+=("$flag")
              done
              set -f
              eval "extra=($VLLM_ADDITIONAL_ARGS $*
              )" || exit
              for at in "${!flags[@]}"; do
                [[ ${flags[at]} == --*distributed-timeout-seconds=* ]] && ((release < 23)) && unset 'flags[at]'
              done
              if ((LWS_WORKER_INDEX > 0)); then
                all="${flags[*]} ${extra[*]}" meeting=master port=29501
                [[ $all == *--data-parallel-address* ]] && meeting=data-parallel-rpc
                [[ ${all//_/-} =~ .*--$meeting-port[=\ ]([0-9]+) ]] && port=${BASH_REMATCH[1]}
                trap 'exit 143' TERM
                if [[ -e /tmp/joined-$POD_UID ]]; then
                  echo "This pod's group has ended, and it must not join the next one"
                  while :; do sleep 1; done
                fi
                echo "Waiting for the leader at $LWS_LEADER_ADDRESS:$port"
                until timeout 5 bash -c ': <"/dev/tcp/$0/$1"' "$LWS_LEADER_ADDRESS" "$port" 2>/dev/null; do sleep 1; done
                [[ $POD_UID ]] && : >"/tmp/joined-$POD_UID"
              fi
              exec vllm serve "${flags[@]}" "${extra[@]}" "${last[@]}"
            - pulumi-inference-launcher
            - /mnt/models
            - --served-model-name
            - deepseek-ai/DeepSeek-R1-0528
            - publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
            - --port=8000
            - --disable-access-log-for-endpoints=/health,/metrics,/ping
            - --shutdown-timeout=40
            - --api-server-count=8
            - --enable-expert-parallel
            - --data-parallel-size=16
            - --data-parallel-rpc-port=5555
            - --data-parallel-size-local=8
            - --data-parallel-address=@leader
            - --distributed-timeout-seconds=3860
            - --cpu-distributed-timeout-seconds=3860
            - --kv-transfer-config={"kv_connector":"NixlConnector","kv_role":"kv_producer"}
            - --
            env:
            - name: KSERVE_INFER_ROCE
              value: 'true'
            - name: HOME
              value: /home
            - name: VLLM_LOGGING_LEVEL
              value: INFO
            - name: HF_HUB_CACHE
              value: /models
            - name: VLLM_NIXL_SIDE_CHANNEL_HOST
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: VLLM_ENGINE_READY_TIMEOUT_S
              value: '3860'
            - name: USER
              value: vllm
            image: ghcr.io/llm-d/llm-d-cuda:v0.9.0
            imagePullPolicy: IfNotPresent
            lifecycle:
              preStop:
                exec:
                  command:
                  - /bin/bash
                  - -c
                  - sleep 15; exec python3 -c "$0" "http://localhost:8000/metrics" 40
                  - |
                    import re, ssl, sys, time, urllib.request
                    url, deadline = sys.argv[1], time.monotonic() + int(sys.argv[2])
                    tls = urllib.request.HTTPSHandler(context=ssl._create_unverified_context())
                    client = urllib.request.build_opener(urllib.request.ProxyHandler({}), tls)
                    while time.monotonic() < deadline:
                        try:
                            metrics = client.open(url, timeout=10).read().decode()
                        except TimeoutError:
                            continue
                        except OSError:
                            break
                        if not any(map(float, re.findall(r"(?m)^vllm:num_requests_(?:running|waiting)\{.*\} (\S+)", metrics))):
                            break
                        time.sleep(1)
            livenessProbe:
              failureThreshold: 10
              httpGet:
                path: /health
                port: 8000
                scheme: HTTP
              periodSeconds: 10
              timeoutSeconds: 5
            name: main
            ports:
            - containerPort: 8000
              protocol: TCP
            readinessProbe:
              failureThreshold: 2
              httpGet:
                path: /health
                port: 8000
                scheme: HTTP
              periodSeconds: 1
              timeoutSeconds: 5
            resources:
              limits:
                cpu: '96'
                memory: 1Ti
                nvidia.com/gpu: '8'
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                add:
                - IPC_LOCK
                - SYS_RAWIO
                - NET_RAW
                drop:
                - ALL
              readOnlyRootFilesystem: false
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            startupProbe:
              failureThreshold: 386
              httpGet:
                path: /health
                port: 8000
                scheme: HTTP
              periodSeconds: 10
              timeoutSeconds: 5
            terminationMessagePolicy: FallbackToLogsOnError
            volumeMounts:
            - mountPath: /home
              name: home
            - mountPath: /tmp
              name: tmp-dir
            - mountPath: /dev/shm
              name: dshm
            - mountPath: /models
              name: model-cache
            - mountPath: /mnt/models
              name: kserve-provision-location
              readOnly: true
          enableServiceLinks: false
          initContainers:
          - args:
            - hf://deepseek-ai/DeepSeek-R1-0528
            - /mnt/models
            env:
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_SIZE
              value: 64mb
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_PERFILE_SIZE
              value: 16mb
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_LIMIT
              value: 264mb
            image: docker.io/kserve/storage-initializer:v0.20.0
            name: storage-initializer
            resources:
              limits:
                cpu: '1'
                memory: 1Gi
              requests:
                cpu: 100m
                memory: 100Mi
            terminationMessagePolicy: FallbackToLogsOnError
            volumeMounts:
            - mountPath: /mnt/models
              name: kserve-provision-location
          serviceAccountName: deepseek-kserve-mn-prefill
          terminationGracePeriodSeconds: 60
          topologySpreadConstraints:
          - labelSelector:
              matchLabels:
                pulumi-inference/pod: server
                pulumi-inference/service: deepseek
                pulumi-inference/side: prefill
            maxSkew: 1
            topologyKey: kubernetes.io/hostname
            whenUnsatisfiable: ScheduleAnyway
          volumes:
          - emptyDir: {}
            name: home
          - emptyDir: {}
            name: tmp-dir
          - emptyDir:
              medium: Memory
              sizeLimit: 8Gi
            name: dshm
          - emptyDir: {}
            name: model-cache
          - emptyDir: {}
            name: kserve-provision-location
      restartPolicy: RecreateGroupOnPodRestart
      size: 2
      subGroupPolicy:
        subGroupSize: 2
      workerTemplate:
        metadata:
          labels:
            app.kubernetes.io/component: llminferenceservice-workload-worker-prefill
            app.kubernetes.io/name: deepseek
            app.kubernetes.io/part-of: llminferenceservice
            kueue.x-k8s.io/queue-name: inference
            pulumi-inference/pod: worker
            pulumi-inference/service: deepseek
            pulumi-inference/side: prefill
        spec:
          containers:
          - args:
            - --max-model-len=32768
            command:
            - /bin/bash
            - -c
            - |
              if [[ $KSERVE_INFER_ROCE == true ]]; then
                devices= ports= votes=() best=
                for port in "${ROCE_DEVICE_TREE:-/sys/class/infiniband}"/mlx5_*/ports/1; do
                  grep -qs ACTIVE "$port/state" || continue
                  types=$$(grep -ls -- "${KSERVE_INFER_IB_GID_INDEX_GREP:-RoCE v2}" "$port"/gid_attrs/types/*)
                  [[ $types ]] || continue
                  name=${port%/ports/1}; devices+=,${name##*/} ports+=,${name##*/}:1
                  while read -r type; do
                    grep -qs ffff: "$port/gids/${type##*/}" && { ((votes[${type##*/}]++)); break; }
                  done <<<"$types"
                done
                for gid in 3 "${!votes[@]}"; do ((votes[gid] > ${best:+votes[best]}+0)) && best=$gid; done
                [[ $devices ]] && export NCCL_IB_HCA=${NCCL_IB_HCA:-${devices#,}} \
                  NVSHMEM_HCA_LIST=${NVSHMEM_HCA_LIST:-${ports#,}} UCX_NET_DEVICES=${UCX_NET_DEVICES:-${ports#,}}
                gid=${NCCL_IB_GID_INDEX:-$best}
                [[ $devices && $gid ]] && export NCCL_IB_GID_INDEX=$gid \
                  NVSHMEM_IB_GID_INDEX=${NVSHMEM_IB_GID_INDEX:-$gid} UCX_IB_GID_INDEX=${UCX_IB_GID_INDEX:-$gid}
                echo "RoCE devices: ${devices#,}; GID index: $gid"
              fi
              resolve() {
                for ((try = ${DP_ADDRESS_RESOLVE_ATTEMPTS:-30}; try > 0; try--)); do
                  read -r ip _ < <(getent hosts "$1") && { echo "$ip"; return; }
                  sleep 1
                done
                echo "$1"
              }
              version=$$(vllm --version 2>/dev/null | tail -n 1) release=0 leader= flags=() last=()
              [[ ${version##* } =~ ^v?([0-9]+)\.([0-9]+) ]] && release=$$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
              while [[ $MODEL_INIT_MODE == async && ! -e $1 ]]; do sleep 1; done
              while flag=$1; shift && [[ $flag != -- ]]; do
                case $flag in
                  --data-parallel-address=@leader | --master-addr=@leader)
                    flag=${flag%@*}${leader:=$$(resolve "$LWS_LEADER_ADDRESS")} ;;
                  --data-parallel-start-rank=@index* | --node-rank=@index*)
                    flag=${flag%@*}$$((LWS_WORKER_INDEX * ${flag##*\*})) ;;
                  --api-server-count=*) flag=${flag%=*}=${VLLM_API_SERVER_COUNT:-${flag#*=}} ;;
                  --disable-access-log-*) ((release >= 16)) || flag=--disable-uvicorn-access-log ;;
                  --shutdown-timeout=*) ((release >= 18)) || continue ;;
                  --last:*) last+=("${flag#*:}"); continue ;;
                esac
                flags+=("$flag")
              done
              set -f
              eval "extra=($VLLM_ADDITIONAL_ARGS $*
              )" || exit
              for at in "${!flags[@]}"; do
                [[ ${flags[at]} == --*distributed-timeout-seconds=* ]] && ((release < 23)) && unset 'flags[at]'
              done
              if ((LWS_WORKER_INDEX > 0)); then
                all="${flags[*]} ${extra[*]}" meeting=master port=29501
                [[ $all == *--data-parallel-address* ]] && meeting=data-parallel-rpc
                [[ ${all//_/-} =~ .*--$meeting-port[=\ ]([0-9]+) ]] && port=${BASH_REMATCH[1]}
                trap 'exit 143' TERM
                if [[ -e /tmp/joined-$POD_UID ]]; then
                  echo "This pod's group has ended, and it must not join the next one"
                  while :; do sleep 1; done
                fi
                echo "Waiting for the leader at $LWS_LEADER_ADDRESS:$port"
                until timeout 5 bash -c ': <"/dev/tcp/$0/$1"' "$LWS_LEADER_ADDRESS" "$port" 2>/dev/null; do sleep 1; done
                [[ $POD_UID ]] && : >"/tmp/joined-$POD_UID"
              fi
              exec vllm serve "${flags[@]}" "${extra[@]}" "${last[@]}"
            - pulumi-inference-launcher
            - /mnt/models
            - --served-model-name
            - deepseek-ai/DeepSeek-R1-0528
            - publishers/inference-staging/models/deepseek-ai/DeepSeek-R1-0528
            - --port=8000
            - --disable-access-log-for-endpoints=/health,/metrics,/ping
            - --shutdown-timeout=40
            - --enable-expert-parallel
            - --data-parallel-size=16
            - --data-parallel-rpc-port=5555
            - --data-parallel-size-local=8
            - --data-parallel-address=@leader
            - --data-parallel-start-rank=@index*8
            - --headless
            - --distributed-timeout-seconds=3860
            - --cpu-distributed-timeout-seconds=3860
            - --kv-transfer-config={"kv_connector":"NixlConnector","kv_role":"kv_producer"}
            - --
            env:
            - name: KSERVE_INFER_ROCE
              value: 'true'
            - name: HOME
              value: /home
            - name: VLLM_LOGGING_LEVEL
              value: INFO
            - name: HF_HUB_CACHE
              value: /models
            - name: VLLM_NIXL_SIDE_CHANNEL_HOST
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: POD_UID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.uid
            - name: VLLM_ENGINE_READY_TIMEOUT_S
              value: '3860'
            - name: USER
              value: vllm
            image: ghcr.io/llm-d/llm-d-cuda:v0.9.0
            imagePullPolicy: IfNotPresent
            lifecycle:
              preStop:
                exec:
                  command:
                  - /bin/bash
                  - -c
                  - sleep 15; exec python3 -c "$0" "http://$LWS_LEADER_ADDRESS:8000/metrics" 40
                  - |
                    import re, ssl, sys, time, urllib.request
                    url, deadline = sys.argv[1], time.monotonic() + int(sys.argv[2])
                    tls = urllib.request.HTTPSHandler(context=ssl._create_unverified_context())
                    client = urllib.request.build_opener(urllib.request.ProxyHandler({}), tls)
                    while time.monotonic() < deadline:
                        try:
                            metrics = client.open(url, timeout=10).read().decode()
                        except TimeoutError:
                            continue
                        except OSError:
                            break
                        if not any(map(float, re.findall(r"(?m)^vllm:num_requests_(?:running|waiting)\{.*\} (\S+)", metrics))):
                            break
                        time.sleep(1)
            name: main
            ports:
            - containerPort: 8000
              protocol: TCP
            resources:
              limits:
                cpu: '96'
                memory: 1Ti
                nvidia.com/gpu: '8'
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                add:
                - IPC_LOCK
                - SYS_RAWIO
                - NET_RAW
                drop:
                - ALL
              readOnlyRootFilesystem: false
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePolicy: FallbackToLogsOnError
            volumeMounts:
            - mountPath: /home
              name: home
            - mountPath: /tmp
              name: tmp-dir
            - mountPath: /dev/shm
              name: dshm
            - mountPath: /models
              name: model-cache
            - mountPath: /mnt/models
              name: kserve-provision-location
              readOnly: true
          enableServiceLinks: false
          initContainers:
          - args:
            - hf://deepseek-ai/DeepSeek-R1-0528
            - /mnt/models
            env:
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_SIZE
              value: 64mb
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_PERFILE_SIZE
              value: 16mb
            - name: HF_XET_RECONSTRUCTION_DOWNLOAD_BUFFER_LIMIT
              value: 264mb
            image: docker.io/kserve/storage-initializer:v0.20.0
            name: storage-initializer
            resources:
              limits:
                cpu: '1'
                memory: 1Gi
              requests:
                cpu: 100m
                memory: 100Mi
            terminationMessagePolicy: FallbackToLogsOnError
            volumeMounts:
            - mountPath: /mnt/models
              name: kserve-provision-location
          serviceAccountName: deepseek-kserve-mn-prefill
          terminationGracePeriodSeconds: 60
          volumes:
          - emptyDir: {}
            name: home
          - emptyDir: {}
            name: tmp-dir
          - emptyDir:
              medium: Memory
              sizeLimit: 8Gi
            name: dshm
          - emptyDir: {}
            name: model-cache
          - emptyDir: {}
            name: kserve-provision-location
    replicas: 1
    rolloutStrategy:
      type: RollingUpdate
    startupPolicy: LeaderCreated
replaceOnChanges:
- spec.leaderWorkerTemplate.subGroupPolicy
timeouts:
  create: 5060s
  delete: 660s
  update: 5060s
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:leaderworkerset.x-k8s.io/v1:LeaderWorkerSet::inference-staging/deepseek-kserve-mn-prefill
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: monitoring.coreos.com/v1
  kind: PodMonitor
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-kserve-monitor
    namespace: inference-staging
  spec:
    podMetricsEndpoints:
    - interval: 15s
      path: /metrics
      portNumber: 8000
    podTargetLabels:
    - pulumi-inference/service
    - pulumi-inference/side
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: chat
        pulumi-inference/side: main
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:monitoring.coreos.com/v1:PodMonitor::inference-staging/chat-kserve-monitor
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: monitoring.coreos.com/v1
  kind: PodMonitor
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-monitor
    namespace: inference-staging
  spec:
    podMetricsEndpoints:
    - interval: 15s
      path: /metrics
      portNumber: 8001
    podTargetLabels:
    - pulumi-inference/service
    - pulumi-inference/side
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: deepseek
        pulumi-inference/side: main
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:monitoring.coreos.com/v1:PodMonitor::inference-staging/deepseek-kserve-monitor
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: monitoring.coreos.com/v1
  kind: PodMonitor
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-prefill-monitor
    namespace: inference-staging
  spec:
    podMetricsEndpoints:
    - interval: 15s
      path: /metrics
      portNumber: 8000
    podTargetLabels:
    - pulumi-inference/service
    - pulumi-inference/side
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: deepseek
        pulumi-inference/side: prefill
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:monitoring.coreos.com/v1:PodMonitor::inference-staging/deepseek-kserve-prefill-monitor
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    labels:
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-kserve-pdb
    namespace: inference-staging
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        pulumi-inference/service: chat
        pulumi-inference/side: main
    unhealthyPodEvictionPolicy: AlwaysAllow
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:policy/v1:PodDisruptionBudget::inference-staging/chat-kserve-pdb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    labels:
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-pdb
    namespace: inference-staging
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        pulumi-inference/service: deepseek
        pulumi-inference/side: main
    unhealthyPodEvictionPolicy: AlwaysAllow
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:policy/v1:PodDisruptionBudget::inference-staging/deepseek-kserve-pdb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-mn-role
    namespace: inference-staging
  rules:
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - inference.networking.x-k8s.io
    - inference.networking.k8s.io
    resources:
    - inferencepools
    verbs:
    - get
    - list
    - watch
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:Role::inference-staging/deepseek-kserve-mn-role
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:staging::inference::kubernetes:core/v1:NamespacePatch::inference-staging
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-mn-rb
    namespace: inference-staging
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: deepseek-kserve-mn-role
  subjects:
  - kind: ServiceAccount
    name: deepseek-kserve-mn
    namespace: inference-staging
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference-staging/deepseek-kserve-mn-rb
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload::inference-staging/chat-main
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload::inference-staging/deepseek-main
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload::inference-staging/deepseek-prefill
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService::inference-staging/chat
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:staging::inference::pulumi-inference:index:LLMInferenceService::inference-staging/deepseek
