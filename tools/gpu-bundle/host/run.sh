#!/bin/sh
# Tests and benchmarks Halyard on this machine's GPU. See --help.
set -e
bundle=$(cd "$(dirname "$0")" && pwd)

# Each folder holds the one library that it is named for. The host's own comes first, where it has one.
for folder in "$bundle"/lib/*; do
  if ! PATH="$PATH:/sbin" ldconfig -p 2>/dev/null | grep -qF "${folder##*/}"; then
    export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder"
  fi
done
exec "$bundle/bin/node" "$bundle/node_modules/@halyard/gpu-bundle/dist/prove.js" "$@"
