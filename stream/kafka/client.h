#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "config/settings.h"
#include "stream/log.h"

struct rd_kafka_s;
struct rd_kafka_conf_s;

namespace shoal {

// Throws SettingsError for a property that librdkafka refuses or that shoal must control. Needs no network.
void check_kafka_settings(const KafkaSettings& settings);

// What a consumer and a producer have in common: one librdkafka handle, with its logs and errors.
class Client {
 public:
  enum class Kind : std::uint8_t { consumer, producer };

  // `prepare` sets the owner's callbacks, which find `owner` through owner_of(). Throws SettingsError.
  Client(Kind kind, const KafkaSettings& settings, void* owner,
         const std::function<void(rd_kafka_conf_s*)>& prepare, std::function<void()> on_error);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  template <class Owner>
  static Owner& owner_of(void* opaque) {
    return *static_cast<Owner*>(static_cast<Client*>(opaque)->owner_);
  }

  rd_kafka_s* handle() const { return handle_; }

  // Counts an error that librdkafka will retry, and logs it unless it has just been logged.
  void note_error(int code, const std::string& detail);
  // Throws KafkaError if the handle can no longer be used.
  void check_alive() const;
  // After all brokers were down, this waits briefly for one to answer.
  bool connected();
  // Leaves the handle to the end of the process, where destroying it would wait for a broker.
  void abandon() { handle_ = nullptr; }

 private:
  void* owner_;
  std::function<void()> on_error_;
  std::map<int, Throttle> logged_;
  bool brokers_down_ = false;
  rd_kafka_s* handle_ = nullptr;
};

}  // namespace shoal
