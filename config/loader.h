#pragma once

#include <string>
#include <vector>

#include "config/settings.h"

namespace shoal {

struct SettingSources {
  std::string file;                      // YAML; empty for none.
  std::vector<std::string> assignments;  // "key.path=value", applied in order after the file.
};

// Lays the sources over `settings`. Throws SettingsError.
Settings load_settings(const SettingSources& sources, Settings settings = {});

}  // namespace shoal
