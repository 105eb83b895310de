#include "app/session/profiles.h"

#include "core/analysis/costs/occupancy.h"
#include "core/file/json_text.h"
#include "core/system/encodings.h"
#include "core/system/files.h"
#include "core/trace/lanes.h"

namespace wg::app {
namespace {

Device device_in(const nlohmann::json& profile) {
  const std::string capability = profile.at("compute_capability");
  const auto major = static_cast<std::uint32_t>(std::stoul(capability));
  Device device{.name = profile.at("name"),
                .compute_major = major,
                .compute_minor = static_cast<std::uint32_t>(std::stoul(capability.substr(capability.find('.') + 1))),
                .sm_count = profile.at("sm_count"),
                .warps_per_sm = profile.at("threads_per_sm").get<std::uint32_t>() / kWarpSize,
                .registers_per_sm = profile.at("registers_per_sm"),
                .shared_bytes_per_sm = profile.at("shared_bytes_per_sm"),
                .reserved_shared_bytes = major >= 8 ? 1024U : 0U,
                .memory_bytes = profile.at("memory_bytes")};
  // The calculator knows how many blocks an SM holds when nothing else limits them.
  Device roomy = device;
  roomy.warps_per_sm = UINT32_MAX;
  roomy.reserved_shared_bytes = 0;
  device.blocks_per_sm = occupancy_on(roomy, {.threads = 1}).blocks_per_sm;
  return device;
}

}  // namespace

std::filesystem::path profile_folder() { return data_folder() / "profiles"; }

std::map<std::string, Device> bundled_profiles() {
  std::map<std::string, Device> devices;
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(profile_folder(), ignored)) {
    try {
      if (file.path().extension() == ".json")
        devices.emplace(file.path().stem(), device_in(parse_json(displayable_text(read_file(file)))));
    } catch (const std::exception&) {
      continue;  // Choosing it with --gpu says what is wrong.
    }
  }
  return devices;
}

std::vector<Device> profile_devices() {
  std::vector<Device> devices;
  for (const auto& [name, device] : bundled_profiles()) devices.push_back(device);
  return devices;
}

}  // namespace wg::app
