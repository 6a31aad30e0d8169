#!/usr/bin/env bash
# Installs the peers, builds, and prints the tables of docs/figures.md. Arguments name scripts; by default all run.
# BARY_DATA names the folder of data sets. Plots go to build/benchmarks.
set -euo pipefail
cd "$(dirname "$0")/../.."
source apps/setup.sh

install_packages doctest-dev python3-dev python3-venv time dataset-fashion-mnist liblinear-tools wrk
fetch_onnxruntime
build build -DBARY_TESTS=ON >&2
folder=$PWD/build/benchmarks
[[ -x $folder/bin/pip ]] || python3 -m venv "$folder"
"$folder/bin/pip" install --quiet scikit-learn matplotlib pot python-crfsuite lightgbm catboost pandas \
  huggingface_hub onnx safetensors scikit-surprise ufal.udpipe fastapi 'uvicorn[standard]'
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) "$folder/bin/pip" install --quiet --config-settings build-dir=build-wheel .

# They would keep each side's OpenBLAS from its best kernels.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE

scripts=("$@")
(($# > 0)) || mapfile -t scripts < <(grep -l '^if __name__' tests/benchmarks/*.py | xargs basename -s .py)
status=0
for name in "${scripts[@]}"; do
  script=tests/benchmarks/${name%.py}.py plot=()
  if grep -q 'PLOT.png' "$script"; then plot=("$folder/${name%.py}.png"); fi
  printf '\n## %s\n\n' "${name%.py}"
  "$folder/bin/python" "$script" "${plot[@]}" || status=1
done
exit "$status"
