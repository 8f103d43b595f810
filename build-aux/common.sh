# Shared by the scripts in this folder. Sets $root to the top of the source tree.
root=$(cd "$(dirname "$0")/.." && pwd)

# The Debian packages of one section of packages.txt, one to a line.
list_packages() {
  awk -v section="[$1]" '/^\[/ { on = $1 == section; next } on { sub(/#.*/, ""); for (i = 1; i <= NF; i++) print $i }' \
    "$root/build-aux/packages.txt"
}

is_installed() {
  [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -cx installed)" != 0 ]
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages SECTION...: installs what is missing. A name that starts with "?" is left out
# where the distribution does not have it.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu: install the packages of build-aux/packages.txt yourself." >&2
    return
  fi
  missing= required=
  for name in $(set -f; for section; do list_packages "$section"; done | tr '?' '%'); do
    is_installed "${name#%}" && continue
    missing="$missing $name"
    [ "$name" = "${name#%}" ] && required=yes
  done
  [ -z "$required" ] || as_root apt-get update -qq
  wanted=
  for name in $missing; do
    if [ "$name" = "${name#%}" ] || apt-get install --simulate "${name#%}" 2>/dev/null | grep -q '^Inst'; then
      wanted="$wanted ${name#%}"
    fi
  done
  [ -n "$wanted" ] || return 0
  echo "Installing:$wanted" >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $wanted >&2
}

# configure NAME OPTION...: sets up _build/NAME unless that has been done, and sets $build to it.
configure() {
  build=$root/_build/$1
  shift
  [ -f "$build/build.ninja" ] || meson setup "$build" "$root" "$@" >&2
}
