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

#include "config/daemon_settings.h"
#include "config/network_settings.h"
#include "estimators/analysis/options.h"
#include "kernels/engine.h"
#include "stream/record/time.h"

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

enum class Format : std::uint8_t { automatic, json, connect, telegraf, prometheus, senml, influx, csv, avro };

struct CsvSettings {
  std::optional<char> delimiter;  // Unset, like the next two: as the first lines show.
  std::optional<char> decimal;
  std::optional<bool> header;
  std::vector<std::string> columns;
};

struct InputSettings {
  std::vector<std::string> topics = {"shoal.snapshots"};
  Format format = Format::automatic;
  CsvSettings csv;
  std::optional<std::string> schema;    // A path.
  std::optional<std::string> registry;  // A URL, which may hold a password.

  std::optional<std::string> system;       // The field or tag that names it. Unset: the message key.
  std::optional<std::string> system_name;  // Of the one system that everything belongs to.
  std::optional<bool> rekey;
  std::string time = "auto";                     // A field's name. Empty: none.
  std::optional<std::int64_t> ticks_per_second;  // Of a time that is a number.
  std::optional<std::string> time_format;
  std::vector<std::string> name_fields;
  std::vector<std::string> include;  // Patterns. Empty: all.
  std::vector<std::string> exclude;
  std::string run_column = "run";  // Empty: none.

  std::optional<Time> interval;  // Unset: a record is a snapshot.
  std::optional<Time> lateness;
  std::optional<Time> hold;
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
  bool raw_only = false;  // No setting: a command that codes windows for itself sets it.
  bool plotted = false;   // No setting: keeps the levels of a lone window too, for the page.

  std::size_t hop_or_default() const { return hop.value_or(std::max<std::size_t>(1, size.value_or(0) / 10)); }
};

struct Limits {
  std::size_t message_bytes = 1'000'000;
  std::size_t nesting = 32;
  std::size_t name_bytes = 512;
  std::size_t variables = 4096;
  std::size_t symbols = 4096;
  std::size_t systems = 10'000;
  std::size_t memory = std::size_t{4} << 30U;  // For all systems' state.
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
  NetworkSettings network;
  PopulationSettings populations;
  PublishedNetworks published;
  EngineOptions engine;
  Limits limits;
  std::optional<std::size_t> threads;  // Unset: all cores.
  Address listen{.host = "127.0.0.1", .port = 9464};
  std::vector<std::string> hosts;
  DaemonSettings daemon;
  std::map<std::string, std::string> written;  // Each value as the user gave it, by key. May hold secrets.
};

// The words that settings and reports use.
std::string_view name_of(Format format);
std::string_view name_of(Method method);
std::string_view name_of(Index index);
std::string_view name_of(Search search);
std::string to_string(const Address& address);

}  // namespace shoal
