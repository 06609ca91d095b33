# OpenCV's video and image codecs load some 240 libraries, so they are in a module that is opened on first use.
find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs videoio freetype)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFmpeg REQUIRED IMPORTED_TARGET libavformat libavcodec libavutil)
opscope_own_sources(sources)
add_library(opscope_media MODULE ${sources})
set_target_properties(opscope_media PROPERTIES PREFIX "" OUTPUT_NAME media
                                               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/opscope)
target_include_directories(opscope_media PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(opscope_media PRIVATE ${OpenCV_LIBS} PkgConfig::FFmpeg)
opscope_warnings(opscope_media)
install(TARGETS opscope_media LIBRARY DESTINATION lib/opscope)
