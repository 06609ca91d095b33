# What `cmake --install` and `cpack -G DEB` lay out, beside the data of models/ and the module of core/capture.
# The folders are fixed, since the programs find share/ and lib/ from their own place in bin/.

set(linux ${PROJECT_SOURCE_DIR}/packaging/linux)
set(made ${PROJECT_BINARY_DIR}/package)
set(id org.opscope.opscope)

file(READ LICENSE licence)
string(REGEX REPLACE "^.*(Permission is hereby.*[^\n])\n*$" "\\1" licence "${licence}")
string(REPLACE "\n\n" "\n.\n" licence "${licence}")
string(REPLACE "\n" "\n " licence "${licence}")
configure_file(${linux}/copyright.in ${made}/copyright @ONLY)

install(CODE "
  execute_process(COMMAND \"${linux}/describe.sh\" \"$<TARGET_FILE:opscope-cli>\" \"${made}\" COMMAND_ERROR_IS_FATAL ANY)")

install(TARGETS opscope opscope-cli RUNTIME DESTINATION bin)
install(FILES ${linux}/${id}.desktop DESTINATION share/applications)
install(FILES ${linux}/${id}.xml DESTINATION share/mime/packages)
install(FILES ${linux}/${id}.metainfo.xml DESTINATION share/metainfo)
install(FILES resources/icons/opscope.svg DESTINATION share/icons/hicolor/scalable/apps RENAME ${id}.svg)
install(FILES ${made}/opscope.1.gz ${made}/opscope-cli.1.gz DESTINATION share/man/man1)
foreach(program IN ITEMS opscope opscope-cli)
  install(FILES ${made}/completion.bash DESTINATION share/bash-completion/completions RENAME ${program})
endforeach()
install(FILES ${made}/copyright ${made}/changelog.gz DESTINATION share/doc/opscope)
install(DIRECTORY docs/ DESTINATION share/doc/opscope/manual)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The opscope authors <opscope@maintainers.example>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "inspect, profile, repair and convert neural network models")
set(CPACK_PACKAGE_DESCRIPTION
"It draws a model's graph, says whether it will run on a runtime, and converts
or repairs it if not. It also runs models live from a webcam, with the time of
each op. It reads ONNX, TFLite, Keras, TensorFlow and TensorFlow.js models.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# These are loaded at run time, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libqt6svg6, qt6-qpa-plugins, fonts-dejavu-core, fonts-inter")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nodejs, npm, chromium, chromium-sandbox, qt6-wayland")
include(CPack)
