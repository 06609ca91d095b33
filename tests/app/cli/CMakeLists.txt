opscope_tests(USES explain formats resources tensor workbench_explain workbench_tracking)
foreach(test IN ITEMS tst_check tst_cli tst_explain tst_fix tst_output tst_reports tst_saved_frame tst_tryout
                      tst_whole_model)
  add_dependencies(${test} opscope-cli)
endforeach()
