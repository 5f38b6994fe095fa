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
urn: urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: motor
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    labels:
      pulumi-inference/service: vllm
    name: motor-config-vllm-e235e3
    namespace: motor
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ConfigMap::motor/motor-config-vllm-e235e3
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ConfigMap::motor/motor-config-vllm-e235e3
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
        export SERVICE_ID="motor_20000101000000"
      }
      set_controller_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="motor_20000101000000"
      }
      set_coordinator_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="motor_20000101000000"
      }
      set_encode_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="motor_20000101000000"
      }
      set_prefill_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="motor_20000101000000"
      }
      set_decode_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="motor_20000101000000"
      }
      set_union_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export HCCL_IF_IP="${POD_IP}"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="motor_20000101000000"
      }
      set_kv_pool_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="motor_20000101000000"
      }
      set_kv_conductor_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="Qwen/Qwen3-32B"
        export MOTOR_LOG_ROOT_PATH="/root/ascend/log"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="motor_20000101000000"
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
          "hybrid_pod_npu_num": 4,
          "image_name": "registry.example.com/mindie-motor:3.1.0-a3",
          "job_id": "motor",
          "single_hybrid_instance_pod_num": 1,
          "weight_mount_path": "/mnt/weight"
        },
        "motor_engine_union_config": {
          "engine_config": {
            "max_model_len": 32768,
            "model": "/mnt/weight/Qwen3-32B",
            "served_model_name": "Qwen/Qwen3-32B",
            "tensor_parallel_size": 4
          },
          "engine_type": "vllm"
        },
        "version": "v2.0"
      }
  kind: ConfigMap
  metadata:
    labels:
      pulumi-inference/service: vllm
    name: motor-config-vllm-e235e3
    namespace: motor
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ConfigMapPatch::motor/motor-config-vllm-e235e3
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::motor/motor-mindie-motor-service-vllm-0-controller
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::motor/motor-vllm-e235e3
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: vllm
    name: mindie-motor-coordinator-infer-vllm-0-coordinator
    namespace: motor
  spec:
    ports:
    - port: 1025
      protocol: TCP
      targetPort: 1025
    selector:
      app: mindie-motor-coordinator-vllm-e235e3
    sessionAffinity: None
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::motor/motor-mindie-motor-coordinator-infer-vllm-0-coordinator
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::motor/motor-mindie-motor-service-vllm-0-controller
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::motor/motor-vllm-e235e3
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: vllm
    name: mindie-motor-coordinator-obs-vllm-0-coordinator
    namespace: motor
  spec:
    ports:
    - port: 1027
      protocol: TCP
      targetPort: 1027
    selector:
      app: mindie-motor-coordinator-vllm-e235e3
    sessionAffinity: None
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::motor/motor-mindie-motor-coordinator-obs-vllm-0-coordinator
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::motor/motor-mindie-motor-service-vllm-0-controller
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::motor/motor-vllm-e235e3
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: vllm
    name: mindie-motor-observability-vllm-0-controller
    namespace: motor
  spec:
    ports:
    - port: 1027
      protocol: TCP
      targetPort: 1027
    selector:
      app: mindie-motor-controller-vllm-e235e3
    sessionAffinity: None
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::motor/motor-mindie-motor-observability-vllm-0-controller
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::motor/motor-vllm-e235e3
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: vllm
    name: mindie-motor-service-vllm-0-controller
    namespace: motor
  spec:
    ports:
    - port: 1026
      protocol: TCP
      targetPort: 1026
    selector:
      app: mindie-motor-controller-vllm-e235e3
    sessionAffinity: None
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::motor/motor-mindie-motor-service-vllm-0-controller
---
deleteBeforeReplace: true
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::motor/motor-mindie-motor-coordinator-infer-vllm-0-coordinator
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::motor/motor-vllm-e235e3
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi-inference/node-port-of: mindie-motor-coordinator-infer-vllm-0-coordinator
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: vllm
    name: mindie-motor-node-port-31015
    namespace: motor
  spec:
    ports:
    - nodePort: 31015
      port: 1025
      protocol: TCP
      targetPort: 1025
    selector:
      app: mindie-motor-coordinator-vllm-e235e3
    sessionAffinity: None
    type: NodePort
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::node-port-31015
---
deleteBeforeReplace: true
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::motor/motor-mindie-motor-coordinator-obs-vllm-0-coordinator
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::motor/motor-vllm-e235e3
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi-inference/node-port-of: mindie-motor-coordinator-obs-vllm-0-coordinator
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: vllm
    name: mindie-motor-node-port-31017
    namespace: motor
  spec:
    ports:
    - nodePort: 31017
      port: 1027
      protocol: TCP
      targetPort: 1027
    selector:
      app: mindie-motor-coordinator-vllm-e235e3
    sessionAffinity: None
    type: NodePort
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::node-port-31017
---
deleteBeforeReplace: true
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::motor/motor-mindie-motor-observability-vllm-0-controller
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::motor/motor-vllm-e235e3
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi-inference/node-port-of: mindie-motor-observability-vllm-0-controller
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      pulumi-inference/service: vllm
    name: mindie-motor-node-port-31027
    namespace: motor
  spec:
    ports:
    - nodePort: 31027
      port: 1027
      protocol: TCP
      targetPort: 1027
    selector:
      app: mindie-motor-controller-vllm-e235e3
    sessionAffinity: None
    type: NodePort
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:Service::node-port-31027
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: mindie-motor-controller-vllm
    namespace: motor
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ServiceAccount::motor/motor-controller-vllm
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ConfigMapPatch::motor/motor-config-vllm-e235e3
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:core/v1:ServiceAccount::motor/motor-controller-vllm
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:rbac.authorization.k8s.io/v1:ClusterRole::motor/motor-controller-vllm
- urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::motor/motor-controller-vllm
ignoreChanges: []
inputs:
  apiVersion: mindcluster.huawei.com/v1
  kind: InferServiceSet
  metadata:
    annotations:
      pulumi-inference/boot-digest: e235e3d7ea58ab9c
      pulumi-inference/rollout-strategy: BlueGreen
      pulumi.com/patchForce: 'true'
      pulumi.com/waitFor: jsonpath={.status.observedGeneration}
    labels:
      pulumi-inference/service: vllm
    name: vllm-e235e3
    namespace: motor
  spec:
    replicas: 1
    template:
      roles:
      - metadata:
          labels:
            app: mindie-motor-controller-vllm-e235e3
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
              app: mindie-motor-controller-vllm-e235e3
            sessionAffinity: None
            type: ClusterIP
        - name: mindie-motor-observability
          spec:
            ports:
            - port: 1027
              protocol: TCP
              targetPort: 1027
            selector:
              app: mindie-motor-controller-vllm-e235e3
            sessionAffinity: None
            type: ClusterIP
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: mindie-motor-controller-vllm-e235e3
          template:
            metadata:
              labels:
                app: mindie-motor-controller-vllm-e235e3
                deploy-name: mindie-motor-controller-vllm-e235e3
                pulumi-inference/service: vllm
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
                  value: motor-vllm-e235e3-controller
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-vllm-e235e3-0-controller.motor.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_POD_LABEL
                  value: app=mindie-motor-coordinator-vllm-e235e3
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
              serviceAccountName: mindie-motor-controller-vllm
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
                  name: motor-config-vllm-e235e3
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
              app: mindie-motor-coordinator-vllm-e235e3
            sessionAffinity: None
            type: ClusterIP
        - name: mindie-motor-coordinator-mgmt
          spec:
            ports:
            - port: 1026
              protocol: TCP
              targetPort: 1026
            selector:
              app: mindie-motor-coordinator-vllm-e235e3
            sessionAffinity: None
            type: ClusterIP
        - name: mindie-motor-coordinator-obs
          spec:
            ports:
            - port: 1027
              protocol: TCP
              targetPort: 1027
            selector:
              app: mindie-motor-coordinator-vllm-e235e3
            sessionAffinity: None
            type: ClusterIP
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: mindie-motor-coordinator-vllm-e235e3
          template:
            metadata:
              labels:
                app: mindie-motor-coordinator-vllm-e235e3
                pulumi-inference/service: vllm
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
                  value: motor-vllm-e235e3-coordinator
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-vllm-e235e3-0-controller.motor.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-vllm-e235e3-0-coordinator.motor.svc.cluster.local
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
                - mountPath: /mnt/weight
                  name: weight-mount
                  readOnly: true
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
                  name: motor-config-vllm-e235e3
                name: motor-config
              - hostPath:
                  path: /var/coredump
                  type: DirectoryOrCreate
                name: coredump
              - hostPath:
                  path: /mnt
                name: mnt
              - hostPath:
                  path: /mnt/weight
                name: weight-mount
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
              app: vllm-e235e3
          template:
            metadata:
              annotations:
                sp-block: '1'
              labels:
                app: vllm-e235e3
                fault-retry-times: '10000'
                fault-scheduling: grace
                pulumi-inference/service: vllm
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
                  value: motor-vllm-e235e3
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-vllm-e235e3-0-controller.motor.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - bash
                      - -c
                      - $CONFIGMAP_PATH/drain.sh 120
                name: vllm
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
                - mountPath: /mnt/weight
                  name: weight-mount
                - mountPath: /root/ascend/log
                  name: plog-path
                - mountPath: /root/.cache
                  name: cache-path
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
                  name: motor-config-vllm-e235e3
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
                  path: /mnt/weight
                name: weight-mount
              - hostPath:
                  path: /root/ascend/log
                  type: DirectoryOrCreate
                name: plog-path
              - hostPath:
                  path: /root/.cache
                  type: DirectoryOrCreate
                name: cache-path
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
              app: vllm-e235e3
          template:
            metadata:
              annotations:
                sp-block: '1'
              labels:
                app: vllm-e235e3
                fault-retry-times: '10000'
                fault-scheduling: grace
                pulumi-inference/service: vllm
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
                  value: motor-vllm-e235e3
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-vllm-e235e3-0-controller.motor.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - bash
                      - -c
                      - $CONFIGMAP_PATH/drain.sh 120
                name: vllm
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
                - mountPath: /mnt/weight
                  name: weight-mount
                - mountPath: /root/ascend/log
                  name: plog-path
                - mountPath: /root/.cache
                  name: cache-path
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
                  name: motor-config-vllm-e235e3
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
                  path: /mnt/weight
                name: weight-mount
              - hostPath:
                  path: /root/ascend/log
                  type: DirectoryOrCreate
                name: plog-path
              - hostPath:
                  path: /root/.cache
                  type: DirectoryOrCreate
                name: cache-path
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
              app: vllm-e235e3
          template:
            metadata:
              annotations:
                sp-block: '1'
              labels:
                app: vllm-e235e3
                fault-retry-times: '10000'
                fault-scheduling: grace
                pulumi-inference/service: vllm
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
                  value: motor-vllm-e235e3
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-vllm-e235e3-0-controller.motor.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - bash
                      - -c
                      - $CONFIGMAP_PATH/drain.sh 120
                name: vllm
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
                - mountPath: /mnt/weight
                  name: weight-mount
                - mountPath: /root/ascend/log
                  name: plog-path
                - mountPath: /root/.cache
                  name: cache-path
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
                  name: motor-config-vllm-e235e3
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
                  path: /mnt/weight
                name: weight-mount
              - hostPath:
                  path: /root/ascend/log
                  type: DirectoryOrCreate
                name: plog-path
              - hostPath:
                  path: /root/.cache
                  type: DirectoryOrCreate
                name: cache-path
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
              app: vllm-e235e3
          template:
            metadata:
              annotations:
                sp-block: '4'
              labels:
                app: vllm-e235e3
                fault-retry-times: '10000'
                fault-scheduling: grace
                pulumi-inference/service: vllm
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
                  value: motor-vllm-e235e3
                - name: CONTROLLER_SERVICE
                  value: mindie-motor-service-vllm-e235e3-0-controller.motor.svc.cluster.local
                - name: COORDINATOR_SERVICE
                  value: mindie-motor-coordinator-mgmt-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_INFER_SERVICE
                  value: mindie-motor-coordinator-infer-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                - name: COORDINATOR_OBS_SERVICE
                  value: mindie-motor-coordinator-obs-vllm-e235e3-0-coordinator.motor.svc.cluster.local
                image: registry.example.com/mindie-motor:3.1.0-a3
                imagePullPolicy: IfNotPresent
                lifecycle:
                  preStop:
                    exec:
                      command:
                      - bash
                      - -c
                      - $CONFIGMAP_PATH/drain.sh 120
                name: vllm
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
                    huawei.com/Ascend910: 4
                  requests:
                    cpu: '16'
                    huawei.com/Ascend910: 4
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
                - mountPath: /mnt/weight
                  name: weight-mount
                - mountPath: /root/ascend/log
                  name: plog-path
                - mountPath: /root/.cache
                  name: cache-path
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
                  name: motor-config-vllm-e235e3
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
                  path: /mnt/weight
                name: weight-mount
              - hostPath:
                  path: /root/ascend/log
                  type: DirectoryOrCreate
                name: plog-path
              - hostPath:
                  path: /root/.cache
                  type: DirectoryOrCreate
                name: cache-path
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
              app: mindie-motor-kv-pool-vllm-e235e3
            sessionAffinity: None
            type: ClusterIP
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: mindie-motor-kv-pool-vllm-e235e3
          template:
            metadata:
              labels:
                app: mindie-motor-kv-pool-vllm-e235e3
                deploy-name: mindie-motor-kv-pool-vllm-e235e3
                pulumi-inference/service: vllm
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
                  value: kvp-master-vllm-e235e3-0-kv-pool.motor.svc.cluster.local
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
                  name: motor-config-vllm-e235e3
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
              app: mindie-motor-kv-conductor-vllm-e235e3
            sessionAffinity: None
            type: ClusterIP
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: mindie-motor-kv-conductor-vllm-e235e3
          template:
            metadata:
              labels:
                app: mindie-motor-kv-conductor-vllm-e235e3
                deploy-name: mindie-motor-kv-conductor-vllm-e235e3
                pulumi-inference/service: vllm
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
                  value: kvp-master-vllm-e235e3-0-kv-pool.motor.svc.cluster.local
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
                  name: motor-config-vllm-e235e3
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
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:mindcluster.huawei.com/v1:InferServiceSet::motor/motor-vllm-e235e3
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: mindie-controller-role-motor.vllm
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
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:rbac.authorization.k8s.io/v1:ClusterRole::motor/motor-controller-vllm
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::motor
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: mindie-controller-binding-motor.vllm
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: mindie-controller-role-motor.vllm
  subjects:
  - kind: ServiceAccount
    name: mindie-motor-controller-vllm
    namespace: motor
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::motor/motor-controller-vllm
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:InferServiceSet::motor/motor
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
      pulumi-inference/service: chat
      pulumi-inference/side: main
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$kubernetes:core/v1:Service::inference/chat-kserve-workload-svc
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
      pulumi-inference/service: deepseek
      pulumi-inference/side: main
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$kubernetes:core/v1:Service::inference/deepseek-kserve-workload-svc
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference/chat-epp-sa
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference/chat-epp-auth-rb
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/chat-epp-role
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/chat-epp-rb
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
    namespace: inference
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
          - --pool-namespace=inference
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
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:apps/v1:Deployment::inference/chat-kserve-router-scheduler
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference/deepseek-epp-sa
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference/deepseek-epp-auth-rb
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/deepseek-epp-role
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/deepseek-epp-rb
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
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
      pulumi-inference/pod: server
      pulumi-inference/service: deepseek
      pulumi-inference/side: picker
    name: deepseek-kserve-router-scheduler
    namespace: inference
  spec:
    replicas: 1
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
          - --pool-namespace=inference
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
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:apps/v1:Deployment::inference/deepseek-kserve-router-scheduler
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
      pulumi-inference/service: chat
      pulumi-inference/side: picker
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:Service::inference/chat-epp-service
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
      pulumi-inference/service: deepseek
      pulumi-inference/side: picker
    type: ClusterIP
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:Service::inference/deepseek-epp-service
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference/chat-epp-sa
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:core/v1:ServiceAccount::inference/deepseek-epp-sa
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
          value: /inference/chat/v1/completions
      - path:
          type: Exact
          value: /inference/chat/v1/completions/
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
          value: /inference/chat/v1/chat/completions
      - path:
          type: Exact
          value: /inference/chat/v1/chat/completions/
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
          value: /inference/chat/v1/responses
      - path:
          type: Exact
          value: /inference/chat/v1/responses/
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
          value: /inference/chat/v1/messages
      - path:
          type: Exact
          value: /inference/chat/v1/messages/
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
          value: publishers/inference/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/chat/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/chat/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/responses
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/responses/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/Qwen/Qwen3-32B
        path:
          type: Exact
          value: /v1/messages
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/Qwen/Qwen3-32B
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
          value: /publishers/inference/models/Qwen/Qwen3-32B/v1/completions
      - path:
          type: Exact
          value: /publishers/inference/models/Qwen/Qwen3-32B/v1/completions/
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
          value: /publishers/inference/models/Qwen/Qwen3-32B/v1/chat/completions
      - path:
          type: Exact
          value: /publishers/inference/models/Qwen/Qwen3-32B/v1/chat/completions/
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
          value: /publishers/inference/models/Qwen/Qwen3-32B/v1/responses
      - path:
          type: Exact
          value: /publishers/inference/models/Qwen/Qwen3-32B/v1/responses/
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
          value: /publishers/inference/models/Qwen/Qwen3-32B/v1/messages
      - path:
          type: Exact
          value: /publishers/inference/models/Qwen/Qwen3-32B/v1/messages/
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
          value: /publishers/inference/models/Qwen/Qwen3-32B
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
          value: /inference/chat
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
          value: publishers/inference/models/Qwen/Qwen3-32B
        path:
          type: PathPrefix
          value: /
      name: v1-catch-all-model-routing
      timeouts:
        backendRequest: 0s
        request: 0s
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:gateway.networking.k8s.io/v1:HTTPRoute::inference/chat-kserve-route
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
          value: /inference/deepseek/v1/completions
      - path:
          type: Exact
          value: /inference/deepseek/v1/completions/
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
          value: /inference/deepseek/v1/chat/completions
      - path:
          type: Exact
          value: /inference/deepseek/v1/chat/completions/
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
          value: /inference/deepseek/v1/responses
      - path:
          type: Exact
          value: /inference/deepseek/v1/responses/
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
          value: /inference/deepseek/v1/messages
      - path:
          type: Exact
          value: /inference/deepseek/v1/messages/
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
          value: publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/chat/completions
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/chat/completions/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/responses
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/responses/
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: Exact
          value: /v1/messages
      - headers:
        - name: X-Gateway-Model-Name
          type: Exact
          value: publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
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
          value: /publishers/inference/models/deepseek-ai/DeepSeek-R1-0528/v1/completions
      - path:
          type: Exact
          value: /publishers/inference/models/deepseek-ai/DeepSeek-R1-0528/v1/completions/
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
          value: /publishers/inference/models/deepseek-ai/DeepSeek-R1-0528/v1/chat/completions
      - path:
          type: Exact
          value: /publishers/inference/models/deepseek-ai/DeepSeek-R1-0528/v1/chat/completions/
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
          value: /publishers/inference/models/deepseek-ai/DeepSeek-R1-0528/v1/responses
      - path:
          type: Exact
          value: /publishers/inference/models/deepseek-ai/DeepSeek-R1-0528/v1/responses/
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
          value: /publishers/inference/models/deepseek-ai/DeepSeek-R1-0528/v1/messages
      - path:
          type: Exact
          value: /publishers/inference/models/deepseek-ai/DeepSeek-R1-0528/v1/messages/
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
          value: /publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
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
          value: /inference/deepseek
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
          value: publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
        path:
          type: PathPrefix
          value: /
      name: v1-catch-all-model-routing
      timeouts:
        backendRequest: 0s
        request: 0s
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:gateway.networking.k8s.io/v1:HTTPRoute::inference/deepseek-kserve-route
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
    namespace: inference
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
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:inference.networking.k8s.io/v1:InferencePool::inference/chat-inference-pool
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
    namespace: inference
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
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:inference.networking.k8s.io/v1:InferencePool::inference/deepseek-inference-pool
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: inference.chat-epp-auth-rb
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: system:auth-delegator
  subjects:
  - kind: ServiceAccount
    name: chat-epp-sa
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference/chat-epp-auth-rb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: llminferenceservice-router-scheduler
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: inference.deepseek-epp-auth-rb
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: system:auth-delegator
  subjects:
  - kind: ServiceAccount
    name: deepseek-epp-sa
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding::inference/deepseek-epp-auth-rb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/chat-epp-role
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/deepseek-epp-role
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
    namespace: inference
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: chat-epp-role
  subjects:
  - kind: ServiceAccount
    name: chat-epp-sa
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/chat-epp-rb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
    namespace: inference
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: deepseek-epp-role
  subjects:
  - kind: ServiceAccount
    name: deepseek-epp-sa
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/deepseek-epp-rb
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router::inference/chat-router
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Router::inference/deepseek-router
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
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
    namespace: inference
  spec:
    progressDeadlineSeconds: 1800
    replicas: 2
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
          - publishers/inference/models/Qwen/Qwen3-32B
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
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:apps/v1:Deployment::inference/chat-kserve
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-mn
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:core/v1:ServiceAccount::inference/deepseek-kserve-mn
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-mn-prefill
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:core/v1:ServiceAccount::inference/deepseek-kserve-mn-prefill
---
deleteBeforeReplace: true
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:core/v1:ServiceAccount::inference/deepseek-kserve-mn
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/deepseek-kserve-mn-role
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/deepseek-kserve-mn-rb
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
      app.kubernetes.io/component: llminferenceservice-workload-worker
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
      pulumi-inference/service: deepseek
      pulumi-inference/side: main
    name: deepseek-kserve-mn
    namespace: inference
  spec:
    leaderWorkerTemplate:
      leaderTemplate:
        metadata:
          labels:
            app.kubernetes.io/component: llminferenceservice-workload-leader
            app.kubernetes.io/name: deepseek
            app.kubernetes.io/part-of: llminferenceservice
            kserve.io/component: workload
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
            - publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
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
            - --inference-pool=inference/deepseek-inference-pool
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
            - publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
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
  update: 5060s
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:leaderworkerset.x-k8s.io/v1:LeaderWorkerSet::inference/deepseek-kserve-mn
---
deleteBeforeReplace: true
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
- urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:core/v1:ServiceAccount::inference/deepseek-kserve-mn-prefill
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
      pulumi-inference/service: deepseek
      pulumi-inference/side: prefill
    name: deepseek-kserve-mn-prefill
    namespace: inference
  spec:
    leaderWorkerTemplate:
      leaderTemplate:
        metadata:
          labels:
            app.kubernetes.io/component: llminferenceservice-workload-leader-prefill
            app.kubernetes.io/name: deepseek
            app.kubernetes.io/part-of: llminferenceservice
            kserve.io/component: workload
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
            - publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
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
            - publishers/inference/models/deepseek-ai/DeepSeek-R1-0528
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
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:leaderworkerset.x-k8s.io/v1:LeaderWorkerSet::inference/deepseek-kserve-mn-prefill
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    labels:
      app.kubernetes.io/name: chat
      app.kubernetes.io/part-of: llminferenceservice
    name: chat-kserve-pdb
    namespace: inference
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        pulumi-inference/service: chat
        pulumi-inference/side: main
    unhealthyPodEvictionPolicy: AlwaysAllow
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:policy/v1:PodDisruptionBudget::inference/chat-kserve-pdb
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-mn-role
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
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:Role::inference/deepseek-kserve-mn-role
---
deleteBeforeReplace: false
dependsOn:
- urn:pulumi:local::inference::kubernetes:core/v1:NamespacePatch::inference
ignoreChanges: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/name: deepseek
      app.kubernetes.io/part-of: llminferenceservice
    name: deepseek-kserve-mn-rb
    namespace: inference
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: deepseek-kserve-mn-role
  subjects:
  - kind: ServiceAccount
    name: deepseek-kserve-mn
    namespace: inference
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::inference/deepseek-kserve-mn-rb
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload::inference/chat-main
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload::inference/deepseek-main
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService$pulumi-inference:index:Workload::inference/deepseek-prefill
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService::inference/chat
---
deleteBeforeReplace: false
dependsOn: []
ignoreChanges: []
inputs: {}
replaceOnChanges: []
timeouts: {}
urn: urn:pulumi:local::inference::pulumi-inference:index:LLMInferenceService::inference/deepseek
