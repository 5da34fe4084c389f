target_sources(shoal_estimators PRIVATE
  blame.cpp bounds.cpp covariance.cpp held_rows.cpp joint_surprise.cpp linear_ties.cpp panel.cpp partition.cpp
  peak_histogram.cpp regression.cpp score_calibration.cpp surprise.cpp symbol_ties.cpp tail.cpp)
