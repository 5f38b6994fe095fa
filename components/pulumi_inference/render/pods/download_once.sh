set -eu
uri=$1 folder=$2
shift 2
# Jobs of other stacks may want the same model. Without locks both download it, and the first one counts.
exec 9>"$folder.lock"
flock 9 || true
if [ -d "$folder" ]; then
  if [ -e "$folder/.download-complete" ]; then exit 0; fi
  rm -rf "$folder"
fi
partial="$folder.partial-$SERVICE_NAME"
# Only the hub's client can tell a whole file from a part of one.
case $uri in hf://*) ;; *) rm -rf "$partial" ;; esac
mkdir -p "$partial"
"$@" "$uri" "$partial"
touch "$partial/.download-complete"
chmod -R a+rX "$partial"
mv -T "$partial" "$folder" || [ -e "$folder/.download-complete" ]
rm -rf "$partial"
