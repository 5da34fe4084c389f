#include "stream/coding/coded_window.h"

#include <algorithm>
#include <utility>

#include "stream/coding/fine_detail.h"
#include "stream/coding/gaps.h"
#include "stream/coding/missing.h"
#include "stream/coding/policies.h"

namespace shoal {
namespace {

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
  const std::vector<Row> rows = rows_to_analyse(window.rows, coded);

  WindowSummary summary(window);
  summary.rows = rows.size();
  Observations observations{.frame = {}, .breaks = breaks_among(rows, window.breaks)};
  if (rows.size() < window.rows) observations.snapshots = rows;
  for (std::size_t i = 0; i < coded.size(); ++i) {
    const Signal& signal = window.signals[i];
    const Symbols symbols = coded[i].unusable ? Symbols() : picked(std::exchange(coded[i].symbols, {}), rows);
    Column column = make_column(with_gaps_filled(symbols, stable_hash(signal.name), window.first));
    if (column.alphabet < 2) {
      const Unusable why = coded[i].unusable.value_or(Unusable::constant);
      summary.set_aside.push_back(
          {signal.name, is_for_gaps(why) && signal.is_often_frozen() ? Unusable::frozen : why});
      continue;
    }
    const Encoder& encoder = encoders[signal.name];
    FineDetail& detail =
        observations.details.emplace_back(fine_detail_of(signal, encoder, window.breaks, rows, symbols));
    if (!options.ordered) detail.steps.clear();
    summary.add(signal, encoder, column.alphabet);
    summary.variables.back().filled_rows = detail.filled.size();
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
