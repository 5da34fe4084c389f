#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace shoal {

// Of the seed. It is far from those that an analysis draws its surrogates from.
inline constexpr std::uint64_t kModelStream = 0x6d6f'6465'6c73'0000;

// Names and texts are the models' own, and need no escaping. They last as long as the model.
struct Reading {
  std::string_view name;
  std::variant<int, double, bool, std::string_view> value;
};

// One snapshot of a model. Every snapshot has the same names in the same order.
struct Sample {
  std::optional<std::uint64_t> run;  // From 0, where the model has several.
  std::vector<Reading> readings;
};

// A simulated system, which never ends.
class Model {
 public:
  virtual ~Model() = default;

  virtual Sample next() = 0;
  // How many snapshots make one experiment.
  virtual std::uint64_t usual_length() const = 0;
};

// Each is one line, without its end.
std::string json_object(const Sample& sample);
std::string csv_header(const Sample& sample);
std::string csv_row(const Sample& sample);

}  // namespace shoal
