shoal_test(app_test SOURCES view_test.cpp LIBRARIES shoal_app)
