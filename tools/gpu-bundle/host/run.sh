#!/bin/sh
# Tests and benchmarks Halyard on this machine's GPU. See --help.
set -e
bundle=$(cd "$(dirname "$0")" && pwd)

# Dawn needs the Vulkan loader, which hosts with no display often lack.
if ! PATH="$PATH:/sbin" ldconfig -p 2>/dev/null | grep -q libvulkan.so.1; then
  export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$bundle/lib"
fi
exec "$bundle/bin/node" "$bundle/node_modules/@halyard/gpu-bundle/dist/prove.js" "$@"
