opscope_tests(USES workbench)
add_dependencies(tst_cli opscope-cli)
