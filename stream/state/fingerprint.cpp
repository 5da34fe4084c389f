#include <fmt/core.h>

#include <array>

#include "config/setting.h"
#include "stream/record/text.h"
#include "stream/state/delta.h"

namespace shoal {
namespace {

// A setting decides results unless it starts with one of these, so a new one is on the safe side.
constexpr std::array<std::string_view, 22> kFreeToChange{
    "backend",      "threads",        "kafka.",           "output.",        "http.",        "daemon.",
    "publish.",     "network.",       "populations.",     "window.",        "input.topics", "input.registry",
    "input.schema", "input.rekey",    "limits.memory",    "limits.systems", "limits.table", "limits.message",
    "limits.name",  "limits.nesting", "limits.variables", "watch.normal"};

bool decides_results(std::string_view key) {
  return std::ranges::none_of(kFreeToChange, [&](std::string_view start) { return key.starts_with(start); });
}

}  // namespace

Fingerprint fingerprint_of(const Settings& settings) {
  Settings defaults;
  Settings copy = settings;
  const std::vector<Setting> usual = declare_settings(defaults);
  const std::vector<Setting> current = declare_settings(copy);
  Fingerprint fingerprint{{"window.size", settings.window.size.value_or(0)},
                          {"window.hop", settings.window.hop_or_default()}};
  for (std::size_t i = 0; i < usual.size(); ++i) {
    if (decides_results(usual[i].key) && current[i].initial != usual[i].initial)
      fingerprint.emplace(usual[i].key, stable_hash(current[i].initial));
  }
  // Lists, maps and settings that may be unset do not print their values, so these go by what was written.
  for (const auto& [key, text] : settings.written) {
    const auto setting = std::ranges::find(usual, key, &Setting::key);
    const bool is_default =
        setting != usual.end() && (text.empty() || setting->initial == fmt::format("`{}`", text));
    if (decides_results(key) && !is_default) fingerprint.emplace(key, stable_hash(text));
  }
  // Tc was the default of earlier releases, whose state does not say whether it was asked for.
  if (settings.analysis.structure.index == Index::tc) fingerprint.erase("structure.index");
  return fingerprint;
}

void check_fingerprint(const Fingerprint& stored, const Fingerprint& current) {
  Fingerprint differing;
  std::ranges::set_symmetric_difference(stored, current, std::inserter(differing, differing.end()));
  std::string keys;
  for (const auto& [key, hash] : differing) keys += (keys.empty() ? "" : ", ") + key;
  if (!keys.empty()) throw StateError(Flaw::other_settings, "was made under other settings of " + keys);
}

}  // namespace shoal
