# These are read at run time, from the data folder that models/CMakeLists.txt installs.
set(data ${PROJECT_BINARY_DIR}/share/opscope)
file(REMOVE_RECURSE ${data}/targets ${data}/scripts ${data}/themes)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} targets/*.json scripts/*.js themes/*.json)
foreach(file IN LISTS files)
  configure_file(${file} ${data}/${file} COPYONLY)
endforeach()
