# The simulated job that `msprof-cluster sample` unpacks. The source archive brings it ready made.
set(sample ${CMAKE_BINARY_DIR}/sample.tar.xz)
set(sample_folder ${CMAKE_INSTALL_DATADIR}/msprof-cluster)
file(RELATIVE_PATH to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/msprof-cluster)
set_source_files_properties(src/cli/sample.c PROPERTIES COMPILE_DEFINITIONS MC_PATH_TO_DATA="${to_data}")

if(EXISTS ${CMAKE_SOURCE_DIR}/generated/sample.tar.xz)
  configure_file(generated/sample.tar.xz ${sample} COPYONLY)
else()
  find_package(Python3 3.10 COMPONENTS Interpreter)
  if(NOT Python3_FOUND)
    message(WARNING "Without Python 3.10, `msprof-cluster sample` will have nothing to unpack")
    return()
  endif()
  file(GLOB simulator CONFIGURE_DEPENDS tests/conformance/simulator/*.py)
  add_custom_command(
    OUTPUT ${sample}
    COMMAND Python3::Interpreter -B ${CMAKE_SOURCE_DIR}/scripts/make_sample.py ${sample}
    DEPENDS scripts/make_sample.py ${simulator})
  add_custom_target(sample DEPENDS ${sample})
  add_dependencies(msprof-cluster sample)
endif()
install(FILES ${sample} DESTINATION ${sample_folder})
