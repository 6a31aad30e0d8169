#!/usr/bin/env bash
# Fetches ONNX Runtime into build/onnxruntime, and builds bary with the encoder of pretrained networks.
# Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source apps/setup.sh

fetch_onnxruntime
build build "$@"
build/bin/bary encoders network
