opscope_tests(USES capture explain formats resources tensor workbench_explain workbench_tracking)
foreach(test IN ITEMS tst_check tst_cli tst_drawn_outputs tst_explain tst_fix tst_output tst_reports tst_saved_frame tst_ship
                      tst_tryout
                      tst_whole_model)
  add_dependencies(${test} opscope-cli)
endforeach()
add_dependencies(tst_manual opscope opscope-cli)
