cmake_minimum_required(VERSION 3.18)
project(msprof-cluster VERSION 0.1.0 LANGUAGES C)

option(MC_WERROR "Treat warnings as errors" OFF)
option(MC_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
set(MC_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

# Everything but main(), so that tests and benchmarks link the same code.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/cli/main\\.c$")
add_library(core STATIC ${sources})
target_include_directories(core PUBLIC src)
target_compile_definitions(core PUBLIC _GNU_SOURCE MC_VERSION="${PROJECT_VERSION}")
target_link_libraries(core PUBLIC dependencies)

add_executable(msprof-cluster src/cli/main.c)
target_link_libraries(msprof-cluster PRIVATE core)

include(cmake/Page.cmake)
include(cmake/Install.cmake)
include(cmake/Recipes.cmake)
include(cmake/Sample.cmake)
include(cmake/Tests.cmake)
