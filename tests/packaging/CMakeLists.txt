opscope_tests()
add_dependencies(tst_install opscope opscope-cli)
