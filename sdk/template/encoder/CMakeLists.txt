cmake_minimum_required(VERSION 3.22)
project(myencoder CXX)

find_package(bary REQUIRED)
bary_add_encoder(myencoder myencoder.cpp)

enable_testing()
add_test(NAME laws COMMAND bary::cli plugin check $<TARGET_FILE:bary_encoder_myencoder>)
