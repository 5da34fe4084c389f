#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "kernels/random.h"
#include "stream/watch/watcher.h"

namespace shoal::testing {

double normal(Random& random);

// Columns of equal length, by name.
class Table {
 public:
  explicit Table(std::size_t rows) : rows_(rows) {}

  // `value` is called for each row in turn. NaN is a missing value.
  void add(const std::string& name, const std::function<double(std::size_t row)>& value);
  void add_text(const std::string& name, const std::function<std::string(std::size_t row)>& text);
  void change(const std::string& name, std::size_t first, std::size_t rows,
              const std::function<double(double)>& change);
  void move(const std::string& name, std::size_t first, std::size_t rows, double step);
  void set(const std::string& name, std::size_t first, std::size_t rows, double value);
  void set_text(const std::string& name, std::size_t first, std::size_t rows, const std::string& text);

  std::size_t rows() const { return rows_; }
  double at(const std::string& name, std::size_t row) const {
    return columns_.at(name)[row].value.as_number();
  }
  // Without the fields that are missing.
  Snapshot snapshot(std::size_t row) const;

 private:
  struct Cell {
    Value value;
    std::string text;
  };

  std::size_t rows_;
  std::map<std::string, std::vector<Cell>> columns_;
};

// A healthy plant. `inflow` fills `tank` a row later, and that feeds `drain` a row later still. `pump`
// switches `pressure`, `mode` sets `speed`, and `lamp` is the parity of `door` and `key`. The rest stand
// alone: a daily cycle `heat`, a heavy-tailed `latency`, a random walk `drift`, a counter `packets` and a
// constant `standby`.
Table plant(std::size_t rows, std::uint64_t seed);

// Signals v0, v1 and so on, in groups of four that follow a common source. Members of a group are far apart.
Table groups(std::size_t signals, std::size_t rows, std::uint64_t seed);

using Events = std::vector<WatchEvent>;

// Rows from `first` up to `end`. Each is a second after the one before.
Events feed(Watcher& watcher, const Table& table, std::size_t first, std::size_t end,
            const WatchOptions& options = {});
// The whole table, by a new watcher.
Events watch_all(const Table& table, const WatchOptions& options = {});
Events of_type(const Events& events, WatchEvent::Type type);

}  // namespace shoal::testing
