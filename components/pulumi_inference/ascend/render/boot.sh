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
