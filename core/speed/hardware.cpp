#include "core/speed/hardware.h"

#include <algorithm>

namespace wg {

Hardware::Hardware(const Device& device) : sms(std::max(device.sm_count, 1U)) {
  // Older recordings lack these figures.
  const auto known_or = [](double figure, double usual) { return figure > 0 ? figure : usual; };
  cycles_per_ns = known_or(device.clock_khz / 1e6, 1.75);
  l2_bytes = known_or(device.l2_bytes, 384 * 1024 * sms);
  on_chip_bytes = device.shared_bytes_per_sm + 28.0 * 1024;
  const bool is_for_servers = device.compute_minor == 0 && device.compute_major <= 10;
  // On servers it has doubled with each architecture.
  tensor_flops_per_cycle = is_for_servers && device.compute_major >= 8 ? 2048 << (device.compute_major - 8) : 1024;
  const double doubles_cost = known_or(device.single_to_double_ratio, is_for_servers ? 2 : 64);
  const double dram = 0.9 * known_or(device.dram_bytes_per_us / 1000.0, 20 * sms);
  const double float_lanes = 10 * device.compute_major + device.compute_minor <= 80 ? 64 : 128;
  const double sm_cycles = sms * cycles_per_ns;

  const auto set = [&](Rate rate, double value) { rates_[static_cast<std::size_t>(rate)] = value; };
  set(Rate::LaunchNs, 3100);
  set(Rate::Blocks, sm_cycles / 157);
  set(Rate::Fp32Flops, 0.94 * 2 * float_lanes * sm_cycles);
  set(Rate::Fp64Flops, 0.98 * 2 * float_lanes * sm_cycles / doubles_cost);
  set(Rate::DramBytes, dram);
  set(Rate::DramScatteredReads, dram / 95);
  set(Rate::L2ReadBytes, 32 * sm_cycles);
  set(Rate::L2ScatteredReads, 0.52 * sm_cycles);
  set(Rate::L2WriteBytes, 15.6 * sm_cycles);
  set(Rate::L2ScatteredWrites, 0.25 * sm_cycles);
  set(Rate::ScatteredAtomics, 0.35 * sm_cycles);
  set(Rate::AtomicTurnNs, 1.44 / cycles_per_ns);
  set(Rate::L1LatencyNs, 32 / cycles_per_ns);
  set(Rate::L2LatencyNs, 285 / cycles_per_ns);
  set(Rate::DramLatencyNs, 683 / cycles_per_ns);

  const auto is_sane = [](double rate) { return rate >= kLeastRate && rate <= kMostRate; };
  is_calibrated = device.rates.size() >= rates_.size() && std::ranges::all_of(device.rates, is_sane);
  if (is_calibrated) std::copy_n(device.rates.begin(), rates_.size(), rates_.begin());
}

}  // namespace wg
