find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(hwy REQUIRED)
find_path(LEMON_HEADERS lemon/network_simplex.h REQUIRED)

add_library(plugins_histogram_internals STATIC
  barycentre.cpp grid_flow.cpp ground.cpp kde.cpp lanes.cpp maps.cpp newton.cpp quantiles.cpp sinkhorn.cpp
  smooth_maps.cpp transport.cpp)
target_include_directories(plugins_histogram_internals PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(plugins_histogram_internals SYSTEM PRIVATE ${LEMON_HEADERS})
target_compile_definitions(plugins_histogram_internals PRIVATE LEMON_ONLY_TEMPLATES
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_link_libraries(plugins_histogram_internals PUBLIC bary::sdk PRIVATE Eigen3::Eigen hwy::hwy)
set_target_properties(plugins_histogram_internals PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden)

bary_add_plugin(histogram histogram.cpp options.cpp)
target_link_libraries(bary_space_histogram PRIVATE plugins_histogram_internals)
