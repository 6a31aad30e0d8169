# Built where ONNX Runtime is found: on the system, or where apps/networks.sh puts it.
set(BARY_ONNXRUNTIME ${PROJECT_SOURCE_DIR}/build/onnxruntime CACHE PATH "A folder with ONNX Runtime's include/ and lib/")
if(NOT BARY_NETWORKS OR BARY_SANITIZE)
  return()
endif()
find_path(headers onnxruntime_cxx_api.h HINTS ${BARY_ONNXRUNTIME}/include NO_CACHE
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(runtime NAMES libonnxruntime.so.1 onnxruntime HINTS ${BARY_ONNXRUNTIME}/lib NO_CACHE)
if(NOT headers OR NOT runtime)
  return()
endif()

find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
bary_add_encoder(network folder.cpp network.cpp picture_network.cpp runtime.cpp session.cpp text_network.cpp
                 tokenizer.cpp)
target_include_directories(bary_encoder_network SYSTEM PRIVATE ${headers})
target_link_libraries(bary_encoder_network PRIVATE ${CMAKE_DL_LIBS} nlohmann_json::nlohmann_json OpenSSL::Crypto
                      PkgConfig::Utf8proc)

# A library that the system does not have travels beside the plugin. A wheel leaves it to the package onnxruntime.
cmake_path(IS_PREFIX BARY_ONNXRUNTIME ${runtime} is_private)
if(is_private AND NOT SKBUILD)
  configure_file(${runtime} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libonnxruntime.so.1 COPYONLY)
  if(BARY_INSTALL)
    install(FILES ${runtime} DESTINATION ${CMAKE_INSTALL_LIBDIR}/bary)
    install(FILES ${BARY_ONNXRUNTIME}/LICENSE ${BARY_ONNXRUNTIME}/ThirdPartyNotices.txt
            DESTINATION ${CMAKE_INSTALL_DOCDIR}/onnxruntime OPTIONAL)
  endif()
endif()
