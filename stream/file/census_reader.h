#pragma once

#include <string>

#include "config/settings.h"
#include "stream/populations/census.h"

namespace shoal {

// Reads a file whose column `by` names each row's population, or a folder of documents.
// Throws InputError and SettingsError.
Census take_census(const std::string& path, const std::string& by, const Settings& settings);

}  // namespace shoal
