find_package(Boost REQUIRED)
find_package(doctest REQUIRED)

add_library(bary_test_support STATIC support/main.cpp support/spaces.cpp)
target_include_directories(bary_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR})
target_link_libraries(bary_test_support PUBLIC bary::bary Boost::headers doctest::doctest)
# Tests spend their time in the library; optimising them only slows the build.
target_compile_options(bary_test_support PUBLIC -O1)

find_package(ZLIB REQUIRED)
add_library(fuzz_replay_internals STATIC fuzz/targets.cpp fuzz/formats.cpp fuzz/models.cpp)
bary_unite(fuzz_replay_internals)
target_link_libraries(fuzz_replay_internals PUBLIC bary::bary PRIVATE ZLIB::ZLIB)
target_compile_definitions(fuzz_replay_internals PUBLIC BARY_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(fuzz_replay_internals PUBLIC -O1)
# Only fuzz/run.sh builds this, with clang.
add_executable(bary_fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(bary_fuzzer PRIVATE fuzz_replay_internals -fsanitize=fuzzer)

# The files FOLDER/*_test.cpp make the program FOLDER_tests. The cases of FOLDER/NAME_test.cpp are the test FOLDER_NAME.
add_custom_target(bary_unit_tests)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
set(programs "")
foreach(source IN LISTS sources)
  string(REGEX REPLACE "(.*)/.*" "\\1_tests" program ${source})
  string(REGEX REPLACE "(.*)/(.*)_test.cpp" "\\1_\\2" name ${source})
  if(NOT program IN_LIST programs)
    list(APPEND programs ${program})
    add_executable(${program})
  endif()
  target_sources(${program} PRIVATE ${source})
  # A plugin may offer its test the routines that it does not export, such as gradients.
  target_link_libraries(${program} PRIVATE $<TARGET_NAME_IF_EXISTS:${name}_internals>)
  add_test(NAME ${name} COMMAND ${program} --source-file=*/${source})
  # To doctest, a filter that matches no case is a success.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()
foreach(program IN LISTS programs)
  bary_unite(${program})
  target_link_libraries(${program} PRIVATE bary_test_support)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(bary_unit_tests ${program})
endforeach()

# It sets more threads than there are cores.
find_package(OpenMP REQUIRED COMPONENTS CXX)
target_link_libraries(machine_tests PRIVATE OpenMP::OpenMP_CXX)

# doctest cannot skip a case that has begun. So the cases that need a GPU run only here, where CTest reads their message.
add_test(NAME weights_gpu COMMAND weights_tests --no-skip --test-suite=gpu)
set_tests_properties(weights_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: " FAIL_REGULAR_EXPRESSION "test cases: +0 ")

# The end-to-end tests build these themselves. The target tells the linter how they compile.
add_library(bary_test_plugins OBJECT EXCLUDE_FROM_ALL end_to_end/plugins/plain.c end_to_end/plugins/vowels.c
            end_to_end/plugins/wrapped.cpp end_to_end/plugins/namesakes.cpp end_to_end/plugins/flawed.cpp
            end_to_end/hosts/quiet.cpp frozen/v1/integers.c frozen/v1.1/bits.c ../sdk/template/space/myspace.cpp
            ../sdk/template/encoder/myencoder.cpp)
target_link_libraries(bary_test_plugins PRIVATE bary::bary)

add_executable(bary_rates benchmarks/rates.cpp)
target_link_libraries(bary_rates PRIVATE bary::core)
target_compile_options(bary_rates PRIVATE -O1)

add_executable(bary_records benchmarks/records.cpp)
target_link_libraries(bary_records PRIVATE bary::bary)
target_compile_options(bary_records PRIVATE -O1)
