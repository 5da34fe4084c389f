#include "stream/decode/schema_registry.h"

#include <curl/curl.h>
#include <fmt/core.h>
#include <simdjson.h>

#include <memory>
#include <utility>

#include "stream/decode/parser.h"

namespace shoal {
namespace {

constexpr std::chrono::milliseconds kMoment{20};
constexpr std::chrono::milliseconds kPause{500};
constexpr long kTimeoutSeconds = 10;
constexpr std::size_t kLargestAnswer = std::size_t{16} << 20U;
constexpr std::int64_t kSchemaNotFound = 40403;  // A bare 404 may come from a wrong path or a proxy.
constexpr std::string_view kAsking = "waiting for the schema registry's answer";

std::size_t collect(char* bytes, std::size_t /*one*/, std::size_t count, void* body) {
  return static_cast<std::string*>(body)->append(bytes, count).size() > kLargestAnswer ? 0 : count;
}

int check_stopping(void* stopping, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const std::atomic<bool>*>(stopping)->load() ? 1 : 0;
}

SchemaRegistry::Answer interpret(std::uint32_t id, long status, const std::string& body) {
  simdjson::dom::parser parser;
  const auto json = parser.parse(body);
  std::string_view text;
  if (status == 200 && json["schemaType"].get(text) == simdjson::SUCCESS && text != "AVRO")
    return unsupported(fmt::format("schema {} is {}, not Avro", id, in_quotes(text)));
  if (status == 200 && json["schema"].get(text) == simdjson::SUCCESS) return std::string(text);
  if (std::int64_t code = 0; json["error_code"].get(code) == simdjson::SUCCESS && code == kSchemaNotFound)
    return unsupported(fmt::format("the schema registry has no schema {}", id));
  const bool denied = status == 401 || status == 403;
  return NotNow{fmt::format("the schema registry answers HTTP {} and gives no schema {}{}", status, id,
                            denied ? "; check the user and password in input.registry" : "")};
}

}  // namespace

SchemaRegistry::SchemaRegistry(std::string url) : url_(std::move(url)), last_failure_{std::string(kAsking)} {
  while (url_.ends_with('/')) url_.pop_back();
  curl_global_init(CURL_GLOBAL_DEFAULT);
}

SchemaRegistry::~SchemaRegistry() { stopping_ = true; }

SchemaRegistry::Answer SchemaRegistry::request(std::uint32_t id) const {
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  std::string body;
  curl_easy_setopt(curl.get(), CURLOPT_URL, fmt::format("{}/schemas/ids/{}", url_, id).c_str());
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, kTimeoutSeconds);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, check_stopping);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFODATA, &stopping_);
  if (const CURLcode error = curl_easy_perform(curl.get()); error != CURLE_OK)
    return NotNow{fmt::format("cannot reach the schema registry: {}", curl_easy_strerror(error))};
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  return interpret(id, status, body);
}

SchemaRegistry::Answer SchemaRegistry::fetch(std::uint32_t id) {
  if (auto waiting = answered_.extract(id)) return std::move(waiting.mapped());
  if (!asked_.valid()) {
    if (std::chrono::steady_clock::now() < ask_again_) return last_failure_;
    asked_id_ = id;
    asked_ = std::async(std::launch::async, [this, id] { return request(id); });
  } else if (asked_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    return last_failure_;  // Only the first to ask waits.
  }
  if (asked_.wait_for(kMoment) != std::future_status::ready) return last_failure_;
  Answer answer = asked_.get();
  if (const auto* failure = std::get_if<NotNow>(&answer)) {
    ask_again_ = std::chrono::steady_clock::now() + kPause;
    return last_failure_ = *failure;
  }
  last_failure_.reason = kAsking;
  if (asked_id_ == id) return answer;
  answered_[asked_id_] = std::move(answer);
  return last_failure_;
}

}  // namespace shoal
