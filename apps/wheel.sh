#!/usr/bin/env bash
# Builds dist/bary-*.whl, which carries its libraries and so installs without a compiler. It suits the Python that
# PYTHON names, on any Linux whose C and C++ libraries are as new as this machine's. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source apps/setup.sh

install_packages python3-dev python3-venv
fetch_arrow
if conda_program >/dev/null; then fetch_onnxruntime; else echo "This wheel will have no networks." >&2; fi
python=${PYTHON:-/usr/bin/python3}
tools=$PWD/build/wheel-tools
scratch=$PWD/build/wheel-scratch
rm -rf "$scratch"
"$python" -m venv "$tools"
"$tools/bin/pip" install --quiet auditwheel patchelf wheel
export PATH=$tools/bin:$PATH

# The modules for CUDA and MPI must match the libraries of the machine that runs them.
CMAKE_ARGS="-DBARY_CUDA=OFF -DBARY_MPI=OFF $*" CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) \
  pip wheel --quiet --no-deps --config-settings build-dir=build-wheel --wheel-dir "$scratch" .

# The libraries that it will carry come with their licences.
wheel unpack --dest "$scratch/unpacked" "$scratch"/bary-*.whl >/dev/null
package=$(echo "$scratch"/unpacked/bary-*/bary)
mkdir "$package/share/doc/bary/licences"
{ find "$package" -type f -name '*.so*' -print0 | xargs -0 ldd "$package/bin/bary" || true; } |
  sed -En 's|.* => (/usr)?(/lib/[^ ]*) .*|*\2|p' | sort -u | xargs -d '\n' dpkg-query --search | cut -d : -f 1 | sort -u |
  while read -r name; do cp "/usr/share/doc/$name/copyright" "$package/share/doc/bary/licences/$name"; done
wheel pack --dest-dir "$scratch" "$(dirname "$package")" >/dev/null

# Arrow's libraries come with the extra `parquet`.
rm -f dist/bary-*.whl
auditwheel repair --exclude 'libarrow.so.*' --exclude 'libparquet.so.*' --wheel-dir dist "$scratch"/bary-*.whl 2>"$scratch/log" ||
  { cat "$scratch/log" >&2 && exit 1; }
rm -r "$scratch"
ls dist/bary-*.whl
