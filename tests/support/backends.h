#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/backend.h"

namespace shoal::testing {

// The CUDA back end, with its device code run on the host one thread at a time.
std::unique_ptr<Backend> make_emulated_backend();
// Makes every launch after this many more throw DeviceError; a negative number, none.
void fail_emulated_launches_after(long launches);

// Each vector level of this processor, the emulated device, and the GPU if there is one.
// SHOAL_TEST_BACKEND picks one, and fails the tests if it cannot be used.
const std::vector<std::string>& backend_names();
// A vector level stays forced until the next call.
std::unique_ptr<Backend> open_backend(const std::string& name);

}  // namespace shoal::testing
