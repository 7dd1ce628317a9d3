cmake_minimum_required(VERSION 3.18)
project(stream_gaps C)
find_package(msprof-cluster REQUIRED)

add_library(stream_gaps MODULE stream_gaps.c)
target_link_libraries(stream_gaps PRIVATE msprof-cluster::recipe)
# The file's name is the mode's: stream_gaps.so, not libstream_gaps.so.
set_target_properties(stream_gaps PROPERTIES PREFIX "")
