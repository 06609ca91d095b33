opscope_tests(USES catalog convert formats framework resources runtime targets tensor workbench_checking workbench_engine
              workbench_repair)
