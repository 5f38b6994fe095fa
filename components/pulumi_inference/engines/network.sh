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
