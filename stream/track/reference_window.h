#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "stream/coding/coded_window.h"
#include "stream/record/names.h"
#include "stream/report/report.h"

namespace shoal {

// One window and what was found in it, for later windows to be compared with.
struct ReferenceWindow {
  struct NamedEncoder {
    std::string name;
    Encoder encoder;

    bool operator==(const NamedEncoder&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(name, encoder);
    }
  };

  // Variables are numbered as in `signals`.
  struct Merge {
    std::string id;
    std::vector<Members> parts;
    bool is_module = false;

    bool operator==(const Merge&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(id, parts, is_module);
    }
  };
  struct Arrow {
    Members from;
    Members to;
    std::size_t delay = 0;

    bool operator==(const Arrow&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(from, to, delay);
    }
  };

  std::vector<NamedEncoder> signals;  // The analysed ones, then the constant ones.
  Observations observations;          // A column for each of them.
  std::vector<Merge> merges;
  std::vector<Arrow> flows;

  [[nodiscard]] std::size_t rows() const { return row_count(observations.frame); }
  [[nodiscard]] Names names(const Members& members) const;
  // Whether so many of a signal's symbols are stand-ins for gaps that its ties look weaker than they are.
  [[nodiscard]] bool is_patchy(Variable signal) const;
  // Whether both have the same variables, coded in the same way but for the edges of their bins.
  [[nodiscard]] bool has_same_signals(const ReferenceWindow& other) const;

  bool operator==(const ReferenceWindow&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(signals, observations, merges, flows);
  }
};

ReferenceWindow make_reference(const Report& report, const Observations& observations);

}  // namespace shoal
