find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.12 CONFIG REQUIRED)

# In a wheel, the package's folder is the prefix of a whole installation.
pybind11_add_module(_core NO_EXTRAS batch.cpp engine.cpp examples.cpp module.cpp python_space.cpp)
bary_unite(_core)
target_link_libraries(_core PRIVATE bary::bary)
target_compile_definitions(_core PRIVATE BARY_VERSION="${PROJECT_VERSION}")
target_compile_options(_core PRIVATE -O1)
if(SKBUILD)
  set_target_properties(_core PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/lib)
  install(TARGETS _core DESTINATION .)
endif()
