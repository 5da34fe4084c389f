#include "stream/decode/decoder.h"

#include <fmt/core.h>

#include "stream/decode/json_decoder.h"

namespace shoal {
namespace {

class FlatDecoder : public Decoder {
 public:
  explicit FlatDecoder(const Settings& settings) : limits_(settings.limits), json_(limits_.message_bytes) {}

  Decoded decode(const Message& message) override {
    record_.system = message.key.empty() ? kUnkeyedSystem : message.key;
    if (record_.system.size() > limits_.name_bytes) {
      return Refusal{Cause::limit,
                     fmt::format("the key is longer than limits.name_bytes ({})", limits_.name_bytes)};
    }
    if (!is_utf8(record_.system) || printable(record_.system) != record_.system)
      return Refusal{Cause::unsupported, "the key names the system, so it must be printable UTF-8 text"};
    if (Outcome refusal = json_.decode(message.value, record_.fields)) return *refusal;
    return Records(&record_, 1);
  }

 private:
  Limits limits_;
  JsonDecoder json_;
  Record record_;
};

}  // namespace

std::unique_ptr<Decoder> make_decoder(const Settings& settings) {
  return std::make_unique<FlatDecoder>(settings);
}

bool needs_rekeying(const Settings& settings) {
  const InputSettings& input = settings.input;
  return input.rekey.value_or(input.system || input.system_name || input.interval);
}

}  // namespace shoal
