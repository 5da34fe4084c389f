#include "stream/decode/line_reader.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace shoal {
namespace {

constexpr std::size_t kChunk = std::size_t{1} << 16U;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

InputError cannot_read(const std::string& name) {
  return InputError{fmt::format("cannot read {}: {}", name, std::generic_category().message(errno))};
}

}  // namespace

LineReader::LineReader(const std::string& path, std::size_t max_line_bytes)
    : name_(path == "-" ? "standard input" : path),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      max_line_bytes_(max_line_bytes) {
  if (descriptor_ < 0) throw cannot_read(name_);
}

LineReader::~LineReader() { close(descriptor_); }

bool LineReader::refill() {
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + kChunk);
  const ssize_t got = read(descriptor_, &buffer_[kept], kChunk);
  if (got < 0) throw cannot_read(name_);
  buffer_.resize(kept + static_cast<std::size_t>(got));
  return got > 0;
}

std::optional<std::string_view> LineReader::next() {
  if (std::exchange(repeat_, false)) return line_;
  std::size_t length = 0;
  for (bool more = true; more; more = refill()) {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    const std::size_t feed = std::min(rest.find('\n', length), rest.size());
    length = std::min(rest.substr(0, feed).find('\r', length), feed);
    if (length > max_line_bytes_) {
      fail_at(line_number_ + 1, fmt::format("longer than limits.message_bytes ({})", max_line_bytes_));
    }
    // A CR that ends the buffer may be half of a CRLF.
    if (feed < rest.size() || length + 1 < rest.size()) break;
  }
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  if (rest.empty()) return std::nullopt;
  line_ = rest.substr(0, length + (rest.substr(length).starts_with("\r\n") ? 2 : 1));
  start_ += line_.size();
  if (++line_number_ == 1) {
    if (line_.starts_with(kByteOrderMark)) line_.remove_prefix(kByteOrderMark.size());
    if (line_.find('\0') != std::string_view::npos)
      fail("not UTF-8 text; unpack the file or save it as UTF-8");
  }
  return line_;
}

void LineReader::put_back() { repeat_ = true; }

void LineReader::fail_at(std::size_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}, line {}: {}", name_, line, cause));
}

}  // namespace shoal
