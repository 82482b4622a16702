#!/usr/bin/env bash
# Usage: pip_install.sh BUILD_DIR, after CTest has written the sample logs there.
# Installs the package from a folder and from git, each into a clean environment, and runs an
# example with each. With ccache, the library is compiled at most once.
set -euo pipefail
samples=$(realpath "$1/samples/lidar")
root=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# pip clones into TMPDIR, so both trees lie at one depth and share their compiled objects.
export TMPDIR=$work CCACHE_BASEDIR=$work SKBUILD_BUILD_DIR=build
if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi
unset PYTHONPATH
git clone --quiet "$root" "$work/source"

install_and_run() {
  python3 -m venv --clear "$work/venv"
  (cd "$work/source" && "$work/venv/bin/pip" install --quiet --disable-pip-version-check "$1")
  rm -rf "$work/source/build"
  (cd "$work" && venv/bin/python "$root/examples/$2" "$samples" | tail -n 1)
}
install_and_run . lidar.py
install_and_run "changedet[bags] @ git+file://$work/source" bag.py
"$work/venv/bin/changedet-bag" --help >/dev/null
