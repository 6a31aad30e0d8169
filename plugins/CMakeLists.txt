# Each folder is a space. They land where the library looks for its bundled plugins.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bary)

add_custom_target(bary_plugins)
add_dependencies(bary_bary bary_plugins)
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${name})
  get_directory_property(targets DIRECTORY ${name} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    bary_unite(${target})
  endforeach()
  add_dependencies(bary_plugins bary_space_${name})
  if(BARY_INSTALL)
    # See apps/package/Install.cmake.
    set_target_properties(bary_space_${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS bary_space_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/bary)
  endif()
endforeach()

# Their private names clash with those of their neighbours.
set_source_files_properties(multilabel/search.cpp ranking/queries.cpp ranking/ratings.cpp
                            DIRECTORY multilabel ranking PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
