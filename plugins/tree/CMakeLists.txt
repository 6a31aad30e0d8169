find_package(hwy REQUIRED)

bary_add_plugin(tree tree.cpp brackets.cpp chart.cpp evalb.cpp grammar.cpp inside.cpp notation.cpp slack.cpp spans.cpp)
target_include_directories(bary_space_tree PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(bary_space_tree PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_link_libraries(bary_space_tree PRIVATE hwy::hwy)
