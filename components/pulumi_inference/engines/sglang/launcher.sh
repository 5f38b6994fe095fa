# network.sh
flags=(--model-path "$1") port=
while [[ $MODEL_INIT_MODE == async && ! -e $1 ]]; do sleep 1; done
shift
while flag=$1; shift && [[ $flag != -- ]]; do
  case $flag in
    --dist-init-addr=@leader:*)
      port=${flag##*:} leader=$(resolve "$LWS_LEADER_ADDRESS")
      [[ $leader == *:* ]] && leader=[$leader]
      flag=${flag%@*}$leader:$port ;;
    --node-rank=@index*) flag=${flag%@*}$LWS_WORKER_INDEX ;;
  esac
  flags+=("$flag")
done
set -f
eval "extra=($SGLANG_ADDITIONAL_ARGS $*
)" || exit
if [[ $port ]] && ((LWS_WORKER_INDEX > 0)); then
  # wait_for_leader.sh
fi
exec python3 -m sglang.launch_server "${flags[@]}" "${extra[@]}"
