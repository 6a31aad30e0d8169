# Built where apps/arrow.sh has put the headers and the libraries of the makers' wheel.
set(BARY_PYARROW ${PROJECT_SOURCE_DIR}/build/arrow CACHE PATH "A folder with the include/ and the libraries of pyarrow")
file(GLOB libraries ${BARY_PYARROW}/libarrow.so.* ${BARY_PYARROW}/libparquet.so.*)
if(NOT libraries)
  return()
endif()

add_library(bary_arrow MODULE columns.cpp reader.cpp)
bary_unite(bary_arrow)
target_include_directories(bary_arrow SYSTEM PRIVATE ${BARY_PYARROW}/include)
target_compile_options(bary_arrow PRIVATE -O1)  # its time is spent in Arrow
target_link_libraries(bary_arrow PRIVATE bary::io ${libraries})
add_dependencies(bary_bary bary_arrow)

# The libraries travel in a folder beside the module. A wheel leaves them to the package pyarrow.
if(SKBUILD)
  set(folder ../../pyarrow)
else()
  set(folder bary/arrow)
  file(COPY ${libraries} DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${folder})
endif()
set_target_properties(bary_arrow PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;$ORIGIN/${folder}")
if(BARY_INSTALL)
  install(TARGETS bary_arrow DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
if(BARY_INSTALL AND NOT SKBUILD)
  install(FILES ${libraries} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${folder})
  install(FILES ${BARY_PYARROW}/LICENSE.txt ${BARY_PYARROW}/NOTICE.txt DESTINATION ${CMAKE_INSTALL_DOCDIR}/arrow OPTIONAL)
endif()
