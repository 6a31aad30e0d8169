# shellcheck shell=bash
# Functions that the quick start, the tests and CI share. Source it from the root of the checkout.

build_packages=(
  g++ cmake ninja-build ccache pkg-config
  libboost-dev libboost-program-options-dev libboost-serialization-dev
  libeigen3-dev libopenblas-openmp-dev liblapacke-dev libhwy-dev liblemon-dev
  zlib1g-dev libfast-float-dev libfmt-dev nlohmann-json3-dev libpng-dev libjpeg-dev libtiff-dev
  libexif-dev libstb-dev libutf8proc-dev libdnnl-dev
  rapidjson-dev libzstd-dev liblzma-dev libbz2-dev
)

# install_packages [PACKAGE...]: those that the build needs and those named, if any is missing.
install_packages() {
  local wanted=("${build_packages[@]}" "$@") missing=() as_root=() package
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Make sure that you have the likes of: ${wanted[*]}" >&2
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Ask an administrator to run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian 12 has no ONNX Runtime. The headers are conda-forge's, whose own library needs a newer libstdc++, so the
# library is that of the makers' wheel.
fetch_onnxruntime() {
  local version=1.24.2 folder=$PWD/build/onnxruntime scratch=$PWD/build/onnxruntime-download conda
  install_packages libssl-dev python3-venv
  [[ ! -f $folder/lib/libonnxruntime.so.1 ]] || return 0
  conda=$(conda_program)
  rm -rf "$scratch"
  mkdir -p "$scratch" "$folder/lib"
  (
    cd "$scratch" || exit
    CONDA_PKGS_DIRS=$PWD/packages "$conda" create --yes --quiet --no-deps --prefix "$PWD/headers" \
      --override-channels --channel conda-forge "onnxruntime-cpp=$version=*_cpu"
    "${PYTHON:-/usr/bin/python3}" -m venv venv
    venv/bin/pip download --quiet --no-deps --only-binary :all: "onnxruntime==$version"
    cmake -E tar xf onnxruntime-*.whl
    cp -r headers/include onnxruntime/LICENSE onnxruntime/ThirdPartyNotices.txt "$folder"
    mv "onnxruntime/capi/libonnxruntime.so.$version" "$folder/lib/libonnxruntime.so.1"
  )
  rm -r "$scratch"
}

# Debian has no Apache Arrow, and the makers' wheel has both its headers and its libraries. The module works with
# one major version, which pyproject.toml names.
fetch_arrow() {
  local folder=$PWD/build/arrow scratch=$PWD/build/arrow-download wanted
  wanted=$(grep -o 'pyarrow==[0-9]*\.\*' pyproject.toml)
  [[ ! -f $folder/version || $(<"$folder/version") != "$wanted" ]] || return 0
  install_packages python3-venv
  rm -rf "$scratch" "$folder"
  mkdir -p "$scratch" "$folder"
  (
    cd "$scratch" || exit
    "${PYTHON:-/usr/bin/python3}" -m venv venv
    venv/bin/pip download --quiet --no-deps --only-binary :all: "$wanted"
    cmake -E tar xf pyarrow-*.whl
    mv pyarrow/include pyarrow/libarrow.so.* pyarrow/libparquet.so.* pyarrow-*.dist-info/licenses/* "$folder"
  )
  echo "$wanted" >"$folder/version"
  rm -r "$scratch"
}

conda_program() {
  type -P micromamba || type -P mamba || type -P conda || {
    echo "Networks need the headers of ONNX Runtime from conda-forge: install micromamba, mamba or conda." >&2
    return 1
  }
}

# build FOLDER [CMAKE_OPTION...]
build() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:2}"
  cmake --build "$1" --parallel "$(nproc)"
}
