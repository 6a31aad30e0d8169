# Run by CPack. The package depends on what the command, the libraries and the plugins load. CPack's own scan would add
# MPI, CUDA, oneDNN and Arrow, which only the optional modules need.
set(scratch ${CPACK_BARY_BUILD}/_CPack_Packages/depends)
file(WRITE ${scratch}/debian/control "")
file(GLOB binaries ${CPACK_BARY_BUILD}/bin/bary ${CPACK_BARY_BUILD}/lib/*.so ${CPACK_BARY_BUILD}/lib/bary/*.so)
list(FILTER binaries EXCLUDE REGEX "libbary_(mpi|cuda|dnnl|arrow).so$")
execute_process(COMMAND dpkg-shlibdeps --ignore-missing-info --warnings=0 -l${CPACK_BARY_BUILD}/lib -O ${binaries}
                WORKING_DIRECTORY ${scratch} OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "shlibs:Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${found}")
