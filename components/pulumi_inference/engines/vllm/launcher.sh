if [[ $KSERVE_INFER_ROCE == true ]]; then
  devices= ports= votes=() best=
  for port in "${ROCE_DEVICE_TREE:-/sys/class/infiniband}"/mlx5_*/ports/1; do
    grep -qs ACTIVE "$port/state" || continue
    types=$(grep -ls -- "${KSERVE_INFER_IB_GID_INDEX_GREP:-RoCE v2}" "$port"/gid_attrs/types/*)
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
