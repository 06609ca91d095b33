add_library(opscope_rule_cases STATIC rule_cases.cpp)
target_compile_options(opscope_rule_cases PRIVATE -O0 -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(opscope_rule_cases PUBLIC opscope_workbench opscope_test_support)

opscope_tests(USES rewrite rule_cases)
