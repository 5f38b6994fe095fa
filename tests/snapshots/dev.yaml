---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: inference-dev
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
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
    namespace: inference-dev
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
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$kubernetes:core/v1:Service::inference-dev/chat-kserve-workload-svc
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
- urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference-dev/chat-epp-sa
- urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference-dev/chat-epp-auth-rb
- urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference-dev/chat-epp-role
- urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference-dev/chat-epp-rb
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
    namespace: inference-dev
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
          - --config-text
          - |
            apiVersion: inference.networking.x-k8s.io/v1alpha1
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
          - --pool-namespace=inference-dev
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
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:apps/v1:Deployment::inference-dev/chat-kserve-router-scheduler
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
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
    namespace: inference-dev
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
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:Service::inference-dev/chat-epp-service
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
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
    namespace: inference-dev
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference-dev/chat-epp-sa
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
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
    namespace: inference-dev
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
          value: /inference-dev/chat/v1/completions
      - path:
          type: Exact
          value: /inference-dev/chat/v1/completions/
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
          value: /inference-dev/chat/v1/chat/completions
      - path:
          type: Exact
          value: /inference-dev/chat/v1/chat/completions/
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
          value: /inference-dev/chat/v1/responses
      - path:
          type: Exact
          value: /inference-dev/chat/v1/responses/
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
          value: /inference-dev/chat/v1/messages
      - path:
          type: Exact
          value: /inference-dev/chat/v1/messages/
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
          value: publishers/inference-dev/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-dev/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-dev/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/chat/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-dev/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/chat/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-dev/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/responses
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-dev/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/responses/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-dev/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/messages
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference-dev/models/Qwen/Qwen3-32B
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
          value: /publishers/inference-dev/models/Qwen/Qwen3-32B/v1/completions
      - path:
          type: Exact
          value: /publishers/inference-dev/models/Qwen/Qwen3-32B/v1/completions/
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
          value: /publishers/inference-dev/models/Qwen/Qwen3-32B/v1/chat/completions
      - path:
          type: Exact
          value: /publishers/inference-dev/models/Qwen/Qwen3-32B/v1/chat/completions/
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
          value: /publishers/inference-dev/models/Qwen/Qwen3-32B/v1/responses
      - path:
          type: Exact
          value: /publishers/inference-dev/models/Qwen/Qwen3-32B/v1/responses/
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
          value: /publishers/inference-dev/models/Qwen/Qwen3-32B/v1/messages
      - path:
          type: Exact
          value: /publishers/inference-dev/models/Qwen/Qwen3-32B/v1/messages/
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
          value: /publishers/inference-dev/models/Qwen/Qwen3-32B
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
          value: /inference-dev/chat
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
          value: publishers/inference-dev/models/Qwen/Qwen3-32B
        path:
          type: PathPrefix
          value: /
      name: v1-catch-all-model-routing
      timeouts:
        backendRequest: 0s
        request: 0s
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:gateway.networking.k8s.io/v1:HTTPRoute::inference-dev/chat-kserve-route
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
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
    namespace: inference-dev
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
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:inference.networking.k8s.io/v1:InferencePool::inference-dev/chat-inference-pool
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: inference-dev.chat-epp-auth-rb
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: system:auth-delegator
  subjects:
  - kind: ServiceAccount
    name: chat-epp-sa
    namespace: inference-dev
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference-dev/chat-epp-auth-rb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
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
    namespace: inference-dev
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
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference-dev/chat-epp-role
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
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
    namespace: inference-dev
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: chat-epp-role
  subjects:
  - kind: ServiceAccount
    name: chat-epp-sa
    namespace: inference-dev
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference-dev/chat-epp-rb
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router::inference-dev/chat-router
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:dev::inference::kubernetes:core/v1:NamespacePatch::inference-dev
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
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
      kserve.io/component: workload
      llm-d.ai/role: both
      pulumi-inference/service: chat
      pulumi-inference/side: main
    name: chat-kserve
    namespace: inference-dev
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
          - publishers/inference-dev/models/Qwen/Qwen3-32B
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
  update: 1800s
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:apps/v1:Deployment::inference-dev/chat-kserve
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload::inference-dev/chat-main
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:dev::inference::pulumi-inference:index:LLMInferenceService::inference-dev/chat
