target_sources(shoal_estimators PRIVATE
  direct_method.cpp indirect.cpp information_matrix.cpp information_study.cpp pair_counts.cpp
  populations.cpp symbols.cpp transfer_matrix.cpp)
