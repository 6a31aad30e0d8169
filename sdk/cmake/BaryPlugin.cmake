# bary_add_plugin(NAME SOURCE...) builds the space NAME as NAME.so, under the target name bary_space_NAME.
# bary_add_encoder(NAME SOURCE...) builds the encoder NAME as NAME.encoder.so, under bary_encoder_NAME.
function(bary_add_plugin name)
  _bary_add_module(bary_space_${name} ${name} ${ARGN})
endfunction()

function(bary_add_encoder name)
  _bary_add_module(bary_encoder_${name} ${name}.encoder ${ARGN})
endfunction()

# The version script leaves one exported symbol; hidden visibility alone would still export the standard library's
# templates.
function(_bary_add_module target file)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE bary::sdk)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file}
    PREFIX ""
    LINK_DEPENDS ${exports}
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden)
endfunction()
