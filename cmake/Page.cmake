# The pages of web/, bundled and put into the binary. Ready-made ones in web/dist, where a source archive has them, or
# in MC_PAGES need no Node.js. Without either, all else is built, and `report` writes Markdown.
set(MC_PAGES "" CACHE PATH "A folder with the pages that `node web/build.js FOLDER` made, or `none` to build without")

set(web ${CMAKE_SOURCE_DIR}/web)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${web}/src ${web}/src/*/main.ts)
list(TRANSFORM entries REPLACE "/main\\.ts$" ".html" OUTPUT_VARIABLE page_files)

# Sets `result` to whether Node.js and the packages of the lock file are there, installing those if need be.
function(prepare_node result)
  set(${result} FALSE PARENT_SCOPE)
  find_program(NODE NAMES node nodejs)
  if(NODE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web}/package-lock.json)
    execute_process(COMMAND ${NODE} ${web}/install.js RESULT_VARIABLE status)
    if(status EQUAL 0)
      set(${result} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

set(pages "")
if(MC_PAGES MATCHES "(^|/)none$" OR MC_FUZZ)
  message(STATUS "Building without the report page")
elseif(MC_PAGES)
  get_filename_component(pages ${MC_PAGES} ABSOLUTE)
elseif(EXISTS ${web}/dist/report.html)
  message(STATUS "Taking the ready-made pages in web/dist, and not web/src")
  set(pages ${web}/dist)
else()
  prepare_node(has_node)
  if(has_node)
    set(pages ${CMAKE_BINARY_DIR}/pages)
    file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)
    list(TRANSFORM page_files PREPEND ${pages}/ OUTPUT_VARIABLE outputs)
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND ${NODE} ${web}/build.js ${pages}
      DEPENDS ${web_sources} ${web}/build.js ${web}/page.html ${web}/package-lock.json
      COMMENT "Bundling the pages")
  else()
    message(WARNING "The report page needs Node.js 18 or later, and npm with its registry. "
                    "Building without it: `report` will write Markdown.")
  endif()
endif()

if(pages)
  list(TRANSFORM page_files PREPEND ${pages}/)
  set_source_files_properties(src/report/page/bundle.c PROPERTIES COMPILE_DEFINITIONS MC_PAGES="${pages}"
                                                                  OBJECT_DEPENDS "${page_files}")
endif()
