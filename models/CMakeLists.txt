# Lays the data out as an installed prefix has it. This happens while configuring, so that any one target finds it.
set(data ${PROJECT_BINARY_DIR}/share/opscope)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS downloads.txt fetch.sh)
execute_process(COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fetch.sh OUTPUT_VARIABLE folders OUTPUT_STRIP_TRAILING_WHITESPACE
                RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The models could not be fetched; the cause and the remedy are above.")
endif()
string(REPLACE "\n" ";" folders "${folders}")
foreach(folder IN LISTS folders)
  file(COPY ${folder}/ DESTINATION ${data} NO_SOURCE_PERMISSIONS)
endforeach()

file(REMOVE_RECURSE ${data}/pipelines)
file(GLOB pipelines CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} pipelines/*.json)
foreach(pipeline IN LISTS pipelines)
  configure_file(${pipeline} ${data}/${pipeline} COPYONLY)
endforeach()

install(DIRECTORY ${data} DESTINATION share)
