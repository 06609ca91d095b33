opscope_library(capture CODE hot USES resources tensor PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(opscope_capture opscope_media)
