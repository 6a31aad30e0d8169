find_package(PkgConfig REQUIRED)
pkg_check_modules(Utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
bary_add_encoder(text text.cpp)
target_link_libraries(bary_encoder_text PRIVATE PkgConfig::Utf8proc)
