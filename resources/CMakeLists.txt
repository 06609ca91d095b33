# These are read at run time, from the data folder that models/CMakeLists.txt installs.
set(data ${PROJECT_BINARY_DIR}/share/opscope)
file(REMOVE_RECURSE ${data}/targets ${data}/scripts ${data}/shipping ${data}/themes)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} targets/*.json scripts/*.js shipping/*
     themes/*.json)
foreach(file IN LISTS files)
  configure_file(${file} ${data}/${file} COPYONLY)
endforeach()

# The small models that File > Examples opens are those that the tests hold against the real frameworks.
set(reported ${PROJECT_SOURCE_DIR}/tests/data/reported)
file(COPY ${reported}/inception_2015.pb ${reported}/resize_nearest DESTINATION ${data}/examples NO_SOURCE_PERMISSIONS)
