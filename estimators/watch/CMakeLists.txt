target_sources(shoal_estimators PRIVATE
  blame.cpp calibration.cpp covariance.cpp joint_surprise.cpp linear_ties.cpp panel.cpp partition.cpp regression.cpp surprise.cpp
  symbol_ties.cpp tail.cpp)
