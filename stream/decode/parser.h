#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stream/decode/decoder.h"

namespace shoal {

struct Tag {
  std::string_view name;
  std::string_view value;

  auto operator<=>(const Tag&) const = default;
};

// A record as its format spells it, before the settings choose its system, its time and its variables.
struct Draft {
  std::string_view measurement;
  std::vector<Tag> tags;
  Snapshot fields;
  std::optional<Time> time;      // Where the format has a place for it.
  bool counts_from_now = false;  // Then the message's timestamp is added to the time.
};

// The drafts of one message, and the texts that had to be put together for them.
class Drafts {
 public:
  explicit Drafts(const Limits& limits);

  void clear();
  Draft& add();  // Empty, and valid until the next one.
  std::span<Draft> all() { return {drafts_.data(), count_}; }

  // A copy that lasts until clear().
  std::string_view keep(std::string_view text);
  // Short messages can spell very many long names, so each one must pass this before it is kept.
  Status admit_name(std::string_view name) const;

 private:
  Limits limits_;
  std::vector<Draft> drafts_;  // Those past `count_` keep their memory for later.
  std::size_t count_ = 0;
  std::vector<std::byte> first_block_;
  std::pmr::monotonic_buffer_resource texts_;
  std::size_t kept_bytes_ = 0;
};

// One format's syntax. Names and tags that it drafts are valid UTF-8.
class Parser {
 public:
  virtual ~Parser() = default;

  // Gets what parse() will need from elsewhere.
  virtual std::optional<NotNow> prepare(std::string_view /*message*/) { return std::nullopt; }
  virtual Status parse(std::string_view message, Drafts& drafts) = 0;
};

// Each refers to the settings for as long as it lives.
std::unique_ptr<Parser> make_json_parser(const Settings& settings);
std::unique_ptr<Parser> make_csv_parser(const Settings& settings);

Refusal malformed(std::string reason);
Refusal unsupported(std::string reason);
Refusal too_deep(const Limits& limits);

// The name of a nested value, such as `motor.phases.0`, as a walk enters and leaves its parents.
class Path {
 public:
  // Returns what leave() takes.
  std::size_t enter(std::string_view step) {
    const std::size_t before = name_.size();
    if (before > 0) name_ += '.';
    name_ += step;
    return before;
  }
  void leave(std::size_t before) { name_.resize(before); }
  std::string_view name() const { return name_; }

 private:
  std::string name_;
};

// A schema's logical types, as fields hold them.
Value decimal_from(std::string_view twos_complement, std::int64_t scale);
void mark_as_timestamp(Field& field, Drafts& drafts);

}  // namespace shoal
