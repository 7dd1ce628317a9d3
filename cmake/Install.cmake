# The binary, and the man page and completion that it prints from its own flag tables.
foreach(kind IN ITEMS man bash)
  add_custom_command(
    OUTPUT msprof-cluster.${kind}
    COMMAND msprof-cluster manual ${kind} > msprof-cluster.${kind}
    DEPENDS msprof-cluster)
endforeach()
add_custom_target(manual ALL DEPENDS msprof-cluster.man msprof-cluster.bash)

install(TARGETS msprof-cluster)
install(DIRECTORY deploy/ DESTINATION ${CMAKE_INSTALL_DATADIR}/msprof-cluster USE_SOURCE_PERMISSIONS)
install(FILES ${CMAKE_BINARY_DIR}/msprof-cluster.man DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME msprof-cluster.1)
install(FILES ${CMAKE_BINARY_DIR}/msprof-cluster.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME msprof-cluster)
install(FILES LICENSE README.md README.zh.md CONTRIBUTING.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
