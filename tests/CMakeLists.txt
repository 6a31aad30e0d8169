find_package(Boost REQUIRED)
find_package(doctest REQUIRED)

add_library(bary_test_support STATIC support/main.cpp support/spaces.cpp)
target_include_directories(bary_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR})
target_link_libraries(bary_test_support PUBLIC bary::bary Boost::headers doctest::doctest)
# Tests spend their time in the library; optimising them only slows the build.
target_compile_options(bary_test_support PUBLIC -O1)

find_package(ZLIB REQUIRED)
add_library(fuzz_replay_internals STATIC fuzz/targets.cpp fuzz/formats.cpp fuzz/models.cpp)
target_link_libraries(fuzz_replay_internals PUBLIC bary::bary PRIVATE ZLIB::ZLIB)
target_compile_definitions(fuzz_replay_internals PUBLIC BARY_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(fuzz_replay_internals PUBLIC -O1)
# Only fuzz/run.sh builds this, with clang.
add_executable(bary_fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(bary_fuzzer PRIVATE fuzz_replay_internals -fsanitize=fuzzer)

# Each FOLDER/NAME_test.cpp is the program and the test FOLDER_NAME.
add_custom_target(bary_unit_tests)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "(.*)/(.*)_test.cpp" "\\1_\\2" name ${source})
  add_executable(${name} ${source})
  # A plugin may offer its test the routines that it does not export, such as gradients.
  target_link_libraries(${name} PRIVATE bary_test_support $<TARGET_NAME_IF_EXISTS:${name}_internals>)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(bary_unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endforeach()

# The end-to-end tests build these themselves. The target tells the linter how they compile.
add_library(bary_test_plugins OBJECT EXCLUDE_FROM_ALL end_to_end/plugins/plain.c end_to_end/plugins/wrapped.cpp
            end_to_end/plugins/flawed.cpp end_to_end/hosts/quiet.cpp frozen/v1/integers.c ../sdk/template/myspace.cpp)
target_link_libraries(bary_test_plugins PRIVATE bary::bary)

add_executable(bary_rates benchmarks/rates.cpp)
target_link_libraries(bary_rates PRIVATE bary::core)
target_compile_options(bary_rates PRIVATE -O1)
