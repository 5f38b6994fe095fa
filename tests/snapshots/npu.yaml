---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: inference-npu
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    labels:
      pulumi-inference/service: chat
    name: motor-config-chat-19718f
    namespace: inference-npu
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ConfigMap::inference-npu/chat-config-chat-19718f
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ConfigMap::inference-npu/chat-config-chat-19718f
ignoreChanges: []
inputs:
  apiVersion: v1
  data:
    boot.sh: |
      #!/bin/bash
      # Motor's scripts expect one flat folder and the functions of hooks.sh. Links keep the config live.
      mounted=$(dirname "${BASH_SOURCE[0]}")
      source "$mounted/hooks.sh"
      if [[ ! -f $MOTOR_STARTUP/boot.sh && ! -f $mounted/motor.boot.sh ]]; then
        echo "Motor's scripts are not in $MOTOR_STARTUP. Set scriptsInImage or scriptsFolder." >&2
        exit 1
      fi
      flat=$(mktemp -d) || exit
      if [[ -f $mounted/motor.boot.sh ]]; then
        for file in "$mounted"/motor.*; do ln -s "$file" "$flat/${file##*/motor.}"; done
      else
        while IFS= read -r file; do
          ln -sf "$file" "$flat/"
          # Later releases find the scripts of a subfolder under a dotted name.
          nested=${file#"$MOTOR_STARTUP"/roles/}
          [[ $nested == "$file" ]] || ln -sf "$file" "$flat/${nested//\//.}"
        done < <(find "$MOTOR_STARTUP/" -type f | sed 's,//*,/,g')
      fi
      ln -sf "$mounted/user_config.json" "$flat/"
      export CONFIGMAP_PATH=$flat
      source "$flat/boot.sh"
    drain.sh: |
      #!/bin/bash
      # Runs before a pod stops: drain.sh SECONDS for an engine, and drain.sh SECONDS PORT for the coordinator.
      # First the Services drop the pod.
      sleep $(($1 < 5 ? $1 : 5))
      [[ $2 ]] || exec bash "$(dirname "${BASH_SOURCE[0]}")/prestop.sh" --max-wait "$1"
      # After SIGTERM the coordinator gives its streams only 30 seconds. 01 is the state of an open connection.
      open=$(printf '^ *[0-9]+: [0-9A-F]+:%04X [0-9A-F:]+ 01 ' "$2")
      while ((SECONDS < $1)) && grep -qsE "$open" /proc/net/tcp /proc/net/tcp6; do sleep 1; done
    hooks.sh: |
      MOTOR_STARTUP=/tmp/motor/examples/deployer/startup
      set_common_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="inference-npu_20000101000000"
      }
      set_controller_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="inference-npu_20000101000000"
      }
      set_coordinator_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="inference-npu_20000101000000"
      }
      set_encode_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="inference-npu_20000101000000"
      }
      set_prefill_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="inference-npu_20000101000000"
      }
      set_decode_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="inference-npu_20000101000000"
      }
      set_union_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="inference-npu_20000101000000"
      }
      set_kv_pool_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="inference-npu_20000101000000"
      }
      set_kv_conductor_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="inference-npu_20000101000000"
      }
      set_kv_store_env() { set_kv_pool_env; }
    prestop.sh: |
      #!/bin/bash
      # Mounted as probe.sh and as prestop.sh: runs Motor's script of the same name.
      mounted=$(dirname "${BASH_SOURCE[0]}")
      name=$(basename "${BASH_SOURCE[0]}" .sh)
      source "$mounted/hooks.sh"
      folder=${MOTOR_STARTUP%/*}/$name
      if [[ -f $mounted/motor.boot.sh ]]; then
        folder=${TMPDIR:-/tmp}/motor-$name
        mkdir -p "$folder"
        for file in "$mounted"/motor."$name".*; do ln -sf "$file" "$folder/${file##*/motor.}"; done
      fi
      # Older images have no prestop script.
      [[ $name == prestop && ! -f $folder/prestop.sh ]] && exit 0
      CONFIGMAP_PATH=$folder exec bash "$folder/$name.sh" "$@"
    probe.sh: |
      #!/bin/bash
      # Mounted as probe.sh and as prestop.sh: runs Motor's script of the same name.
      mounted=$(dirname "${BASH_SOURCE[0]}")
      name=$(basename "${BASH_SOURCE[0]}" .sh)
      source "$mounted/hooks.sh"
      folder=${MOTOR_STARTUP%/*}/$name
      if [[ -f $mounted/motor.boot.sh ]]; then
        folder=${TMPDIR:-/tmp}/motor-$name
        mkdir -p "$folder"
        for file in "$mounted"/motor."$name".*; do ln -sf "$file" "$folder/${file##*/motor.}"; done
      fi
      # Older images have no prestop script.
      [[ $name == prestop && ! -f $folder/prestop.sh ]] && exit 0
      CONFIGMAP_PATH=$folder exec bash "$folder/$name.sh" "$@"
    ready.sh: |
      #!/bin/bash
      # An engine's readiness probe. Where Motor's script cannot ask the node manager, a pod that runs is ready.
      mounted=$(dirname "${BASH_SOURCE[0]}")
      source "$mounted/hooks.sh"
      script=${MOTOR_STARTUP%/*}/probe/probe.py
      [[ -f $mounted/motor.boot.sh ]] && script=$mounted/motor.probe.py
      [[ -f $script ]] || exit 1
      grep -q node_manager "$script" || exit 0
      # Motor's script knows no encode role, whose node manager is like the others.
      exec bash "$mounted/probe.sh" readiness "${ROLE/encode/prefill}"
    user_config.json: |
      {
        "motor_controller_config": {},
        "motor_coordinator_config": {},
        "motor_deploy_config": {
          "deploy_mode": "infer_service_set",
          "hardware_type": "800I_A3",
          "hybrid_instances_num": 2,
          "hybrid_pod_npu_num": 2,
          "image_name": "registry.example.com/mindie-motor:3.1.0-a3",
          "job_id": "inference-npu",
          "single_hybrid_instance_pod_num": 1
        },
        "motor_engine_union_config": {
          "engine_config": {
            "data_parallel_rpc_port": 5555,
            "data_parallel_size": 1,
            "enable_expert_parallel": false,
            "max_model_len": 32768,
            "model": "/mnt/models",
            "pipeline_parallel_size": 1,
            "served_model_name": "Qwen/Qwen3-32B",
            "tensor_parallel_size": 2
          },
          "engine_type": "vllm"
        },
        "version": "v2.0"
      }
  kind: ConfigMap
  metadata:
    labels:
      pulumi-inference/service: chat
    name: motor-config-chat-19718f
    namespace: inference-npu
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ConfigMapPatch::inference-npu/chat-config-chat-19718f
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::inference-npu/chat-mindie-motor-service-chat-0-controller
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::inference-npu/chat-chat-19718f
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: chat
    name: mindie-motor-coordinator-infer-chat-0-coordinator
    namespace: inference-npu
  spec:
    ports:
    - port: 1025
      protocol: TCP
      targetPort: 1025
    selector:
      app: mindie-motor-coordinator-chat-19718f
    sessionAffinity: None
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::inference-npu/chat-mindie-motor-coordinator-infer-chat-0-coordinator
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::inference-npu/chat-mindie-motor-service-chat-0-controller
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::inference-npu/chat-chat-19718f
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: chat
    name: mindie-motor-coordinator-obs-chat-0-coordinator
    namespace: inference-npu
  spec:
    ports:
    - port: 1027
      protocol: TCP
      targetPort: 1027
    selector:
      app: mindie-motor-coordinator-chat-19718f
    sessionAffinity: None
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::inference-npu/chat-mindie-motor-coordinator-obs-chat-0-coordinator
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::inference-npu/chat-mindie-motor-service-chat-0-controller
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::inference-npu/chat-chat-19718f
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: chat
    name: mindie-motor-observability-chat-0-controller
    namespace: inference-npu
  spec:
    ports:
    - port: 1027
      protocol: TCP
      targetPort: 1027
    selector:
      app: mindie-motor-controller-chat-19718f
    sessionAffinity: None
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::inference-npu/chat-mindie-motor-observability-chat-0-controller
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::inference-npu/chat-chat-19718f
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: chat
    name: mindie-motor-service-chat-0-controller
    namespace: inference-npu
  spec:
    ports:
    - port: 1026
      protocol: TCP
      targetPort: 1026
    selector:
      app: mindie-motor-controller-chat-19718f
    sessionAffinity: None
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::inference-npu/chat-mindie-motor-service-chat-0-controller
---
deleteBeforeReplace: true
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::inference-npu/chat-mindie-motor-coordinator-infer-chat-0-coordinator
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::inference-npu/chat-chat-19718f
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi-inference/node-port-of: mindie-motor-coordinator-infer-chat-0-coordinator
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: chat
    name: mindie-motor-node-port-31015
    namespace: inference-npu
  spec:
    ports:
    - nodePort: 31015
      port: 1025
      protocol: TCP
      targetPort: 1025
    selector:
      app: mindie-motor-coordinator-chat-19718f
    sessionAffinity: None
    type: NodePort
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::node-port-31015
---
deleteBeforeReplace: true
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::inference-npu/chat-mindie-motor-coordinator-obs-chat-0-coordinator
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::inference-npu/chat-chat-19718f
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi-inference/node-port-of: mindie-motor-coordinator-obs-chat-0-coordinator
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: chat
    name: mindie-motor-node-port-31017
    namespace: inference-npu
  spec:
    ports:
    - nodePort: 31017
      port: 1027
      protocol: TCP
      targetPort: 1027
    selector:
      app: mindie-motor-coordinator-chat-19718f
    sessionAffinity: None
    type: NodePort
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::node-port-31017
---
deleteBeforeReplace: true
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::inference-npu/chat-mindie-motor-observability-chat-0-controller
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::inference-npu/chat-chat-19718f
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi-inference/node-port-of: mindie-motor-observability-chat-0-controller
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: chat
    name: mindie-motor-node-port-31027
    namespace: inference-npu
  spec:
    ports:
    - nodePort: 31027
      port: 1027
      protocol: TCP
      targetPort: 1027
    selector:
      app: mindie-motor-controller-chat-19718f
    sessionAffinity: None
    type: NodePort
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::node-port-31027
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: mindie-motor-controller-chat
    namespace: inference-npu
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ServiceAccount::inference-npu/chat-controller-chat
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ConfigMapPatch::inference-npu/chat-config-chat-19718f
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ServiceAccount::inference-npu/chat-controller-chat
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:rbac.authorization.k8s.io/v1:ClusterRole::inference-npu/chat-controller-chat
- urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference-npu/chat-controller-chat
ignoreChanges: []
inputs:
  apiVersion: mindcluster.huawei.com/v1
  kind: InferServiceSet
  metadata:
    annotations:
      pulumi-inference/boot-digest: '19718f32a1dce127'
      pulumi-inference/rollout-strategy: BlueGreen
      pulumi.com/patchForce: 'true'
      pulumi.com/waitFor: jsonpath={.status.observedGeneration}
    labels:
      pulumi-inference/service: chat
    name: chat-19718f
    namespace: inference-npu
  spec:
    replicas: 1
    template:
      roles:
      - metadata:
          labels:
            app: mindie-motor-controller-chat-19718f
        name: controller
        replicas: 1
        services:
        - name: mindie-motor-service
          spec:
            ports:
            - port: 1026
              protocol: TCP
              targetPort: 1026
            selector:
              app: mindie-motor-controller-chat-19718f
            sessionAffinity: None
            type: ClusterIP
        - name: mindie-motor-observability
          spec:
            ports:
            - port: 1027
              protocol: TCP
              targetPort: 1027
            selector:
              app: mindie-motor-controller-chat-19718f
            sessionAffinity: None
            type: ClusterIP
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: mindie-motor-controller-chat-19718f
          template:
            metadata:
              labels:
                app: mindie-motor-controller-chat-19718f
                deploy-name: mindie-motor-controller-chat-19718f
                pulumi-inference/service: chat
            spec:
              containers:
              - command:
                - /bin/bash
                - -c
                - source /mnt/configmap/boot.sh;
                env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
                - name: HOST_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: CONFIGMAP_PATH
                  value: /mnt/configmap
                - name: CONFIG_PATH
                  value: /usr/local/Ascend/pyMotor/conf
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                - name: ROLE
                  value: controller
                - name: JOB_NAME
                  value: inference-npu-chat-19718f-controller
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-chat-19718f-0-controller.inference-npu.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_POD_LABEL
                  value: app=mindie-motor-coordinator-chat-19718f
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                livenessProbe:
                  exec:
                    command:
                    - bash
                    - -c
                    - $CONFIGMAP_PATH/probe.sh liveness
                  periodSeconds: 10
                  timeoutSeconds: 30
                name: mindie-motor-controller
                readinessProbe:
                  exec:
                    command:
                    - bash
                    - -c
                    - $CONFIGMAP_PATH/probe.sh readiness
                  periodSeconds: 10
                  timeoutSeconds: 30
                resources:
                  limits:
                    cpu: '8'
                    memory: 4Gi
                  requests:
                    cpu: '4'
                    memory: 2Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  seccompProfile:
                    type: Unconfined
                startupProbe:
                  exec:
                    command:
                    - bash
                    - -c
                    - $CONFIGMAP_PATH/probe.sh startup
                  failureThreshold: 100
                  periodSeconds: 10
                volumeMounts:
                - mountPath: /mnt/configmap
                  name: motor-config
                - mountPath: /var/coredump
                  name: coredump
                - mountPath: /mnt
                  name: mnt
              securityContext:
                fsGroup: 1001
              serviceAccountName: mindie-motor-controller-chat
              terminationGracePeriodSeconds: 0
              tolerations:
              - effect: NoExecute
                key: node.kubernetes.io/not-ready
                operator: Exists
                tolerationSeconds: 30
              - effect: NoExecute
                key: node.kubernetes.io/unreachable
                operator: Exists
                tolerationSeconds: 30
              volumes:
              - configMap:
                  defaultMode: 360
                  name: motor-config-chat-19718f
                name: motor-config
              - hostPath:
                  path: /var/coredump
                  type: DirectoryOrCreate
                name: coredump
              - hostPath:
                  path: /mnt
                name: mnt
        workload:
          apiVersion: apps/v1
          kind: Deployment
      - name: coordinator
        replicas: 1
        services:
        - name: mindie-motor-coordinator-infer
          spec:
            ports:
            - port: 1025
              protocol: TCP
              targetPort: 1025
            selector:
              app: mindie-motor-coordinator-chat-19718f
            sessionAffinity: None
            type: ClusterIP
        - name: mindie-motor-coordinator-mgmt
          spec:
            ports:
            - port: 1026
              protocol: TCP
              targetPort: 1026
            selector:
              app: mindie-motor-coordinator-chat-19718f
            sessionAffinity: None
            type: ClusterIP
        - name: mindie-motor-coordinator-obs
          spec:
            ports:
            - port: 1027
              protocol: TCP
              targetPort: 1027
            selector:
              app: mindie-motor-coordinator-chat-19718f
            sessionAffinity: None
            type: ClusterIP
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: mindie-motor-coordinator-chat-19718f
          template:
            metadata:
              labels:
                app: mindie-motor-coordinator-chat-19718f
                pulumi-inference/service: chat
            spec:
              automountServiceAccountToken: false
              containers:
              - command:
                - /bin/bash
                - -c
                - source /mnt/configmap/boot.sh;
                env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
                - name: HOST_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: CONFIGMAP_PATH
                  value: /mnt/configmap
                - name: CONFIG_PATH
                  value: /usr/local/Ascend/pyMotor/conf
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                - name: ROLE
                  value: coordinator
                - name: JOB_NAME
                  value: inference-npu-chat-19718f-coordinator
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-chat-19718f-0-controller.inference-npu.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - bash
                      - -c
                      - $CONFIGMAP_PATH/drain.sh 120 1025
                livenessProbe:
                  exec:
                    command:
                    - bash
                    - -c
                    - $CONFIGMAP_PATH/probe.sh liveness
                  failureThreshold: 5
                  periodSeconds: 10
                  timeoutSeconds: 30
                name: mindie-motor-coordinator
                readinessProbe:
                  exec:
                    command:
                    - bash
                    - -c
                    - $CONFIGMAP_PATH/probe.sh readiness
                  failureThreshold: 5
                  periodSeconds: 10
                  timeoutSeconds: 30
                resources:
                  limits:
                    cpu: '64'
                    memory: 128Gi
                  requests:
                    cpu: '16'
                    memory: 4Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  seccompProfile:
                    type: Unconfined
                startupProbe:
                  exec:
                    command:
                    - bash
                    - -c
                    - $CONFIGMAP_PATH/probe.sh startup
                  failureThreshold: 100
                  periodSeconds: 10
                volumeMounts:
                - mountPath: /mnt/configmap
                  name: motor-config
                - mountPath: /var/coredump
                  name: coredump
                - mountPath: /mnt
                  name: mnt
              securityContext:
                fsGroup: 1001
              terminationGracePeriodSeconds: 150
              tolerations:
              - effect: NoExecute
                key: node.kubernetes.io/not-ready
                operator: Exists
                tolerationSeconds: 30
              - effect: NoExecute
                key: node.kubernetes.io/unreachable
                operator: Exists
                tolerationSeconds: 30
              volumes:
              - configMap:
                  defaultMode: 360
                  name: motor-config-chat-19718f
                name: motor-config
              - hostPath:
                  path: /var/coredump
                  type: DirectoryOrCreate
                name: coredump
              - hostPath:
                  path: /mnt
                name: mnt
        workload:
          apiVersion: apps/v1
          kind: Deployment
      - metadata:
          labels:
            infer.huawei.com/gang-schedule: 'true'
        name: encode
        replicas: 0
        spec:
          podManagementPolicy: Parallel
          replicas: 1
          selector:
            matchLabels:
              app: chat-19718f
          template:
            metadata:
              annotations:
                sp-block: '1'
              labels:
                app: chat-19718f
                fault-retry-times: '10000'
                fault-scheduling: grace
                pulumi-inference/service: chat
                ring-controller.atlas: ascend-910b
            spec:
              automountServiceAccountToken: false
              containers:
              - command:
                - /bin/bash
                - -c
                - source /mnt/configmap/boot.sh;
                env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
                - name: HOST_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: CONFIGMAP_PATH
                  value: /mnt/configmap
                - name: CONFIG_PATH
                  value: /usr/local/Ascend/pyMotor/conf
                - name: ROLE
                  value: encode
                - name: JOB_NAME
                  value: inference-npu-chat-19718f
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-chat-19718f-0-controller.inference-npu.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - bash
                      - -c
                      - $CONFIGMAP_PATH/drain.sh 120
                name: chat
                readinessProbe:
                  exec:
                    command:
                    - bash
                    - -c
                    - $CONFIGMAP_PATH/ready.sh
                  periodSeconds: 10
                  timeoutSeconds: 30
                resources:
                  limits:
                    huawei.com/Ascend910: 1
                  requests:
                    cpu: '16'
                    huawei.com/Ascend910: 1
                    memory: 64Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  seccompProfile:
                    type: Unconfined
                volumeMounts:
                - mountPath: /data
                  name: data
                  readOnly: true
                - mountPath: /mnt/configmap
                  name: motor-config
                - mountPath: /var/queue_schedule
                  name: queue-schedule
                - mountPath: /dev/shm
                  name: dshm
                - mountPath: /var/coredump
                  name: coredump
                - mountPath: /mnt
                  name: mnt
                - mountPath: /usr/local/Ascend/driver
                  name: ascend-driver
                  readOnly: true
                - mountPath: /etc/hccn.conf
                  name: hccn-conf
                - mountPath: /root/ascend/log
                  name: plog-path
                - mountPath: /root/.cache
                  name: cache-path
                - mountPath: /mnt/models
                  name: kserve-provision-location
                  readOnly: true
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
              nodeSelector:
                accelerator: huawei-Ascend910
              schedulerName: volcano
              securityContext:
                fsGroup: 1001
              terminationGracePeriodSeconds: 150
              volumes:
              - hostPath:
                  path: /data
                name: data
              - configMap:
                  defaultMode: 360
                  name: motor-config-chat-19718f
                name: motor-config
              - hostPath:
                  path: /var/queue_schedule
                name: queue-schedule
              - emptyDir:
                  medium: Memory
                  sizeLimit: 256Gi
                name: dshm
              - hostPath:
                  path: /var/coredump
                  type: DirectoryOrCreate
                name: coredump
              - hostPath:
                  path: /mnt
                name: mnt
              - hostPath:
                  path: /usr/local/Ascend/driver
                name: ascend-driver
              - hostPath:
                  path: /etc/hccn.conf
                name: hccn-conf
              - hostPath:
                  path: /root/ascend/log
                  type: DirectoryOrCreate
                name: plog-path
              - hostPath:
                  path: /root/.cache
                  type: DirectoryOrCreate
                name: cache-path
              - emptyDir: {}
                name: kserve-provision-location
        workload:
          apiVersion: apps/v1
          kind: StatefulSet
      - metadata:
          labels:
            infer.huawei.com/gang-schedule: 'true'
        name: prefill
        replicas: 0
        spec:
          podManagementPolicy: Parallel
          replicas: 1
          selector:
            matchLabels:
              app: chat-19718f
          template:
            metadata:
              annotations:
                sp-block: '1'
              labels:
                app: chat-19718f
                fault-retry-times: '10000'
                fault-scheduling: grace
                pulumi-inference/service: chat
                ring-controller.atlas: ascend-910b
            spec:
              automountServiceAccountToken: false
              containers:
              - command:
                - /bin/bash
                - -c
                - source /mnt/configmap/boot.sh;
                env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
                - name: HOST_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: CONFIGMAP_PATH
                  value: /mnt/configmap
                - name: CONFIG_PATH
                  value: /usr/local/Ascend/pyMotor/conf
                - name: ROLE
                  value: prefill
                - name: JOB_NAME
                  value: inference-npu-chat-19718f
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-chat-19718f-0-controller.inference-npu.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - bash
                      - -c
                      - $CONFIGMAP_PATH/drain.sh 120
                name: chat
                readinessProbe:
                  exec:
                    command:
                    - bash
                    - -c
                    - $CONFIGMAP_PATH/ready.sh
                  periodSeconds: 10
                  timeoutSeconds: 30
                resources:
                  limits:
                    huawei.com/Ascend910: 1
                  requests:
                    cpu: '16'
                    huawei.com/Ascend910: 1
                    memory: 64Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  seccompProfile:
                    type: Unconfined
                volumeMounts:
                - mountPath: /data
                  name: data
                  readOnly: true
                - mountPath: /mnt/configmap
                  name: motor-config
                - mountPath: /var/queue_schedule
                  name: queue-schedule
                - mountPath: /dev/shm
                  name: dshm
                - mountPath: /var/coredump
                  name: coredump
                - mountPath: /mnt
                  name: mnt
                - mountPath: /usr/local/Ascend/driver
                  name: ascend-driver
                  readOnly: true
                - mountPath: /etc/hccn.conf
                  name: hccn-conf
                - mountPath: /root/ascend/log
                  name: plog-path
                - mountPath: /root/.cache
                  name: cache-path
                - mountPath: /mnt/models
                  name: kserve-provision-location
                  readOnly: true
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
              nodeSelector:
                accelerator: huawei-Ascend910
              schedulerName: volcano
              securityContext:
                fsGroup: 1001
              terminationGracePeriodSeconds: 150
              volumes:
              - hostPath:
                  path: /data
                name: data
              - configMap:
                  defaultMode: 360
                  name: motor-config-chat-19718f
                name: motor-config
              - hostPath:
                  path: /var/queue_schedule
                name: queue-schedule
              - emptyDir:
                  medium: Memory
                  sizeLimit: 256Gi
                name: dshm
              - hostPath:
                  path: /var/coredump
                  type: DirectoryOrCreate
                name: coredump
              - hostPath:
                  path: /mnt
                name: mnt
              - hostPath:
                  path: /usr/local/Ascend/driver
                name: ascend-driver
              - hostPath:
                  path: /etc/hccn.conf
                name: hccn-conf
              - hostPath:
                  path: /root/ascend/log
                  type: DirectoryOrCreate
                name: plog-path
              - hostPath:
                  path: /root/.cache
                  type: DirectoryOrCreate
                name: cache-path
              - emptyDir: {}
                name: kserve-provision-location
        workload:
          apiVersion: apps/v1
          kind: StatefulSet
      - metadata:
          labels:
            infer.huawei.com/gang-schedule: 'true'
        name: decode
        replicas: 0
        spec:
          podManagementPolicy: Parallel
          replicas: 1
          selector:
            matchLabels:
              app: chat-19718f
          template:
            metadata:
              annotations:
                sp-block: '1'
              labels:
                app: chat-19718f
                fault-retry-times: '10000'
                fault-scheduling: grace
                pulumi-inference/service: chat
                ring-controller.atlas: ascend-910b
            spec:
              automountServiceAccountToken: false
              containers:
              - command:
                - /bin/bash
                - -c
                - source /mnt/configmap/boot.sh;
                env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
                - name: HOST_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: CONFIGMAP_PATH
                  value: /mnt/configmap
                - name: CONFIG_PATH
                  value: /usr/local/Ascend/pyMotor/conf
                - name: ROLE
                  value: decode
                - name: JOB_NAME
                  value: inference-npu-chat-19718f
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-chat-19718f-0-controller.inference-npu.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - bash
                      - -c
                      - $CONFIGMAP_PATH/drain.sh 120
                name: chat
                readinessProbe:
                  exec:
                    command:
                    - bash
                    - -c
                    - $CONFIGMAP_PATH/ready.sh
                  periodSeconds: 10
                  timeoutSeconds: 30
                resources:
                  limits:
                    huawei.com/Ascend910: 1
                  requests:
                    cpu: '16'
                    huawei.com/Ascend910: 1
                    memory: 64Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  seccompProfile:
                    type: Unconfined
                volumeMounts:
                - mountPath: /data
                  name: data
                  readOnly: true
                - mountPath: /mnt/configmap
                  name: motor-config
                - mountPath: /var/queue_schedule
                  name: queue-schedule
                - mountPath: /dev/shm
                  name: dshm
                - mountPath: /var/coredump
                  name: coredump
                - mountPath: /mnt
                  name: mnt
                - mountPath: /usr/local/Ascend/driver
                  name: ascend-driver
                  readOnly: true
                - mountPath: /etc/hccn.conf
                  name: hccn-conf
                - mountPath: /root/ascend/log
                  name: plog-path
                - mountPath: /root/.cache
                  name: cache-path
                - mountPath: /mnt/models
                  name: kserve-provision-location
                  readOnly: true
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
              nodeSelector:
                accelerator: huawei-Ascend910
              schedulerName: volcano
              securityContext:
                fsGroup: 1001
              terminationGracePeriodSeconds: 150
              volumes:
              - hostPath:
                  path: /data
                name: data
              - configMap:
                  defaultMode: 360
                  name: motor-config-chat-19718f
                name: motor-config
              - hostPath:
                  path: /var/queue_schedule
                name: queue-schedule
              - emptyDir:
                  medium: Memory
                  sizeLimit: 256Gi
                name: dshm
              - hostPath:
                  path: /var/coredump
                  type: DirectoryOrCreate
                name: coredump
              - hostPath:
                  path: /mnt
                name: mnt
              - hostPath:
                  path: /usr/local/Ascend/driver
                name: ascend-driver
              - hostPath:
                  path: /etc/hccn.conf
                name: hccn-conf
              - hostPath:
                  path: /root/ascend/log
                  type: DirectoryOrCreate
                name: plog-path
              - hostPath:
                  path: /root/.cache
                  type: DirectoryOrCreate
                name: cache-path
              - emptyDir: {}
                name: kserve-provision-location
        workload:
          apiVersion: apps/v1
          kind: StatefulSet
      - metadata:
          labels:
            infer.huawei.com/gang-schedule: 'true'
        name: union
        replicas: 2
        spec:
          podManagementPolicy: Parallel
          replicas: 1
          selector:
            matchLabels:
              app: chat-19718f
          template:
            metadata:
              annotations:
                sp-block: '2'
              labels:
                app: chat-19718f
                fault-retry-times: '10000'
                fault-scheduling: grace
                pulumi-inference/service: chat
                ring-controller.atlas: ascend-910b
            spec:
              automountServiceAccountToken: false
              containers:
              - command:
                - /bin/bash
                - -c
                - source /mnt/configmap/boot.sh;
                env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
                - name: HOST_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: CONFIGMAP_PATH
                  value: /mnt/configmap
                - name: CONFIG_PATH
                  value: /usr/local/Ascend/pyMotor/conf
                - name: ROLE
                  value: union
                - name: JOB_NAME
                  value: inference-npu-chat-19718f
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-chat-19718f-0-controller.inference-npu.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-chat-19718f-0-coordinator.inference-npu.svc.cluster.local
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - bash
                      - -c
                      - $CONFIGMAP_PATH/drain.sh 120
                name: chat
                readinessProbe:
                  exec:
                    command:
                    - bash
                    - -c
                    - $CONFIGMAP_PATH/ready.sh
                  periodSeconds: 10
                  timeoutSeconds: 30
                resources:
                  limits:
                    huawei.com/Ascend910: 2
                  requests:
                    cpu: '16'
                    huawei.com/Ascend910: 2
                    memory: 64Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  seccompProfile:
                    type: Unconfined
                volumeMounts:
                - mountPath: /data
                  name: data
                  readOnly: true
                - mountPath: /mnt/configmap
                  name: motor-config
                - mountPath: /var/queue_schedule
                  name: queue-schedule
                - mountPath: /dev/shm
                  name: dshm
                - mountPath: /var/coredump
                  name: coredump
                - mountPath: /mnt
                  name: mnt
                - mountPath: /usr/local/Ascend/driver
                  name: ascend-driver
                  readOnly: true
                - mountPath: /etc/hccn.conf
                  name: hccn-conf
                - mountPath: /root/ascend/log
                  name: plog-path
                - mountPath: /root/.cache
                  name: cache-path
                - mountPath: /mnt/models
                  name: kserve-provision-location
                  readOnly: true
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
              nodeSelector:
                accelerator: huawei-Ascend910
              schedulerName: volcano
              securityContext:
                fsGroup: 1001
              terminationGracePeriodSeconds: 150
              volumes:
              - hostPath:
                  path: /data
                name: data
              - configMap:
                  defaultMode: 360
                  name: motor-config-chat-19718f
                name: motor-config
              - hostPath:
                  path: /var/queue_schedule
                name: queue-schedule
              - emptyDir:
                  medium: Memory
                  sizeLimit: 256Gi
                name: dshm
              - hostPath:
                  path: /var/coredump
                  type: DirectoryOrCreate
                name: coredump
              - hostPath:
                  path: /mnt
                name: mnt
              - hostPath:
                  path: /usr/local/Ascend/driver
                name: ascend-driver
              - hostPath:
                  path: /etc/hccn.conf
                name: hccn-conf
              - hostPath:
                  path: /root/ascend/log
                  type: DirectoryOrCreate
                name: plog-path
              - hostPath:
                  path: /root/.cache
                  type: DirectoryOrCreate
                name: cache-path
              - emptyDir: {}
                name: kserve-provision-location
        workload:
          apiVersion: apps/v1
          kind: StatefulSet
      - name: kv-pool
        replicas: 0
        services:
        - name: kvp-master
          spec:
            ports:
            - name: business
              port: 50088
              protocol: TCP
              targetPort: 50088
            - name: metrics
              port: 9003
              protocol: TCP
              targetPort: 9003
            selector:
              app: mindie-motor-kv-pool-chat-19718f
            sessionAffinity: None
            type: ClusterIP
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: mindie-motor-kv-pool-chat-19718f
          template:
            metadata:
              labels:
                app: mindie-motor-kv-pool-chat-19718f
                deploy-name: mindie-motor-kv-pool-chat-19718f
                pulumi-inference/service: chat
            spec:
              automountServiceAccountToken: false
              containers:
              - command:
                - /bin/bash
                - -c
                - source /mnt/configmap/boot.sh;
                env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
                - name: CONFIGMAP_PATH
                  value: /mnt/configmap
                - name: CONFIG_PATH
                  value: /usr/local/Ascend/pyMotor/conf
                - name: ROLE
                  value: kv_pool
                - name: KVP_MASTER_SERVICE
                  value: kvp-master-chat-19718f-0-kv-pool.inference-npu.svc.cluster.local
                - name: KV_POOL_PORT
                  value: '50088'
                - name: DEFAULT_KV_LEASE_TTL
                  value: '11000'
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                name: mindie-motor-kv-pool
                resources:
                  limits:
                    cpu: '8'
                    memory: 4Gi
                  requests:
                    cpu: '4'
                    memory: 2Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  seccompProfile:
                    type: Unconfined
                volumeMounts:
                - mountPath: /mnt/configmap
                  name: motor-config
                - mountPath: /var/coredump
                  name: coredump
                - mountPath: /usr/local/Ascend/driver
                  name: ascend-driver
              securityContext:
                fsGroup: 1001
              terminationGracePeriodSeconds: 0
              volumes:
              - configMap:
                  defaultMode: 360
                  name: motor-config-chat-19718f
                name: motor-config
              - hostPath:
                  path: /var/coredump
                  type: DirectoryOrCreate
                name: coredump
              - hostPath:
                  path: /usr/local/Ascend/driver
                name: ascend-driver
        workload:
          apiVersion: apps/v1
          kind: Deployment
      - name: kv-conductor
        replicas: 0
        services:
        - name: kv-conductor
          spec:
            ports:
            - port: 13333
              protocol: TCP
              targetPort: 13333
            selector:
              app: mindie-motor-kv-conductor-chat-19718f
            sessionAffinity: None
            type: ClusterIP
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: mindie-motor-kv-conductor-chat-19718f
          template:
            metadata:
              labels:
                app: mindie-motor-kv-conductor-chat-19718f
                deploy-name: mindie-motor-kv-conductor-chat-19718f
                pulumi-inference/service: chat
            spec:
              automountServiceAccountToken: false
              containers:
              - command:
                - /bin/bash
                - -c
                - source /mnt/configmap/boot.sh;
                env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
                - name: CONFIGMAP_PATH
                  value: /mnt/configmap
                - name: CONFIG_PATH
                  value: /usr/local/Ascend/pyMotor/conf
                - name: ROLE
                  value: kv_conductor
                - name: KVP_MASTER_SERVICE
                  value: kvp-master-chat-19718f-0-kv-pool.inference-npu.svc.cluster.local
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                name: mindie-motor-kv-conductor
                resources:
                  limits:
                    cpu: '8'
                    memory: 4Gi
                  requests:
                    cpu: '4'
                    memory: 2Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  seccompProfile:
                    type: Unconfined
                volumeMounts:
                - mountPath: /mnt/configmap
                  name: motor-config
                - mountPath: /var/coredump
                  name: coredump
                - mountPath: /usr/local/Ascend/driver
                  name: ascend-driver
              securityContext:
                fsGroup: 1001
              terminationGracePeriodSeconds: 0
              volumes:
              - configMap:
                  defaultMode: 360
                  name: motor-config-chat-19718f
                name: motor-config
              - hostPath:
                  path: /var/coredump
                  type: DirectoryOrCreate
                name: coredump
              - hostPath:
                  path: /usr/local/Ascend/driver
                name: ascend-driver
        workload:
          apiVersion: apps/v1
          kind: Deployment
replaceOnChanges: []
timeouts:
  create: 300s
  delete: 450s
  update: 300s
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::inference-npu/chat-chat-19718f
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: mindie-controller-role-inference-npu.chat
  rules:
  - apiGroups:
    - ''
    resources:
    - configmaps
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - nodes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - get
    - list
    - watch
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:rbac.authorization.k8s.io/v1:ClusterRole::inference-npu/chat-controller-chat
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:npu::inference::kubernetes:core/v1:NamespacePatch::inference-npu
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: mindie-controller-binding-inference-npu.chat
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: mindie-controller-role-inference-npu.chat
  subjects:
  - kind: ServiceAccount
    name: mindie-motor-controller-chat
    namespace: inference-npu
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference-npu/chat-controller-chat
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:InferServiceSet::inference-npu/chat-set
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:npu::inference::pulumi-inference:index:LLMInferenceService::inference-npu/chat
