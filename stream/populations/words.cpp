#include "stream/populations/words.h"

#include <fmt/core.h>
#include <libstemmer.h>
#include <unicase.h>
#include <unictype.h>
#include <unistr.h>
#include <uniwbrk.h>

#include <cstdlib>
#include <new>

#include "stream/record/status.h"
#include "stream/record/text.h"

namespace shoal {
namespace {

constexpr std::string_view kCommonEnglish =
    "a an the this that these those some any each every no all both either neither such other another own "
    "same "
    "i me my mine myself we us our ours ourselves you your yours yourself he him his himself she her hers "
    "herself "
    "it its itself they them their theirs themselves who whom whose which what whatever "
    "am is are was were be been being have has had having do does did doing "
    "can cannot could may might must shall should will would "
    "i'm i've i'd i'll we're we've we'll you're you've you'll he's she's it's they're they've that's there's "
    "isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't can't couldn't won't wouldn't "
    "shouldn't "
    "and or but nor so yet if then than because although though while whereas unless until since whether as "
    "of in on at by for with without within to from into onto out off over under above below up down about "
    "across after against along among around before behind between beyond during through toward towards upon "
    "via "
    "not also very too just only even still already again ever never always often here there where when why "
    "how "
    "now thus however therefore more most much many few less least several rather quite";

const std::uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

bool has_letter(std::string_view word) {
  for (std::size_t at = 0; at < word.size();) {
    ucs4_t letter = 0;
    at += u8_mbtouc(&letter, bytes_of(word) + at, word.size() - at);
    if (uc_is_property_alphabetic(letter)) return true;
  }
  return false;
}

// By Unicode's rules for word boundaries.
template <class Visit>
void for_each_word(std::string_view text, const Visit& visit) {
  std::string breaks(text.size(), 0);
  u8_wordbreaks(bytes_of(text), text.size(), breaks.data());
  for (std::size_t start = 0, end = 1; end <= text.size(); ++end) {
    if (end < text.size() && breaks[end] == 0) continue;
    if (const std::string_view word = text.substr(start, end - start); has_letter(word)) visit(word);
    start = end;
  }
}

// Takes over what libunistring allocated.
std::string adopt(std::uint8_t* bytes, std::size_t size) {
  const std::unique_ptr<std::uint8_t, void (*)(void*)> owned(bytes, std::free);
  if (!owned) throw std::bad_alloc();
  return {bytes, bytes + size};
}

}  // namespace

std::string normalised(std::string_view text) {
  std::size_t size = 0;
  std::uint8_t* bytes = u8_normalize(UNINORM_NFKC, bytes_of(text), text.size(), nullptr, &size);
  return adopt(bytes, size);
}

std::string folded(std::string_view text) {
  std::size_t size = 0;
  std::uint8_t* bytes = u8_tolower(bytes_of(text), text.size(), nullptr, UNINORM_NFKC, nullptr, &size);
  std::string plain = adopt(bytes, size);
  constexpr std::string_view kCurly = "’";
  for (std::size_t at = plain.find(kCurly); at != std::string::npos; at = plain.find(kCurly, at))
    plain.replace(at, kCurly.size(), "'");
  return plain;
}

Vocabulary::Vocabulary(const std::string& language, const std::optional<std::vector<std::string>>& stop_lines)
    : english_(language == "english" || language == "en"),
      stemmer_(sb_stemmer_new(language.c_str(), nullptr), sb_stemmer_delete) {
  if (!stemmer_ && language != "none") {
    std::string languages;
    for (const char** name = sb_stemmer_list(); *name != nullptr; ++name)
      languages += fmt::format("{}, ", *name);
    throw SettingsError(fmt::format("populations.language: expected {}or none", languages));
  }
  const auto stop = [&](std::string_view word) { stop_words_.insert(folded(word)); };
  if (!stop_lines) {
    if (english_) for_each_word(kCommonEnglish, stop);
    return;
  }
  for (const std::string& line : *stop_lines) for_each_word(line.substr(0, line.find_first_of("#|")), stop);
}

std::optional<std::uint64_t> Vocabulary::stem_of(std::string_view word) const {
  const std::string plain = folded(word);
  if (stop_words_.contains(plain)) return std::nullopt;
  if (!stemmer_) return stable_hash(plain);
  const sb_symbol* stem = sb_stemmer_stem(stemmer_.get(), bytes_of(plain), static_cast<int>(plain.size()));
  if (stem == nullptr) throw std::bad_alloc();
  return stable_hash(std::string(stem, stem + sb_stemmer_length(stemmer_.get())));
}

void Vocabulary::for_each_stem(std::string_view text, const std::function<void(std::uint64_t)>& visit) {
  for_each_word(text, [&](std::string_view word) {
    const auto [entry, fresh] = stems_.try_emplace(std::string(word));
    if (fresh) entry->second = stem_of(word);
    if (entry->second) visit(*entry->second);
  });
}

}  // namespace shoal
