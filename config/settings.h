#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "estimators/options.h"
#include "kernels/engine.h"

namespace shoal {

// A mistake in the settings. The message names the key and holds no secret.
class SettingsError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct KafkaSettings {
  std::string brokers = "localhost:9092";
  std::string group = "shoal";
  std::map<std::string, std::string> properties;  // May hold secrets.
};

enum class Format : std::uint8_t { automatic, json, csv };

struct InputSettings {
  std::vector<std::string> topics = {"shoal.snapshots"};
  Format format = Format::automatic;
  std::string run_column = "run";  // Empty: none.
};

struct OutputSettings {
  std::string reports = "shoal.reports";
  std::string events = "shoal.events";
  std::string rejects = "shoal.rejects";
};

enum class Method : std::uint8_t { automatic, symbols, quantile, change, trend };

struct CodingRule {
  Method method = Method::automatic;
  std::size_t bins = 3;
  double dead_band = 0.1;  // A share of the signal's mean absolute change.
};

struct CodingOverride {
  std::optional<Method> method;
  std::optional<std::size_t> bins;
  std::optional<double> dead_band;
};

struct CodingSettings {
  CodingRule rule;
  std::map<std::string, CodingOverride, std::less<>> variables;

  CodingRule rule_for(std::string_view variable) const;
};

inline constexpr std::size_t kDaemonWindow = 1000;

// In snapshots.
struct WindowSettings {
  std::optional<std::size_t> size;  // Unset: the whole input is one window.
  std::optional<std::size_t> hop;

  std::size_t hop_or_default() const { return hop.value_or(std::max<std::size_t>(1, size.value_or(0) / 10)); }
};

struct Limits {
  std::size_t message_bytes = 1'000'000;
  std::size_t name_bytes = 512;
  std::size_t variables = 4096;
  std::size_t systems = 10'000;
};

struct Address {
  std::string host;
  std::uint16_t port = 0;
};

// The initial values here, and in the option structs, are the defaults.
struct Settings {
  KafkaSettings kafka;
  InputSettings input;
  OutputSettings output;
  CodingSettings coding;
  WindowSettings window;
  AnalysisOptions analysis;
  std::map<std::string, std::vector<std::string>> known_groups;  // Distinct variables, by the group's name.
  EngineOptions engine;
  Limits limits;
  std::optional<std::size_t> threads;  // Unset: all cores.
  Address listen{.host = "127.0.0.1", .port = 9464};
};

// The words that settings and reports use.
std::string_view name_of(Method method);
std::string_view name_of(Index index);
std::string_view name_of(Search search);
std::string to_string(const Address& address);

}  // namespace shoal
