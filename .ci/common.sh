# shellcheck shell=bash
# What the steps share. Each works from the project's root and builds under build-ci/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export JOBS=${JOBS:-$(nproc)}
export CMAKE_BUILD_PARALLEL_LEVEL=$JOBS CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=ccache
export PATH=$PWD/build-ci/venv/bin:$PATH

fail() {
  echo "$*" >&2
  exit 1
}

# The project's files that match, committed or not.
files() { git ls-files --cached --others --exclude-standard -- "$@"; }

# configure NAME FLAGS [cmake options]. One unit for each target halves the time to compile.
configure() {
  cmake -S . -B "build-ci/$1" -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$2" -DCMAKE_C_FLAGS="$2" \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "${@:3}" >/dev/null
}

# Sets $scratch to a folder outside the checkout that lasts as long as the step.
make_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
}
