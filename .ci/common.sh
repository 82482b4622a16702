# shellcheck shell=bash
# What the steps share. Each works from the project's root and builds under build-ci/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export JOBS=${JOBS:-$(nproc)}
export CMAKE_BUILD_PARALLEL_LEVEL=$JOBS CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=ccache
export PATH=$PWD/build-ci/venv/bin:$PATH

mirror=http://deb.debian.org/debian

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

# unpack_debian_sources FOLDER RELEASE PACKAGE... puts each in FOLDER/PACKAGE, and keeps it for the next run.
unpack_debian_sources() {
  local folder=$1 package
  [[ -e $folder/.complete ]] && return
  rm -rf "$folder" && mkdir -p "$folder/lists/partial"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$folder/sources.list"
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$folder/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$folder/lists" -o Dir::Cache="$folder")
  "${apt[@]}" update
  for package in "${@:3}"; do
    (cd "$folder" && "${apt[@]}" source --download-only "$package" && dpkg-source --skip-patches -x "$package"_*.dsc "$package")
  done
  touch "$folder/.complete"
}
