#include "stream/watch/intake.h"

namespace shoal::watch {

void Intake::add(std::size_t slot, const Field& field) {
  Newcomer& newcomer = newcomers[static_cast<std::uint32_t>(slot)];
  newcomer.values.resize(follows_on.size());
  newcomer.values.push_back(field.value);
  if (field.value.is_text()) newcomer.texts.enter(field.value, field.text, kMostTexts);
}

}  // namespace shoal::watch
