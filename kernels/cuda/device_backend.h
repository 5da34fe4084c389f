#pragma once

#include <memory>

#include "kernels/backend.h"
#include "kernels/cuda/device_frame.h"
#include "kernels/cuda/device_lattice.h"

namespace shoal::cuda {

template <class Runtime>
class DeviceBackend final : public Backend {
 public:
  [[nodiscard]] std::string_view name() const override { return "cuda"; }
  [[nodiscard]] std::string describe() const override { return Runtime::describe(); }

  std::unique_ptr<LoadedFrame> load(const Frame& frame, const Surrogates& surrogates) override {
    return std::make_unique<DeviceFrame<Runtime>>(frame, surrogates);
  }

  [[nodiscard]] std::size_t lattice_capacity(std::size_t host_bytes) const override {
    return std::max(host_bytes, Runtime::memory() / 2);
  }
  std::unique_ptr<Lattice> make_lattice(std::size_t variables) override {
    return std::make_unique<DeviceLattice<Runtime>>(variables);
  }
};

}  // namespace shoal::cuda
