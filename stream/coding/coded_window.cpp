#include "stream/coding/coded_window.h"

#include <algorithm>
#include <utility>

#include "stream/coding/missing.h"
#include "stream/coding/policies.h"

namespace shoal {
namespace {

std::vector<Row> choose_rows(std::size_t size, std::vector<CodedSignal>& signals) {
  std::vector<std::pair<std::size_t, CodedSignal*>> with_gaps;
  std::vector<std::size_t> gaps_in_row(size);
  for (CodedSignal& signal : signals) {
    const Symbols& symbols = signal.symbols;
    const std::size_t gaps = std::ranges::count(symbols, kAbsent);
    if (gaps == 0) continue;
    with_gaps.emplace_back(gaps, &signal);
    for (std::size_t row = 0; row < size; ++row) gaps_in_row[row] += symbols[row] == kAbsent ? 1 : 0;
  }
  std::ranges::stable_sort(with_gaps, {}, [](const auto& entry) { return entry.first; });
  while (2 * static_cast<std::size_t>(std::ranges::count(gaps_in_row, 0U)) < size) {
    CodedSignal& worst = *with_gaps.back().second;
    with_gaps.pop_back();
    worst.unusable = Unusable::too_many_gaps;
    for (std::size_t row = 0; row < size; ++row) gaps_in_row[row] -= worst.symbols[row] == kAbsent ? 1 : 0;
  }
  std::vector<Row> rows;
  for (Row row = 0; row < size; ++row) {
    if (gaps_in_row[row] == 0) rows.push_back(row);
  }
  return rows;
}

std::vector<Row> breaks_among(const std::vector<Row>& rows, Breaks breaks) {
  std::vector<Row> among;
  for (Row kept = 1; kept < rows.size(); ++kept) {
    if (rows[kept] != rows[kept - 1] + 1 || std::ranges::binary_search(breaks, rows[kept]))
      among.push_back(kept);
  }
  return among;
}

bool is_for_gaps(Unusable why) { return why == Unusable::mostly_missing || why == Unusable::too_many_gaps; }

}  // namespace

CodedWindow code_window(Window window, Encoders& encoders, const CodingOptions& options) {
  mark_missing(window, options);
  std::erase_if(encoders, [&](const auto& entry) {
    return !std::ranges::binary_search(window.signals, entry.first, natural_less, &Signal::name);
  });
  std::vector<CodedSignal> coded;
  for (const Signal& signal : window.signals)
    coded.push_back(code_for_report(signal, window.breaks, options, encoders[signal.name]));
  const std::vector<Row> rows = choose_rows(window.rows, coded);

  WindowSummary summary(window);
  summary.rows = rows.size();
  Observations observations{.frame = {}, .breaks = breaks_among(rows, window.breaks)};
  for (std::size_t i = 0; i < coded.size(); ++i) {
    const Signal& signal = window.signals[i];
    Column column =
        coded[i].unusable ? Column() : make_column(picked(std::exchange(coded[i].symbols, {}), rows));
    if (column.alphabet < 2) {
      const Unusable why = coded[i].unusable.value_or(Unusable::constant);
      summary.set_aside.push_back(
          {signal.name, is_for_gaps(why) && signal.is_often_frozen() ? Unusable::frozen : why});
      continue;
    }
    summary.add(signal, encoders[signal.name], column.alphabet);
    observations.frame.push_back(std::move(column));
  }
  return {std::move(window), std::move(summary), std::move(observations)};
}

std::vector<Levels> levels_of(const CodedWindow& window) {
  std::vector<Levels> all;
  auto analysed = window.summary.variables.begin();
  auto set_aside = window.summary.set_aside.begin();
  for (const Signal& signal : window.source.signals) {
    Encoder encoder;
    if (analysed != window.summary.variables.end() && analysed->name == signal.name) {
      encoder = analysed++->encoder;
    } else if (const Unusable why = set_aside++->why; why != Unusable::constant && !is_for_gaps(why)) {
      continue;
    }
    Levels& levels =
        all.emplace_back(signal.name, encoder.counter ? Levels::Kind::rate : Levels::Kind::number,
                         levels_of(encoder.measure(signal, window.source.breaks)));
    if (!count_kinds(signal).is_mostly_text()) continue;
    levels.kind = Levels::Kind::text;
    for (std::size_t row = 0; row < signal.values.size(); ++row) {
      if (signal.values[row].is_text())
        levels.values[row] = static_cast<std::uint32_t>(signal.values[row].sort_key());
    }
  }
  return all;
}

void find_named_groups(const KnownGroups& groups, CodedWindow& window) {
  const std::vector<AnalysedVariable>& variables = window.summary.variables;
  for (const auto& [name, wanted] : groups) {
    NamedGroup& group = window.summary.named_groups.emplace_back(NamedGroup{name, {}, {}});
    Members members;
    for (const std::string& member : wanted) {
      const auto found = std::ranges::find(variables, member, &AnalysedVariable::name);
      if (found == variables.end()) {
        group.missing.push_back(member);
      } else {
        members.push_back(static_cast<Variable>(found - variables.begin()));
      }
    }
    if (members.size() < 2) continue;
    std::ranges::sort(members);
    group.scored = window.observations.known.size();
    window.observations.known.push_back(std::move(members));
  }
}

}  // namespace shoal
