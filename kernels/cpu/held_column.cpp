#include "kernels/cpu/held_column.h"

#include <algorithm>
#include <new>

#include "kernels/cpu/vector_kernels.h"

namespace shoal::cpu {
namespace {

// Sets in `to`, one word of each line, the bits that are set in a stretch of `from`.
void copy_bits(const std::uint64_t* from, std::size_t first, std::size_t length, std::uint64_t* to,
               std::size_t at) {
  while (length > 0) {
    const std::size_t taken = std::min({length, 64 - first % 64, 64 - at % 64});
    const std::uint64_t bits = from[first / 64] >> (first % 64) & (~std::uint64_t{0} >> (64 - taken));
    to[at / 64 * kLineWords] |= bits << (at % 64);
    first += taken;
    at += taken;
    length -= taken;
  }
}

}  // namespace

AlignedWords zeroed_words(std::size_t count) {
  AlignedWords words = hwy::AllocateAligned<std::uint64_t>(count);
  if (!words) throw std::bad_alloc();
  std::fill_n(words.get(), count, 0);
  return words;
}

HeldColumn::HeldColumn(const Column& column, Variable variable, const Surrogates& surrogates)
    : column_(column),
      counts_(symbol_counts(column)),
      sum_(sum_of_counts(counts_.data(), counts_.size(), n_log_n_table(column.symbols.size())->data())),
      plans_(rearrangements(column, variable, surrogates)) {
  if (alphabet() <= kLargestPlaneAlphabet) make_planes(surrogates.copies());
}

void HeldColumn::make_planes(std::size_t copies) {
  const std::size_t rows = column_.symbols.size();
  const std::size_t data_words = plane_lines(rows, 1) * kLineWords;
  AlignedWords data = zeroed_words(alphabet() * data_words);
  for (std::size_t row = 0; row < rows; ++row) {
    data[column_.symbols[row] * data_words + row / 64] |= std::uint64_t{1} << (row % 64);
  }
  if (copies == 1) {
    planes_ = std::move(data);
    return;
  }
  const std::size_t words = plane_lines(rows, copies) * kLineWords;
  const std::size_t sets = (plans_.size() + kLineWords - 1) / kLineWords;
  words_per_set_ = alphabet() * words;
  planes_ = zeroed_words(sets * words_per_set_);
  // Spare lanes repeat other copies, so that every lane holds a table that adds up.
  for (std::size_t lane = 0; lane < sets * kLineWords; ++lane) {
    std::uint64_t* planes = planes_.get() + lane / kLineWords * words_per_set_ + lane % kLineWords;
    for_each_stretch(lane % plans_.size(), [&](std::size_t row, const Symbol* symbols, std::size_t length) {
      const auto first = static_cast<std::size_t>(symbols - column_.symbols.data());
      for (std::size_t symbol = 0; symbol < alphabet(); ++symbol) {
        copy_bits(data.get() + symbol * data_words, first, length, planes + symbol * words, row);
      }
    });
  }
}

}  // namespace shoal::cpu
