# The system's libraries. Large ones that few runs use are loaded on demand (src/base/dynlib.h), and only their
# headers are needed here.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LINKED REQUIRED IMPORTED_TARGET sqlite3 jansson)
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)
pkg_check_modules(HEADERS_ONLY REQUIRED libxxhash>=0.8.0 zlib libarchive libcurl libsodium libmicrohttpd)
find_path(XLSXWRITER_INCLUDE_DIR xlsxwriter.h REQUIRED)

add_library(dependencies INTERFACE)
target_include_directories(dependencies SYSTEM INTERFACE ${HEADERS_ONLY_INCLUDE_DIRS})
target_include_directories(dependencies SYSTEM INTERFACE ${XLSXWRITER_INCLUDE_DIR})
target_link_libraries(dependencies INTERFACE PkgConfig::LINKED PkgConfig::MSGPACK Threads::Threads ${CMAKE_DL_LIBS} m)

pkg_check_modules(ZMQ REQUIRED libzmq>=4.2)
set_source_files_properties(src/proto/link.c PROPERTIES INCLUDE_DIRECTORIES "${ZMQ_INCLUDE_DIRS}")
