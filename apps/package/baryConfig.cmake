# bary::sdk for plugins, with the function bary_add_plugin; bary::core and bary::bary for hosts; bary::c for those in C; bary::cli.
include(${CMAKE_CURRENT_LIST_DIR}/baryTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/BaryPlugin.cmake)
