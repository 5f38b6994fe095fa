---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
    name: smol-kserve-workload-svc
    namespace: inference
  spec:
    ports:
    - appProtocol: http
      name: http
      port: 8000
      protocol: TCP
      targetPort: 8000
    selector:
      pulumi-inference/pod: server
      pulumi-inference/service: smol
      pulumi-inference/side: main
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$kubernetes:core/v1:Service::inference/smol-kserve-workload-svc
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-kserve-workload-svc
    namespace: inference
  spec:
    ports:
    - appProtocol: http
      name: http
      port: 8000
      protocol: TCP
      targetPort: 8000
    selector:
      pulumi-inference/pod: server
      pulumi-inference/service: split
      pulumi-inference/side: main
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$kubernetes:core/v1:Service::inference/split-kserve-workload-svc
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference/smol-epp-sa
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference/smol-epp-auth-rb
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/smol-epp-role
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/smol-epp-rb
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
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
      pulumi-inference/pod: server
      pulumi-inference/service: smol
      pulumi-inference/side: picker
    name: smol-kserve-router-scheduler
    namespace: inference
  spec:
    replicas: 1
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: smol
        pulumi-inference/side: picker
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          app.kubernetes.io/version: '0.7.1'
        labels:
          app.kubernetes.io/component: llminferenceservice-router-scheduler
          app.kubernetes.io/name: smol
          app.kubernetes.io/part-of: llminferenceservice
          pulumi-inference/pod: server
          pulumi-inference/service: smol
          pulumi-inference/side: picker
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    pulumi-inference/pod: server
                    pulumi-inference/service: smol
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
          - --pool-name=smol-inference-pool
          - --pool-namespace=inference
          - --pool-group=inference.networking.k8s.io
          - --zap-encoder=json
          - --grpc-port=9002
          - --grpc-health-port=9003
          env:
          - name: SSL_CERT_DIR
            value: /var/run/kserve/tls:/var/run/secrets/kubernetes.io/serviceaccount:/etc/pki/tls/certs
          image: ghcr.io/llm-d/llm-d-inference-scheduler:v0.7.1
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              sleep:
                seconds: 30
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
        serviceAccountName: smol-epp-sa
        terminationGracePeriodSeconds: 60
        topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              pulumi-inference/pod: server
              pulumi-inference/service: smol
              pulumi-inference/side: picker
          matchLabelKeys:
          - pod-template-hash
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:apps/v1:Deployment::inference/smol-kserve-router-scheduler
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference/split-epp-sa
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference/split-epp-auth-rb
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/split-epp-role
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/split-epp-rb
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
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
      pulumi-inference/pod: server
      pulumi-inference/service: split
      pulumi-inference/side: picker
    name: split-kserve-router-scheduler
    namespace: inference
  spec:
    replicas: 1
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: split
        pulumi-inference/side: picker
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          app.kubernetes.io/version: '0.7.1'
        labels:
          app.kubernetes.io/component: llminferenceservice-router-scheduler
          app.kubernetes.io/name: split
          app.kubernetes.io/part-of: llminferenceservice
          pulumi-inference/pod: server
          pulumi-inference/service: split
          pulumi-inference/side: picker
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    pulumi-inference/pod: server
                    pulumi-inference/service: split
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
            - type: disagg-headers-handler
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
          - --pool-name=split-inference-pool
          - --pool-namespace=inference
          - --pool-group=inference.networking.k8s.io
          - --zap-encoder=json
          - --grpc-port=9002
          - --grpc-health-port=9003
          env:
          - name: SSL_CERT_DIR
            value: /var/run/kserve/tls:/var/run/secrets/kubernetes.io/serviceaccount:/etc/pki/tls/certs
          image: ghcr.io/llm-d/llm-d-inference-scheduler:v0.7.1
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              sleep:
                seconds: 30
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
        serviceAccountName: split-epp-sa
        terminationGracePeriodSeconds: 60
        topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              pulumi-inference/pod: server
              pulumi-inference/service: split
              pulumi-inference/side: picker
          matchLabelKeys:
          - pod-template-hash
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:apps/v1:Deployment::inference/split-kserve-router-scheduler
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
    name: smol-epp-service
    namespace: inference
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
      pulumi-inference/service: smol
      pulumi-inference/side: picker
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:Service::inference/smol-epp-service
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-epp-service
    namespace: inference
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
      pulumi-inference/service: split
      pulumi-inference/side: picker
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:Service::inference/split-epp-service
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
    name: smol-epp-sa
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference/smol-epp-sa
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-epp-sa
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference/split-epp-sa
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
    name: smol-kserve-route
    namespace: inference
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
        name: smol-inference-pool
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
          value: /inference/smol/v1/completions
      - path:
          type: Exact
          value: /inference/smol/v1/completions/
      name: v1-completions-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: smol-inference-pool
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
          value: /inference/smol/v1/chat/completions
      - path:
          type: Exact
          value: /inference/smol/v1/chat/completions/
      name: v1-chat-completions-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: smol-inference-pool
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
          value: /inference/smol/v1/responses
      - path:
          type: Exact
          value: /inference/smol/v1/responses/
      name: v1-responses-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: smol-inference-pool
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
          value: /inference/smol/v1/messages
      - path:
          type: Exact
          value: /inference/smol/v1/messages/
      name: v1-messages-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: smol-inference-pool
        port: 8000
        weight: 1
      matches:
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/smol
        path:
          type: Exact
          value: /v1/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/smol
        path:
          type: Exact
          value: /v1/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/smol
        path:
          type: Exact
          value: /v1/chat/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/smol
        path:
          type: Exact
          value: /v1/chat/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/smol
        path:
          type: Exact
          value: /v1/responses
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/smol
        path:
          type: Exact
          value: /v1/responses/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/smol
        path:
          type: Exact
          value: /v1/messages
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/smol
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
        name: smol-inference-pool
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
          value: /publishers/inference/models/smol/v1/completions
      - path:
          type: Exact
          value: /publishers/inference/models/smol/v1/completions/
      name: v1-completions-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: smol-inference-pool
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
          value: /publishers/inference/models/smol/v1/chat/completions
      - path:
          type: Exact
          value: /publishers/inference/models/smol/v1/chat/completions/
      name: v1-chat-completions-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: smol-inference-pool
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
          value: /publishers/inference/models/smol/v1/responses
      - path:
          type: Exact
          value: /publishers/inference/models/smol/v1/responses/
      name: v1-responses-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: smol-inference-pool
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
          value: /publishers/inference/models/smol/v1/messages
      - path:
          type: Exact
          value: /publishers/inference/models/smol/v1/messages/
      name: v1-messages-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: smol-kserve-workload-svc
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
          value: /publishers/inference/models/smol
      name: v1-publisher-path-catch-all
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: smol-kserve-workload-svc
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
          value: /inference/smol
      name: v1-catch-all-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: smol-kserve-workload-svc
        port: 8000
        weight: 1
      matches:
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/smol
        path:
          type: PathPrefix
          value: /
      name: v1-catch-all-model-routing
      timeouts:
        backendRequest: 0s
        request: 0s
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:gateway.networking.k8s.io/v1:HTTPRoute::inference/smol-kserve-route
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-kserve-route
    namespace: inference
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
        name: split-inference-pool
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
          value: /inference/split/v1/completions
      - path:
          type: Exact
          value: /inference/split/v1/completions/
      name: v1-completions-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: split-inference-pool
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
          value: /inference/split/v1/chat/completions
      - path:
          type: Exact
          value: /inference/split/v1/chat/completions/
      name: v1-chat-completions-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: split-inference-pool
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
          value: /inference/split/v1/responses
      - path:
          type: Exact
          value: /inference/split/v1/responses/
      name: v1-responses-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: split-inference-pool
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
          value: /inference/split/v1/messages
      - path:
          type: Exact
          value: /inference/split/v1/messages/
      name: v1-messages-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: split-inference-pool
        port: 8000
        weight: 1
      matches:
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/split
        path:
          type: Exact
          value: /v1/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/split
        path:
          type: Exact
          value: /v1/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/split
        path:
          type: Exact
          value: /v1/chat/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/split
        path:
          type: Exact
          value: /v1/chat/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/split
        path:
          type: Exact
          value: /v1/responses
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/split
        path:
          type: Exact
          value: /v1/responses/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/split
        path:
          type: Exact
          value: /v1/messages
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/split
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
        name: split-inference-pool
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
          value: /publishers/inference/models/split/v1/completions
      - path:
          type: Exact
          value: /publishers/inference/models/split/v1/completions/
      name: v1-completions-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: split-inference-pool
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
          value: /publishers/inference/models/split/v1/chat/completions
      - path:
          type: Exact
          value: /publishers/inference/models/split/v1/chat/completions/
      name: v1-chat-completions-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: split-inference-pool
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
          value: /publishers/inference/models/split/v1/responses
      - path:
          type: Exact
          value: /publishers/inference/models/split/v1/responses/
      name: v1-responses-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: inference.networking.k8s.io
        kind: InferencePool
        name: split-inference-pool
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
          value: /publishers/inference/models/split/v1/messages
      - path:
          type: Exact
          value: /publishers/inference/models/split/v1/messages/
      name: v1-messages-publisher-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: split-kserve-workload-svc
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
          value: /publishers/inference/models/split
      name: v1-publisher-path-catch-all
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: split-kserve-workload-svc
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
          value: /inference/split
      name: v1-catch-all-path
      timeouts:
        backendRequest: 0s
        request: 0s
    - backendRefs:
      - group: ''
        kind: Service
        name: split-kserve-workload-svc
        port: 8000
        weight: 1
      matches:
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/split
        path:
          type: PathPrefix
          value: /
      name: v1-catch-all-model-routing
      timeouts:
        backendRequest: 0s
        request: 0s
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:gateway.networking.k8s.io/v1:HTTPRoute::inference/split-kserve-route
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: inference.networking.k8s.io/v1
  kind: InferencePool
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
    name: smol-inference-pool
    namespace: inference
  spec:
    endpointPickerRef:
      failureMode: FailOpen
      kind: Service
      name: smol-epp-service
      port:
        number: 9002
    selector:
      matchLabels:
        app.kubernetes.io/name: smol
        app.kubernetes.io/part-of: llminferenceservice
        kserve.io/component: workload
    targetPorts:
    - number: 8000
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:inference.networking.k8s.io/v1:InferencePool::inference/smol-inference-pool
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: inference.networking.k8s.io/v1
  kind: InferencePool
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-inference-pool
    namespace: inference
  spec:
    endpointPickerRef:
      failureMode: FailClose
      kind: Service
      name: split-epp-service
      port:
        number: 9002
    selector:
      matchLabels:
        app.kubernetes.io/name: split
        app.kubernetes.io/part-of: llminferenceservice
        kserve.io/component: workload
    targetPorts:
    - number: 8000
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:inference.networking.k8s.io/v1:InferencePool::inference/split-inference-pool
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
    name: inference.smol-epp-auth-rb
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: system:auth-delegator
  subjects:
  - kind: ServiceAccount
    name: smol-epp-sa
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference/smol-epp-auth-rb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: inference.split-epp-auth-rb
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: system:auth-delegator
  subjects:
  - kind: ServiceAccount
    name: split-epp-sa
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference/split-epp-auth-rb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
    name: smol-epp-role
    namespace: inference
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
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/smol-epp-role
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-epp-role
    namespace: inference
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
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/split-epp-role
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
    name: smol-epp-rb
    namespace: inference
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: smol-epp-role
  subjects:
  - kind: ServiceAccount
    name: smol-epp-sa
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/smol-epp-rb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-epp-rb
    namespace: inference
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: split-epp-role
  subjects:
  - kind: ServiceAccount
    name: split-epp-sa
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/split-epp-rb
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router::inference/smol-router
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router::inference/split-router
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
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
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
      kserve.io/component: workload
      llm-d.ai/role: both
      pulumi-inference/service: smol
      pulumi-inference/side: main
    name: smol-kserve
    namespace: inference
  spec:
    progressDeadlineSeconds: 1800
    replicas: 1
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: smol
        pulumi-inference/side: main
    template:
      metadata:
        labels:
          app.kubernetes.io/component: llminferenceservice-workload
          app.kubernetes.io/name: smol
          app.kubernetes.io/part-of: llminferenceservice
          kserve.io/component: workload
          llm-d.ai/role: both
          pulumi-inference/pod: server
          pulumi-inference/service: smol
          pulumi-inference/side: main
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    pulumi-inference/pod: server
                    pulumi-inference/service: smol
                    pulumi-inference/side: main
                topologyKey: topology.kubernetes.io/zone
              weight: 50
        containers:
        - args:
          - --dtype=float32
          - --enforce-eager
          - --max-model-len=1024
          - --max-num-batched-tokens=256
          - --max-num-seqs=4
          - --kv-cache-memory-bytes=200M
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
          - smol
          - publishers/inference/models/smol
          - --port=8000
          - --disable-access-log-for-endpoints=/health,/metrics,/ping
          - --shutdown-timeout=40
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
          - hf://HuggingFaceTB/SmolLM2-135M-Instruct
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
              pulumi-inference/service: smol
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
            sizeLimit: 1Gi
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
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:apps/v1:Deployment::inference/smol-kserve
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:core/v1:ServiceAccount::inference/split-kserve
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/split-kserve-role
- urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/split-kserve-rb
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
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
      kserve.io/component: workload
      llm-d.ai/role: decode
      pulumi-inference/service: split
      pulumi-inference/side: main
    name: split-kserve
    namespace: inference
  spec:
    progressDeadlineSeconds: 1800
    replicas: 1
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: split
        pulumi-inference/side: main
    template:
      metadata:
        labels:
          app.kubernetes.io/component: llminferenceservice-workload
          app.kubernetes.io/name: split
          app.kubernetes.io/part-of: llminferenceservice
          kserve.io/component: workload
          llm-d.ai/role: decode
          pulumi-inference/pod: server
          pulumi-inference/service: split
          pulumi-inference/side: main
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    pulumi-inference/pod: server
                    pulumi-inference/service: split
                    pulumi-inference/side: main
                topologyKey: topology.kubernetes.io/zone
              weight: 50
        containers:
        - command:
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
          - split
          - publishers/inference/models/split
          - --port=8001
          - --disable-access-log-for-endpoints=/health,/metrics,/ping
          - --shutdown-timeout=40
          - --kv-transfer-config={"kv_connector":"NixlConnector","kv_role":"kv_consumer"}
          - --
          env:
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
            value: '600'
          - name: USER
            value: vllm
          image: sandbox.invalid/vllm-stand-in:v0.23.0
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
          - --vllm-port=8001
          - --kv-connector=nixlv2
          - --enable-ssrf-protection=false
          - --pool-group=inference.networking.k8s.io
          - --inference-pool=inference/split-inference-pool
          - --secure-proxy=false
          env:
          - name: INFERENCE_POOL_NAMESPACE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
          - name: SSL_CERT_DIR
            value: /var/run/kserve/tls:/var/run/secrets/kubernetes.io/serviceaccount:/etc/pki/tls/certs
          - name: INFERENCE_POOL_NAME
            value: split-inference-pool
          image: ghcr.io/llm-d/llm-d-routing-sidecar:v0.7.1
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
          - hf://sandbox/split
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
        serviceAccountName: split-kserve
        terminationGracePeriodSeconds: 60
        topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              pulumi-inference/pod: server
              pulumi-inference/service: split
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
            sizeLimit: 1Gi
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
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:apps/v1:Deployment::inference/split-kserve
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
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
      app.kubernetes.io/component: llminferenceservice-workload-prefill
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
      kserve.io/component: workload
      llm-d.ai/role: prefill
      pulumi-inference/service: split
      pulumi-inference/side: prefill
    name: split-kserve-prefill
    namespace: inference
  spec:
    progressDeadlineSeconds: 1800
    replicas: 1
    selector:
      matchLabels:
        pulumi-inference/pod: server
        pulumi-inference/service: split
        pulumi-inference/side: prefill
    template:
      metadata:
        labels:
          app.kubernetes.io/component: llminferenceservice-workload-prefill
          app.kubernetes.io/name: split
          app.kubernetes.io/part-of: llminferenceservice
          kserve.io/component: workload
          llm-d.ai/role: prefill
          pulumi-inference/pod: server
          pulumi-inference/service: split
          pulumi-inference/side: prefill
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    pulumi-inference/pod: server
                    pulumi-inference/service: split
                    pulumi-inference/side: prefill
                topologyKey: topology.kubernetes.io/zone
              weight: 50
        containers:
        - command:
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
          - split
          - publishers/inference/models/split
          - --port=8000
          - --disable-access-log-for-endpoints=/health,/metrics,/ping
          - --shutdown-timeout=40
          - --kv-transfer-config={"kv_connector":"NixlConnector","kv_role":"kv_producer"}
          - --
          env:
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
            value: '600'
          - name: USER
            value: vllm
          image: sandbox.invalid/vllm-stand-in:v0.23.0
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
          - hf://sandbox/split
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
              pulumi-inference/service: split
              pulumi-inference/side: prefill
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
            sizeLimit: 1Gi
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
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:apps/v1:Deployment::inference/split-kserve-prefill
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-kserve
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:core/v1:ServiceAccount::inference/split-kserve
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    labels:
      app.kubernetes.io/name: smol
      app.kubernetes.io/part-of: llminferenceservice
    name: smol-kserve-pdb
    namespace: inference
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        pulumi-inference/service: smol
        pulumi-inference/side: main
    unhealthyPodEvictionPolicy: AlwaysAllow
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:policy/v1:PodDisruptionBudget::inference/smol-kserve-pdb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    labels:
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-kserve-pdb
    namespace: inference
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        pulumi-inference/service: split
        pulumi-inference/side: main
    unhealthyPodEvictionPolicy: AlwaysAllow
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:policy/v1:PodDisruptionBudget::inference/split-kserve-pdb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    labels:
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-kserve-prefill-pdb
    namespace: inference
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        pulumi-inference/service: split
        pulumi-inference/side: prefill
    unhealthyPodEvictionPolicy: AlwaysAllow
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:policy/v1:PodDisruptionBudget::inference/split-kserve-prefill-pdb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-kserve-role
    namespace: inference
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
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/split-kserve-role
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:demo::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-workload
      app.kubernetes.io/name: split
      app.kubernetes.io/part-of: llminferenceservice
    name: split-kserve-rb
    namespace: inference
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: split-kserve-role
  subjects:
  - kind: ServiceAccount
    name: split-kserve
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/split-kserve-rb
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload::inference/smol-main
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload::inference/split-main
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload::inference/split-prefill
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService::inference/smol
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:demo::inference::pulumi-inference:index:LLMInferenceService::inference/split
