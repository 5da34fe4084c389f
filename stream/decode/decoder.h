#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "config/settings.h"
#include "stream/record/record.h"

namespace shoal {

// The system of a message that has no key, where the key names the system.
inline constexpr std::string_view kUnkeyedSystem = "default";

struct Message {
  std::string_view key;
  std::string_view value;
  std::optional<Time> timestamp{};  // Kafka's. It dates records that carry no time.
};

// The message may be fine, but cannot be read yet. Offer the same one again, some tens of milliseconds later.
struct NotNow {
  std::string reason;  // Holds no secret.
};

// The records last until the next decode(), and no longer than the message does.
using Records = std::span<const Record>;
using Decoded = std::variant<Records, Refusal, NotNow>;

// Turns messages into records, on one thread. What it returns depends on no earlier message.
class Decoder {
 public:
  virtual ~Decoder() = default;
  virtual Decoded decode(const Message& message) = 0;
};

// Keeps its own copy of the settings. Throws SettingsError.
std::unique_ptr<Decoder> make_decoder(const Settings& settings);

// Whether one system's records may arrive on several partitions, whatever their keys.
bool needs_rekeying(const Settings& settings);

}  // namespace shoal
