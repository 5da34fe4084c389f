#include "stream/decode/record_codec.h"

#include <array>

#include "stream/decode/bytes.h"

namespace shoal {
namespace {

constexpr std::string_view kVersion = "\xf5\x01";  // No text, and no other format, starts so.

}  // namespace

std::string encode_record(const Record& record) {
  std::string bytes(kVersion);
  append_text(bytes, record.system);
  append_integer(bytes, record.time ? 1 : 0);
  if (record.time) append_integer(bytes, *record.time);
  append_integer(bytes, std::ssize(record.fields));
  for (const Field& field : record.fields) {
    append_text(bytes, field.name);
    bytes.append(std::bit_cast<std::array<char, sizeof(Value)>>(field.value).data(), sizeof(Value));
  }
  return bytes;
}

Outcome decode_record(std::string_view bytes, Record& record) {
  ByteReader reader(bytes);
  bool sound = reader.take(kVersion.size()) == kVersion;
  record.system = reader.text();
  record.time = reader.integer() != 0 ? std::optional(reader.integer()) : std::nullopt;
  record.fields.clear();
  for (std::int64_t left = reader.integer(); sound && left > 0 && !reader.failed(); --left) {
    const std::string_view name = reader.text();
    record.fields.push_back({name, std::bit_cast<Value>(reader.word<std::uint64_t>())});
    sound = is_utf8(name);
  }
  if (sound && !reader.failed() && reader.left() == 0 && is_utf8(record.system)) return std::nullopt;
  return Refusal{Cause::malformed, "not a record that this version of shoal wrote"};
}

}  // namespace shoal
