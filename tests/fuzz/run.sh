#!/usr/bin/env bash
# run.sh [SECONDS [TARGET...]] runs libFuzzer on each target, by default on all for three minutes, under ASan and UBSan.
# An input that finds a fault lands in found/TARGET. Mend the fault, name the file after it, and commit it as a test.
set -euo pipefail
cd "$(dirname "$0")/../.."
source apps/setup.sh

install_packages doctest-dev clang libclang-rt-dev libomp-dev llvm
CC=clang CXX=clang++ cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS='-O1 -g1 -D_GLIBCXX_ASSERTIONS' -DBARY_SANITIZE=address,undefined,fuzzer-no-link -DBARY_MPI=OFF
cmake --build build-fuzz --parallel "$(nproc)" --target bary_fuzzer

seconds=${1:-180} targets=("${@:2}") status=0
((${#targets[@]} > 0)) || mapfile -t targets < <(build-fuzz/bin/bary_fuzzer)
for target in "${targets[@]}"; do
  corpus=build-fuzz/corpus/$target
  mkdir -p "$corpus" "tests/fuzz/found/$target"
  if BARY_FUZZ=$target build-fuzz/bin/bary_fuzzer "$corpus" -max_total_time="$seconds" -timeout=20 -rss_limit_mb=4096 \
    -artifact_prefix="tests/fuzz/found/$target/" -report_slow_units=20 2>"$corpus.log"; then
    echo "$target: $(tail -n 1 "$corpus.log")"
  else
    echo "$target: a fault; see $corpus.log"
    status=1
  fi
done
exit "$status"
