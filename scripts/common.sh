# shellcheck shell=bash
# Sourced by the other scripts. Moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian's packages are seen by Debian's Python, which need not be the first on PATH.
export MSCSIM_PYTHON=${MSCSIM_PYTHON:-/usr/bin/python3}

# install_packages GROUP: installs those in scripts/packages/GROUP-*.txt that are missing.
install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian: install the equivalents of scripts/packages/$1-*.txt yourself." >&2
    return
  fi
  while read -r package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done < <(sort -u scripts/packages/"$1"-*.txt)
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get -o DPkg::Lock::Timeout=300 -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -o DPkg::Lock::Timeout=300 -qq install -y --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [CMAKE FLAG...]: makes a build folder, unless it exists. Files are compiled in batches, which takes
# a third of the time; MSCSIM_BATCH=1 is quicker for editing one file again and again.
configure() {
  [[ -f $1/build.ninja ]] ||
    cmake -S . -B "$1" -G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE="${MSCSIM_BATCH:-16}" "${@:2}"
}
