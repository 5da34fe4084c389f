#pragma once

namespace shoal::watch {

// How far one reading is from three expectations, each in its own standard deviations; 0 where unknown.
struct Residuals {
  float level = 0;  // From its usual level.
  float step = 0;   // From what its own last readings lead to. This sees tied signals jump together.
  float tie = 0;    // From what all its predictors call for.
};

}  // namespace shoal::watch
