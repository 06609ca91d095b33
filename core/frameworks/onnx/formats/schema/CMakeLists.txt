# The code that protoc makes of onnx.proto. Its header is a system header, so warnings and clang-tidy pass it over.
find_package(Protobuf REQUIRED)
protobuf_generate_cpp(sources headers onnx.proto)
add_library(opscope_onnx_schema STATIC ${sources} ${headers})
target_include_directories(opscope_onnx_schema SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(opscope_onnx_schema PUBLIC protobuf::libprotobuf)
opscope_compile_as(opscope_onnx_schema light)
