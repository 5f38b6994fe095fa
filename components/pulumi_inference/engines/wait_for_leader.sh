  trap 'exit 143' TERM
  if [[ -e /tmp/joined-$POD_UID ]]; then
    echo "This pod's group has ended, and it must not join the next one"
    while :; do sleep 1; done
  fi
  echo "Waiting for the leader at $LWS_LEADER_ADDRESS:$port"
  until timeout 5 bash -c ': <"/dev/tcp/$0/$1"' "$LWS_LEADER_ADDRESS" "$port" 2>/dev/null; do sleep 1; done
  [[ $POD_UID ]] && : >"/tmp/joined-$POD_UID"
