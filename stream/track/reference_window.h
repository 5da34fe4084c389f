#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "stream/coding/coded_window.h"
#include "stream/record/names.h"
#include "stream/report/report.h"

namespace shoal {

// One window and what was found in it, kept small, for later windows to be compared with.
struct ReferenceWindow {
  struct Signal {
    std::string name;
    Encoder coding;
    std::vector<std::uint8_t> symbols;  // Empty if it is constant. Symbols past 255 share the last.

    bool operator==(const Signal&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(name, coding, symbols);
    }
  };

  // Variables are numbered as in `signals`.
  struct Merge {
    std::string id;
    std::vector<Members> parts;
    bool top_level = false;

    bool operator==(const Merge&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(id, parts, top_level);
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

  std::vector<Signal> signals;  // The frame's columns, then the constant variables.
  std::size_t rows = 0;
  std::vector<Row> breaks;  // Rows that do not follow the one before in time.
  std::vector<Merge> merges;
  std::vector<Arrow> flows;

  [[nodiscard]] Names names(const Members& members) const;
  // Whether both have the same variables, coded in the same way but for the edges of their bins.
  [[nodiscard]] bool has_same_signals(const ReferenceWindow& other) const;

  bool operator==(const ReferenceWindow&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(signals, rows, breaks, merges, flows);
  }
};

ReferenceWindow take_picture(const Report& report, const Observations& observations);

}  // namespace shoal
