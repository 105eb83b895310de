// The GPUs that the CPU engine can simulate, as data. docs/reference/cpu-engine.md lists the fields of a file.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace wg {

inline constexpr const char* kDefaultProfile = "h100";

/// The environment variable that brings GpuProfile::json to the user's program.
inline constexpr const char* kProfileVariable = "WARPGLASS_PROFILE";

/// The message is for the user, and names the file and the field.
struct ProfileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct GpuProfile {
  std::string name;
  std::uint64_t memory_bytes = 0;
  std::map<CUdevice_attribute, int> attributes;
  /// As Device::rates.
  std::vector<double> rates;
  /// What it was parsed from.
  std::string json;

  /// 0 for a feature that the simulated GPU lacks.
  [[nodiscard]] int attribute(CUdevice_attribute which) const;
  /// Such as 90 for sm_90.
  [[nodiscard]] int architecture() const;
};

/// `file_name` is for messages. Throws ProfileError.
[[nodiscard]] GpuProfile parse_profile(std::string json, const std::string& file_name);

}  // namespace wg
