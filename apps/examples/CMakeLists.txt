# This folder also builds alone, against an installed bary.
cmake_minimum_required(VERSION 3.22)
project(bary_examples C CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(bary REQUIRED)
endif()

set(hosts host server)
if(NOT PROJECT_IS_TOP_LEVEL)
  list(APPEND hosts complete)  # it draws with the checkout's own headers
endif()
foreach(name IN LISTS hosts)
  add_executable(bary_example_${name} ${name}.cpp)
  target_link_libraries(bary_example_${name} PRIVATE bary::bary)
endforeach()

add_executable(bary_example_answer answer.c)
target_link_libraries(bary_example_answer PRIVATE bary::c)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/spaces)
bary_add_plugin(rotation spaces/rotation.cpp)
bary_add_plugin(tagger spaces/tagger.cpp)
bary_add_plugin(words spaces/words.c)
bary_add_plugin(graph spaces/graph.cpp)
