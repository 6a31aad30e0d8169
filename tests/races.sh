#!/usr/bin/env bash
# Runs the threaded code under ThreadSanitizer. Clang's OpenMP, with its tool Archer, shows it OpenMP's barriers.
set -euo pipefail
cd "$(dirname "$0")/.."
source apps/setup.sh

install_packages doctest-dev clang libclang-rt-dev libomp-dev llvm python3-pytest python3-numpy python3-pil
CC=clang CXX=clang++ cmake -S . -B build-races -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS='-O1 -g1' -DBARY_SANITIZE=thread -DBARY_MPI=OFF
cmake --build build-races --parallel "$(nproc)" --target bary_cli bary_plugins model_tests weights_tests

export TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1' OMP_WAIT_POLICY=passive
OMP_TOOL_LIBRARIES=$(llvm-config --libdir)/libarcher.so
export OMP_TOOL_LIBRARIES BARY_PROGRAM=$PWD/build-races/bin/bary
ctest --test-dir build-races --output-on-failure --tests-regex '^(model_file|weights_solvers)$'
"${PYTHON:-/usr/bin/python3}" -m pytest -p no:cacheprovider tests/end_to_end/test_{learner_table,confidence,files,columns}.py
