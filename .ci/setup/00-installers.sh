# What the other set-up scripts install with. Both do nothing where the packages are already there.

TOOLS="${HALYARD_CI_TOOLS:-$HOME/.cache/halyard-ci}"

# debian PACKAGE…
debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# conda_forge NAME PACKAGE…  installs into $TOOLS/NAME
conda_forge() {
  local prefix="$TOOLS/$1"
  shift
  [ "$(cat "$prefix/.packages" 2>/dev/null)" = "$*" ] && return
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null
  echo "$*" >"$prefix/.packages"
}
