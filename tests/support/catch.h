#pragma once

// Debian 12 ships Catch2 version 2 and Debian 13 version 3, whose headers differ.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_approx.hpp>                       // IWYU pragma: export
#include <catch2/catch_test_macros.hpp>                  // IWYU pragma: export
#include <catch2/generators/catch_generators.hpp>        // IWYU pragma: export
#include <catch2/generators/catch_generators_range.hpp>  // IWYU pragma: export
#include <catch2/matchers/catch_matchers_exception.hpp>  // IWYU pragma: export
#include <catch2/matchers/catch_matchers_string.hpp>     // IWYU pragma: export
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
#else
#include <catch2/catch.hpp>  // IWYU pragma: export
inline auto ContainsSubstring(const std::string& text) {  // NOLINT(readability-identifier-naming)
  return Catch::Matchers::Contains(text);
}
#endif
