cmake_minimum_required(VERSION 3.22)
project(myspace CXX)

find_package(bary REQUIRED)
bary_add_plugin(myspace myspace.cpp)

enable_testing()
add_test(NAME laws COMMAND bary::cli plugin check $<TARGET_FILE:bary_space_myspace>)
