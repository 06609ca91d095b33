# The facts about runtimes are read at run time, from the data folder that models/CMakeLists.txt installs.
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/opscope/targets)
file(GLOB_RECURSE facts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} targets/*.json)
foreach(file IN LISTS facts)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/opscope/${file} COPYONLY)
endforeach()
