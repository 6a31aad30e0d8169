# Each folder is a space, and each folder of encoders/ an encoder. They land where the library looks for its bundled
# plugins.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bary)

add_custom_target(bary_plugins)
add_dependencies(bary_bary bary_plugins)
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt encoders/*/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    bary_unite(${target})
  endforeach()
  list(FILTER targets INCLUDE REGEX "^bary_(space|encoder)_")
  foreach(target IN LISTS targets)
    add_dependencies(bary_plugins ${target})
    if(BARY_INSTALL)
      # See apps/package/Install.cmake.
      set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
      install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/bary)
    endif()
  endforeach()
endforeach()
