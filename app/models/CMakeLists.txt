add_library(shoal_models STATIC
  boolean_networks.cpp
  catalogue.cpp
  drawn_cases.cpp
  kinetics.cpp
  mapk.cpp
  model.cpp
  plant.cpp
  reactor.cpp)
target_link_libraries(shoal_models PRIVATE fmt::fmt)
target_compile_options(shoal_models PRIVATE ${SHOAL_COLD_CODE})
