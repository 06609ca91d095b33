add_executable(opscope main.cpp)
target_link_libraries(opscope PRIVATE opscope_widgets)
target_compile_definitions(opscope PRIVATE OPSCOPE_VERSION="${PROJECT_VERSION}")
opscope_warnings(opscope)
