shoal_test(config_test SOURCES loader_test.cpp LIBRARIES shoal_config)
