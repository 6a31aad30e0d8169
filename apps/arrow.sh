#!/usr/bin/env bash
# Fetches Apache Arrow into build/arrow, and builds bary with the module that reads Parquet and Arrow files.
# Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source apps/setup.sh

fetch_arrow
build build "$@"
