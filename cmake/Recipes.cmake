# Recipes in C: the symbols that the program exports to them, and what they are built against.
set(header ${CMAKE_SOURCE_DIR}/include/msprof-cluster/recipe.h)
target_include_directories(core PUBLIC include)

# Exactly the header's functions, and each even if no built-in mode calls it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(STRINGS ${header} declarations REGEX "^(void|bool|char|const|double|int64_t|size_t|struct) [^(]*\\(")
set(exported "")
foreach(declaration IN LISTS declarations)
  if(declaration MATCHES "([a-z_]+)\\(")
    string(APPEND exported "  ${CMAKE_MATCH_1};\n")
    target_link_options(msprof-cluster PRIVATE LINKER:--undefined=${CMAKE_MATCH_1})
  endif()
endforeach()
file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/exported.list CONTENT "{\n${exported}};\n")
target_link_options(msprof-cluster PRIVATE LINKER:--dynamic-list=${CMAKE_BINARY_DIR}/exported.list)
set_property(TARGET msprof-cluster APPEND PROPERTY LINK_DEPENDS ${CMAKE_BINARY_DIR}/exported.list)

install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/msprof-cluster)
install(DIRECTORY examples/recipes DESTINATION ${CMAKE_INSTALL_DATADIR}/msprof-cluster/examples)

# Both packages find the header from their own place, so that an installation can be moved.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(GENERATE OUTPUT ${CMAKE_BINARY_DIR}/msprof-cluster.pc CONTENT
"includedir=\${pcfiledir}/${to_headers}

Name: msprof-cluster
Description: The header for msprof-cluster recipes written in C
Version: ${PROJECT_VERSION}
Cflags: -I\${includedir}
")
install(FILES ${CMAKE_BINARY_DIR}/msprof-cluster.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

add_library(recipe INTERFACE)
target_include_directories(recipe INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/msprof-cluster)
install(TARGETS recipe EXPORT package)
install(EXPORT package NAMESPACE msprof-cluster:: FILE msprof-cluster-config.cmake DESTINATION ${package_folder})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(msprof-cluster-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_BINARY_DIR}/msprof-cluster-config-version.cmake DESTINATION ${package_folder})

# The example is compiled here too, so that it keeps up with the header and gets linted.
add_library(example_recipe OBJECT examples/recipes/stream_gaps/stream_gaps.c)
target_include_directories(example_recipe PRIVATE include)
