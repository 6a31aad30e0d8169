find_package(Boost 1.74 REQUIRED)
find_package(BZip2 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(FastFloat REQUIRED)
find_package(JPEG REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(OpenMP REQUIRED)
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
pkg_check_modules(Exif REQUIRED IMPORTED_TARGET libexif)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(RapidJSON REQUIRED IMPORTED_TARGET RapidJSON)
pkg_check_modules(Stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(Utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
find_library(TIFFXX_LIBRARY tiffxx REQUIRED)

# The headers in core/FOLDER are included as <bary/FOLDER/...>.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/include/bary SYMBOLIC)

# bary_add_library(NAME FOLDER...) builds the sources in those folders, and in the folders below them, as bary::NAME.
function(bary_add_library name)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(bary_${name} SHARED ${sources})
  add_library(bary::${name} ALIAS bary_${name})
  bary_unite(bary_${name})
  # A C++ host is compiled again for each release.
  set_target_properties(bary_${name} PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_include_directories(bary_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_link_libraries(bary_${name} PUBLIC bary::sdk PRIVATE Boost::headers Eigen3::Eigen)
  # Eigen would start threads of its own, beside the one budget.
  target_compile_definitions(bary_${name} PRIVATE EIGEN_DONT_PARALLELIZE)
  target_link_options(bary_${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endfunction()

bary_add_library(core data algebra kernels weights loader model)
target_compile_definitions(bary_core PRIVATE
                           "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_link_libraries(bary_core PRIVATE PkgConfig::OpenBLAS hwy::hwy OpenMP::OpenMP_CXX ZLIB::ZLIB ${CMAKE_DL_LIBS})

bary_add_library(learners learners)
target_link_libraries(bary_learners PUBLIC bary::core)

bary_add_library(select tuning confidence select)
target_link_libraries(bary_select PUBLIC bary::learners)

bary_add_library(io io)
target_link_libraries(bary_io PUBLIC bary::core PRIVATE FastFloat::fast_float ZLIB::ZLIB PkgConfig::Utf8proc
                      JPEG::JPEG PNG::PNG TIFF::TIFF ${TIFFXX_LIBRARY} PkgConfig::Exif PkgConfig::Stb
                      BZip2::BZip2 LibLZMA::LibLZMA PkgConfig::Zstd PkgConfig::RapidJSON)

bary_add_library(report report)
target_link_libraries(bary_report PUBLIC bary::io bary::select PRIVATE fmt::fmt)

bary_add_library(answer answer)
target_link_libraries(bary_answer PUBLIC bary::report)

add_library(bary_bary INTERFACE)
add_library(bary::bary ALIAS bary_bary)
target_link_libraries(bary_bary INTERFACE bary::answer)

# The C interface only ever gains functions, so its version outlasts the releases.
add_library(bary_c SHARED c/interface.cpp)
add_library(bary::c ALIAS bary_c)
set_target_properties(bary_c PROPERTIES OUTPUT_NAME bary SOVERSION 1)
target_include_directories(bary_c PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(bary_c PRIVATE bary::bary)
target_link_options(bary_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)

if(BARY_ARROW AND NOT BARY_SANITIZE)
  add_subdirectory(arrow)
endif()

find_library(DNNL_LIBRARY dnnl)
find_path(DNNL_INCLUDE_DIR dnnl.hpp)
if(BARY_DNNL AND DNNL_LIBRARY AND DNNL_INCLUDE_DIR)
  add_library(bary_dnnl MODULE dnnl/dnnl.cpp)
  target_include_directories(bary_dnnl SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
  target_link_libraries(bary_dnnl PRIVATE bary::core ${DNNL_LIBRARY})
  add_dependencies(bary_bary bary_dnnl)
endif()

if(BARY_CUDA AND NOT BARY_SANITIZE)
  include(CheckLanguage)
  check_language(CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(CMAKE_CUDA_COMPILER AND CUDAToolkit_FOUND)
    add_subdirectory(cuda)
  endif()
endif()
