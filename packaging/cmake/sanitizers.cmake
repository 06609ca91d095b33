# What the asan and tsan presets switch on.

set(OPSCOPE_SANITIZERS "" CACHE STRING "The value of -fsanitize=, or nothing")
option(OPSCOPE_FUZZ "Build opscope-fuzz with libFuzzer, which needs Clang" OFF)

if(OPSCOPE_SANITIZERS)
  add_compile_options(-fsanitize=${OPSCOPE_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OPSCOPE_SANITIZERS})
endif()

# Lets libFuzzer see which branches these libraries take. Kernels are left out: it would slow their tests tenfold.
function(opscope_guide_fuzzer)
  foreach(name IN LISTS ARGN)
    target_compile_options(opscope_${name} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endfunction()
