#!/usr/bin/env bash
# Installs what the tests need, builds, and runs them. Arguments go to CMake.
# The tests on real data run if BARY_DATA names its folder, and are reported as skipped otherwise.
set -euo pipefail
cd "$(dirname "$0")/.."
source apps/setup.sh

install_packages doctest-dev clang locales python3-pytest python3-pytest-xdist python3-numpy python3-pil \
  python3-sklearn time libopenmpi-dev openmpi-bin git make groff-base dpkg-dev file python3-dev python3-venv \
  chromium chromium-driver python3-selenium python3-prometheus-client curl zstd xz-utils bzip2 mmdebstrap
python=${PYTHON:-/usr/bin/python3}
venv=$PWD/build/venv
[[ -x $venv/bin/pip ]] || "$python" -m venv "$venv"
"$venv/bin/pip" install --quiet pybind11 pytest pandas pillow onnx onnxruntime 'tokenizers>=1' huggingface_hub
# Without it, the tests of networks are reported as skipped.
if conda_program >/dev/null; then fetch_onnxruntime; fi
fetch_arrow

# So that pip's build finds the objects of this one in the cache.
export CCACHE_BASEDIR=$PWD CC=${CC:-cc} CXX=${CXX:-c++}
build build -DBARY_TESTS=ON -DBARY_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python" \
  -Dpybind11_DIR="$("$venv/bin/python" -m pybind11 --cmakedir)" "$@"
ctest --test-dir build --output-on-failure --parallel "$(nproc)"
"$python" -m pytest -ra -v -p no:cacheprovider --numprocesses "$(nproc)" tests/end_to_end

wheel=$(apps/wheel.sh "$@" | tail -n 1)
"$venv/bin/pip" install --quiet --force-reinstall --no-deps "$wheel"
"$venv/bin/pip" install --quiet "${wheel}[networks,parquet]"
"$venv/bin/python" -m pytest -ra -p no:cacheprovider tests/python
