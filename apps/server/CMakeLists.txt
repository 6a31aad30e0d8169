find_package(Threads REQUIRED)

# The page is compiled in.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)
file(READ page.html page)
file(CONFIGURE OUTPUT generated/page.hpp @ONLY CONTENT "inline constexpr const char* kPage = R\"page(@page@)page\";\n")

add_library(bary_server STATIC http.cpp live_model.cpp metrics.cpp service.cpp)
bary_unite(bary_server)
# Beast takes longer to compile than all the rest.
set_source_files_properties(http.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(bary_server PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/.. PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_options(bary_server PRIVATE -O2)
target_link_libraries(bary_server PUBLIC bary::bary PRIVATE Boost::headers Threads::Threads)
