# Unless the user has chosen: code for each generation that the toolkit knows, and PTX for those to come.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS} AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.23)
  set(CMAKE_CUDA_ARCHITECTURES all-major)
endif()
enable_language(CUDA)

add_library(bary_cuda MODULE backend.cpp kernels.cu)
set_target_properties(bary_cuda PROPERTIES CUDA_STANDARD 17 CUDA_EXTENSIONS OFF)
target_compile_options(bary_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>)
target_link_libraries(bary_cuda PRIVATE bary::core CUDA::cudart_static CUDA::cublas CUDA::cusolver)
