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
