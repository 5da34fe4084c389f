#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "stream/record/time.h"
#include "stream/watch/finding.h"
#include "stream/watch/incident.h"

namespace shoal::watch {

// The evidence of an incident while it lasts: who is to blame, whether there is news, and whether it is over.
class OpenIncident {
 public:
  OpenIncident() = default;
  bool is_habit = false;
  OpenIncident(std::string id, const Moment& began, std::size_t signals);

  // For every snapshot, from the one that opened it.
  void add(std::span<const Finding> findings, const Moment& now, double score);

  // Whether it has got worse, or its first suspect has changed, since announce().
  bool has_news() const;
  const Incident& announce();
  const Incident& end();

  const Incident& incident() const { return incident_; }
  std::uint64_t rows() const { return rows_; }
  bool is_over() const;
  bool is_spreading() const;
  bool involves(const std::string& variable) const;
  Names involved() const;
  // Of its rows, those in which this suspect was out of line.
  double share_out_of_line(const std::string& variable) const;
  Names lasting_suspects() const;
  std::size_t bytes() const;

  bool operator==(const OpenIncident&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(incident_, records_, chance_bits_, rows_, calm_rows_, last_spread_, last_evidence_, announced_);
  }

 private:
  struct Record {
    Suspect worst;
    double worst_weight = 0;
    double weight = 0;  // A moving average, so that one wild reading does not outrank a lasting fault.
    double peak_weight = 0;
    std::uint64_t rows = 0;
    std::uint64_t last_row = 0;
    bool is_involved = false;
    bool is_early = false;

    bool operator==(const Record&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(worst, worst_weight, weight, peak_weight, rows, last_row, is_involved, is_early);
    }
  };

  struct Announcement {
    std::uint64_t row = 0;
    std::string first_suspect;
    double weight = 0;
    Severity severity = Severity::minor;

    bool operator==(const Announcement&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(row, first_suspect, weight, severity);
    }
  };

  void rank_suspects();

  Incident incident_;
  std::map<std::string, Record> records_;
  double chance_bits_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t calm_rows_ = 0;
  std::uint64_t last_spread_ = 0;
  Moment last_evidence_;
  Announcement announced_;
};

}  // namespace shoal::watch
