file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(opscope_test_support STATIC ${sources})
target_link_libraries(opscope_test_support PUBLIC opscope_tensor)
