cmake_minimum_required(VERSION 3.25)
project(opscope VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(OPSCOPE_WERROR "Treat compiler warnings in the source as errors" ON)

include(CTest)
include(packaging/cmake/toolchain.cmake)
include(packaging/cmake/sanitizers.cmake)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg Test)

include(packaging/cmake/precompiled.cmake)
include(packaging/cmake/targets.cmake)

opscope_add_folders(models resources core widgets app)
if(BUILD_TESTING)
  opscope_add_folders(tests)
endif()
opscope_check_layers()
include(packaging/cmake/package.cmake)
