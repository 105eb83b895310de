#include "app/session/profiles.h"

#include <algorithm>
#include <cctype>

#include "core/analysis/costs/occupancy.h"
#include "core/file/profile_speeds.h"
#include "core/system/encodings.h"
#include "core/system/files.h"
#include "core/trace/lanes.h"

namespace wg::app {
namespace {

Device device_in(const std::filesystem::path& file) {
  const nlohmann::json profile = parse_json(displayable_text(read_file(file)));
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
                .memory_bytes = profile.at("memory_bytes"),
                .clock_khz = profile.at("clock_khz"),
                .dram_bytes_per_us = dram_peak(profile.at("memory_clock_khz"), profile.at("memory_bus_bits")),
                .copy_engines = profile.at("copy_engines"),
                .l2_bytes = profile.at("l2_bytes"),
                .single_to_double_ratio = profile.at("single_to_double_ratio")};
  if (profile.contains("speeds")) device.rates = rates_in(profile.at("speeds"));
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
      if (file.path().extension() == ".json") devices.emplace(file.path().stem(), device_in(file));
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

std::filesystem::path calibrated_profile_file(const std::string& gpu_name) {
  std::string stem = gpu_name;
  for (char& letter : stem) {
    const auto code = static_cast<unsigned char>(letter);
    letter = std::isalnum(code) != 0 ? static_cast<char>(std::tolower(code)) : '-';
  }
  return config_folder().empty() ? "" : config_folder() / "profiles" / (stem + ".json");
}

std::vector<double> calibrated_rates(const std::string& gpu_name) {
  const std::filesystem::path file = calibrated_profile_file(gpu_name);
  if (std::error_code ignored; !exists(file, ignored)) {
    const std::vector<Device> bundled = profile_devices();
    const auto found = std::ranges::find(bundled, gpu_name, &Device::name);
    return found != bundled.end() ? found->rates : std::vector<double>();
  }
  try {
    return rates_in(parse_json(displayable_text(read_file(file))).at("speeds"));
  } catch (const std::exception& error) {
    throw std::runtime_error(
        fmt::format("The GPU's profile {} is damaged ({}). Remove it, and run `warpglass calibrate` again.",
                    file.string(), error.what()));
  }
}

}  // namespace wg::app
