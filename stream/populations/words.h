#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

struct sb_stemmer;

namespace shoal {

// Both take UTF-8. One form for the ways in which Unicode can write the same characters;
std::string normalised(std::string_view text);
// and also in lower case, with a plain apostrophe, as the stemmers expect.
std::string folded(std::string_view text);

// Turns UTF-8 text into the stems of its content words. Throws SettingsError.
class Vocabulary {
 public:
  // Without a stop list, English has a built-in one.
  Vocabulary(const std::string& language, const std::optional<std::vector<std::string>>& stop_lines);

  bool is_english() const { return english_; }

  // A stem is given as its hash.
  void for_each_stem(std::string_view text, const std::function<void(std::uint64_t)>& visit);

 private:
  std::optional<std::uint64_t> stem_of(std::string_view word) const;

  bool english_;
  std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
  std::unordered_set<std::string> stop_words_;
  std::unordered_map<std::string, std::optional<std::uint64_t>> stems_;  // By the word as written.
};

}  // namespace shoal
