# Uses ccache and mold where they are installed.

find_program(OPSCOPE_CCACHE ccache)
if(OPSCOPE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let two checkouts share cache entries.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 ${OPSCOPE_CCACHE})
endif()

find_program(OPSCOPE_MOLD mold)
if(OPSCOPE_MOLD)
  add_link_options(-fuse-ld=mold)
endif()
# OpenCV's package names every module; loading only those in use keeps start-up short.
add_link_options(LINKER:--as-needed)
