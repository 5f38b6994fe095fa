# network.sh
version=$(vllm --version 2>/dev/null | tail -n 1) release=0 leader= flags=() last=()
[[ ${version##* } =~ ^v?([0-9]+)\.([0-9]+) ]] && release=$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
while [[ $MODEL_INIT_MODE == async && ! -e $1 ]]; do sleep 1; done
while flag=$1; shift && [[ $flag != -- ]]; do
  case $flag in
    --data-parallel-address=@leader | --master-addr=@leader)
      flag=${flag%@*}${leader:=$(resolve "$LWS_LEADER_ADDRESS")} ;;
    --data-parallel-start-rank=@index* | --node-rank=@index*)
      flag=${flag%@*}$((LWS_WORKER_INDEX * ${flag##*\*})) ;;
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
