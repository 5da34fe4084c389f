#include "stream/watch/open_incident.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace shoal::watch {
namespace {

constexpr float kCalmRows = 25;
constexpr float kGap = 8;
constexpr float kAfterGap = 3;
constexpr float kHoldBits = 10;
constexpr float kMostHold = 13;
constexpr float kSuspectBits = 3;
constexpr std::uint64_t kEarlyRows = 5;
constexpr double kLateShare = 0.5;
constexpr float kFirstBits = 8;
constexpr std::uint64_t kSpreadRows = 30;
constexpr float kLeadBits = 12;
constexpr float kWeightRate = 0.25;
constexpr double kMajorScore = 40;
constexpr double kCriticalScore = 80;
constexpr double kMuchWorse = 4;
constexpr double kClearLead = 1.25;
constexpr std::uint64_t kRowsBetweenNews = 5;

}  // namespace

OpenIncident::OpenIncident(std::string id, const Moment& began, std::size_t signals)
    : incident_{.id = std::move(id), .began = began}, chance_bits_(std::log2(static_cast<double>(signals))) {}

void OpenIncident::add(std::span<const Finding> findings, const Moment& now, double score) {
  ++rows_;
  bool goes_on = false;
 const double hold = std::min<double>(kMostHold, kHoldBits + std::log2(std::max<double>(1, involved().size()))) + (calm_rows_ >= kGap ? kAfterGap : 0);
  for (const Finding& finding : findings) {
    Record& record = records_[finding.suspect.variable];
    if (record.last_row == rows_) continue;
    const double bits = std::max(record.worst.bits, finding.suspect.bits);
    if (finding.weight >= record.worst_weight) {
      record.worst = finding.suspect;
      record.worst_weight = finding.weight;
    }
    record.worst.bits = bits;
    record.weight =
        record.weight * std::pow(1 - kWeightRate, rows_ - record.last_row) + kWeightRate * finding.weight;
    const bool is_early = record.is_involved ? record.is_early : rows_ <= kEarlyRows + finding.age;
    record.is_early = is_early;
    record.peak_weight = std::max(record.peak_weight, record.weight * (is_early ? 1 : kLateShare));
    record.last_row = rows_;
    ++record.rows;
    if (!record.is_involved && bits >= chance_bits_ + (rows_ == 1 ? kFirstBits : kLeadBits)) {
      record.is_involved = true;
      last_spread_ = rows_;
    }
    goes_on = goes_on || (record.is_involved && finding.fresh_bits >= hold);
  }
  if (goes_on || rows_ == 1) {
    last_evidence_ = now;
    calm_rows_ = 0;
  } else {
    ++calm_rows_;
  }
  incident_.peak_score = std::max(incident_.peak_score, score);
  incident_.severity = incident_.peak_score >= kCriticalScore ? Severity::critical
                       : incident_.peak_score >= kMajorScore  ? Severity::major
                                                              : Severity::minor;
  if (!findings.empty()) rank_suspects();
}

// The longer an incident, the more surprise a bystander shows by chance.
void OpenIncident::rank_suspects() {
  std::vector<const Record*> ranked;
  for (const auto& [name, record] : records_) ranked.push_back(&record);
  std::ranges::stable_sort(ranked, std::greater(), [](const Record* record) { return record->worst.bits; });
  const double by_chance = chance_bits_ + std::log2(static_cast<double>(rows_ + 8)) + kSuspectBits;
  while (ranked.size() > 1 &&
         ranked.back()->worst.bits + std::log2(static_cast<double>(ranked.size())) < by_chance)
    ranked.pop_back();
  std::ranges::stable_sort(ranked, std::greater(), &Record::peak_weight);
  incident_.suspects.resize(std::min(ranked.size(), Incident::kMostSuspects));
  for (std::size_t rank = 0; rank < incident_.suspects.size(); ++rank)
    incident_.suspects[rank] = ranked[rank]->worst;
}

bool OpenIncident::has_news() const {
  if (rows_ < announced_.row + kRowsBetweenNews) return false;
  const double weight = records_.at(incident_.suspects.front().variable).peak_weight;
  return incident_.severity > announced_.severity || weight > kMuchWorse * announced_.weight ||
         weight > kClearLead * records_.at(announced_.first_suspect).peak_weight;
}

const Incident& OpenIncident::announce() {
  const std::string& first = incident_.suspects.front().variable;
  announced_ = {.row = rows_,
                .first_suspect = first,
                .weight = records_.at(first).worst_weight,
                .severity = incident_.severity};
  return incident_;
}

const Incident& OpenIncident::end() {
  incident_.ended = last_evidence_;
  return incident_;
}

bool OpenIncident::is_over() const { return calm_rows_ >= kCalmRows; }

bool OpenIncident::is_spreading() const { return rows_ < last_spread_ + kSpreadRows; }

bool OpenIncident::involves(const std::string& variable) const {
  const auto found = records_.find(variable);
  return found != records_.end() && found->second.is_involved;
}

Names OpenIncident::involved() const {
  Names names;
  for (const auto& [name, record] : records_) {
    if (record.is_involved) names.push_back(name);
  }
  std::ranges::sort(names, natural_less);
  return names;
}

double OpenIncident::share_out_of_line(const std::string& variable) const {
  return static_cast<double>(records_.at(variable).rows) / static_cast<double>(rows_);
}

Names OpenIncident::lasting_suspects() const {
  Names names;
  for (const auto& [name, record] : records_) {
    if (name == incident_.suspects.front().variable || 5 * record.rows >= rows_) names.push_back(name);
  }
  std::ranges::sort(names, natural_less);
  return names;
}

std::size_t OpenIncident::bytes() const {
  constexpr std::size_t kBytesOfNames = 200;
  return (records_.size() + incident_.suspects.size()) * (sizeof(Record) + kBytesOfNames);
}

}  // namespace shoal::watch
