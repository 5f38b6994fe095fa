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
