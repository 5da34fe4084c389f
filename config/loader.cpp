#include "config/loader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <set>
#include <utility>

#include "config/setting.h"

namespace shoal {
namespace {

constexpr int kDeepestMap = 8;  // A YAML alias can make a map contain itself.

std::string substitute(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    if (text.starts_with("$${")) {
      result += "${";
      text.remove_prefix(3);
    } else if (text.starts_with("${")) {
      const std::size_t end = text.find('}');
      if (end == std::string_view::npos) throw BadValue("a ${ is not closed; write $${ for a literal one");
      const std::string name(text.substr(2, end - 2));
      const char* value = std::getenv(name.c_str());
      if (value == nullptr) throw BadValue(fmt::format("the environment variable {} is not set", name));
      result += value;
      text.remove_prefix(end + 1);
    } else {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  return result;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

bool is_under(std::string_view key, std::string_view section) {
  return key.starts_with(section) && key.substr(section.size()).starts_with('.');
}

class Loader {
 public:
  explicit Loader(Settings& settings) : declared_(declare_settings(settings)), written_(settings.written) {}

  void read_file(const std::string& path) {
    file_ = path;
    if (std::filesystem::is_directory(path)) throw SettingsError("--config: " + path + " is a folder");
    try {
      const std::vector<YAML::Node> documents = YAML::LoadAllFromFile(path);
      if (documents.size() > 1) throw SettingsError(path + ": expected one YAML document, not several");
      if (documents.empty() || documents.front().IsNull()) return;
      if (!documents.front().IsMap()) throw SettingsError(path + ": expected a map of settings");
      apply_map("", documents.front(), 0);
    } catch (const YAML::BadFile&) {
      throw SettingsError("--config: cannot open " + path);
    } catch (const YAML::Exception& error) {
      throw SettingsError(fmt::format("{}:{}: not valid YAML: {}", path, error.mark.line + 1, error.msg));
    }
  }

  void read_assignment(const std::string& assignment) {
    file_.clear();
    seen_.clear();
    const std::size_t equals = assignment.find('=');
    const std::string key = assignment.substr(0, equals);
    if (equals == std::string::npos) refuse(key, "--set takes key.path=value");
    try {
      apply(key, YAML::Load(assignment.substr(equals + 1)), 0);
    } catch (const YAML::Exception& error) {
      refuse(key, fmt::format("the value is not valid YAML ({}); try quoting it", error.msg));
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& key, std::string_view problem) const {
    const std::string place = file_.empty() ? "" : fmt::format("{}:{}: ", file_, line_);
    throw SettingsError(fmt::format("{}{}: {}", place, key, problem));
  }

  [[noreturn]] void refuse_unknown(const std::string& key) const {
    const auto distance = [&](const Setting& setting) {
      return is_under(setting.key, key) || setting.key.ends_with("." + key) ? 0
                                                                            : edit_distance(key, setting.key);
    };
    const Setting& nearest = *std::ranges::min_element(declared_, {}, distance);
    refuse(key, distance(nearest) <= 3 ? fmt::format("no such setting; did you mean {}?", nearest.key)
                                       : "no such setting; `shoal settings` lists them");
  }

  void apply_map(const std::string& prefix, const YAML::Node& map, int depth) {
    for (const auto& entry : map) {
      line_ = entry.first.Mark().line + 1;
      apply(prefix + entry.first.Scalar(), entry.second, depth + 1);
    }
  }

  void apply(const std::string& key, const YAML::Node& node, int depth) {
    if (depth > kDeepestMap) refuse(key, "nested too deeply");
    const auto setting = std::ranges::find_if(declared_, [&](const Setting& candidate) {
      return candidate.key == key || (candidate.shape == Shape::map && is_under(key, candidate.key));
    });
    if (setting == declared_.end()) {
      const bool section =
          std::ranges::any_of(declared_, [&](const Setting& s) { return is_under(s.key, key); });
      if (node.IsMap() && node.size() > 0) return apply_map(key + ".", node, depth);
      if (!section || node.IsScalar() || node.IsSequence()) refuse_unknown(key);
    } else if (setting->shape == Shape::map && node.IsMap()) {
      apply_map(key + ".", node, depth);
    } else if (setting->shape == Shape::map && setting->key == key) {
      if (!node.IsNull()) refuse(key, "expected " + setting->values);
    } else {
      assign(*setting, key, node);
    }
  }

  void assign(const Setting& setting, const std::string& key, const YAML::Node& node) {
    if (!seen_.insert(key).second) refuse(key, "set twice");
    Given given;
    if (setting.shape == Shape::map) given.entry = std::string_view(key).substr(setting.key.size() + 1);
    const auto add = [&](const YAML::Node& item) {
      if (!item.IsScalar()) throw BadValue("expected " + setting.values);
      // YAML would take the start of such a password for a tag, and drop it.
      if (item.Tag().size() > 1 && item.Tag().starts_with('!'))
        throw BadValue("quote a value that starts with !");
      given.items.push_back(substitute(item.Scalar()));
    };
    try {
      if ((setting.shape == Shape::list || setting.of_lists) && node.IsSequence()) {
        for (const auto& item : node) add(item);
      } else if (!node.IsNull()) {
        add(node);
      }
      setting.assign(given);
      written_[key] = fmt::format("{}", fmt::join(given.items, "\n"));
    } catch (const BadValue& error) {
      refuse(key, error.what());  // Never the value, which may be a secret.
    }
  }

  std::vector<Setting> declared_;
  std::map<std::string, std::string>& written_;
  std::set<std::string> seen_;  // Keys set by the current source.
  std::string file_;            // Empty while reading an assignment.
  int line_ = 0;
};

}  // namespace

Settings load_settings(const SettingSources& sources, Settings settings) {
  Loader loader(settings);
  if (!sources.file.empty()) loader.read_file(sources.file);
  for (const std::string& assignment : sources.assignments) loader.read_assignment(assignment);
  check_together(settings);
  return settings;
}

}  // namespace shoal
