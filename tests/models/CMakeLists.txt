shoal_test(models_test SOURCES models_test.cpp papers_test.cpp LIBRARIES shoal_models shoal_stream)
