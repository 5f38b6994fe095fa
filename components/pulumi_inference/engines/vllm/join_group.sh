for at in "${!flags[@]}"; do
  [[ ${flags[at]} == --*distributed-timeout-seconds=* ]] && ((release < 23)) && unset 'flags[at]'
done
if ((LWS_WORKER_INDEX > 0)); then
  all="${flags[*]} ${extra[*]}" meeting=master port=29501
  [[ $all == *--data-parallel-address* ]] && meeting=data-parallel-rpc
  [[ ${all//_/-} =~ .*--$meeting-port[=\ ]([0-9]+) ]] && port=${BASH_REMATCH[1]}
  # wait_for_leader.sh
fi
