opscope_tests(USES workbench LINKS Qt6::Gui)
