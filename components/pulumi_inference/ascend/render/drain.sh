#!/bin/bash
# Runs before a pod stops: drain.sh SECONDS for an engine, and drain.sh SECONDS PORT for the coordinator.
# First the Services drop the pod.
sleep $(($1 < 5 ? $1 : 5))
[[ $2 ]] || exec bash "$(dirname "${BASH_SOURCE[0]}")/prestop.sh" --max-wait "$1"
# After SIGTERM the coordinator gives its streams only 30 seconds. 01 is the state of an open connection.
open=$(printf '^ *[0-9]+: [0-9A-F]+:%04X [0-9A-F:]+ 01 ' "$2")
while ((SECONDS < $1)) && grep -qsE "$open" /proc/net/tcp /proc/net/tcp6; do sleep 1; done
