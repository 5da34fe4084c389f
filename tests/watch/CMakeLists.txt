find_package(cereal REQUIRED CONFIG)

shoal_test(watch_test
  SOURCES calm_test.cpp estimators_test.cpp faults_test.cpp first_rows_test.cpp learning_test.cpp plant.cpp state_test.cpp
  LIBRARIES shoal_core cereal::cereal)
