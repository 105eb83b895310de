// The C++ that the fake GPU runs in place of each kernel of programs/kernels.cuh.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "tests/driver/fake/objects.h"
#include "tests/driver/fake/probe_model.h"

namespace wg::test::fake {

template <class T>
[[nodiscard]] T argument(const KernelCall& call, std::size_t index) {
  require(call.arguments.at(index).size() == sizeof(T), "an argument that has another size on the device");
  T value{};
  std::memcpy(static_cast<void*>(&value), call.arguments[index].data(), sizeof(T));
  return value;
}

/// An array, and the parameter that it comes from, or -1.
struct Pointer {
  std::uint64_t address = 0;
  int parameter = -1;
};

/// What a script sees of its thread. It names each site by its number in the kernel's PTX.
struct Thread {
  const Memory& memory;
  const Module& module;
  const KernelCall& call;
  /// Null in a run with no probes.
  ProbeModel* probes;
  std::uint64_t block;
  std::uint32_t index;
  std::vector<LaneStep> steps;
  std::int64_t loaded_sum = 0;

  [[nodiscard]] int in_grid() const { return static_cast<int>(block * call.block.volume() + index); }
  [[nodiscard]] int number(int parameter) const { return argument<int>(call, parameter); }
  [[nodiscard]] Pointer pointer(int parameter) const { return {argument<std::uint64_t>(call, parameter), parameter}; }

  int load(std::uint32_t site, Pointer array, std::int64_t element);
  Pointer load_pointer(std::uint32_t site, Pointer array);
  void store(std::uint32_t site, Pointer array, std::int64_t element, int value);
  /// Returns `jumps`.
  bool branch(std::uint32_t site, bool jumps);
  /// It is counted and traced, but holds nothing up: each thread runs to its end before the next starts.
  void barrier(std::uint32_t site) { steps.push_back({site, probes::Kind::Barrier}); }
  void exit(std::uint32_t site) { steps.push_back({site}); }

 private:
  std::uint64_t access(LaneStep step);
};

struct Script {
  void (*run)(Thread&) = nullptr;
  /// By site, the rows in which its tallied clone counts. If there are none, that clone has general probes only.
  std::vector<std::uint32_t> tally_rows;
};

[[nodiscard]] Script script_of(const std::string& kernel);

}  // namespace wg::test::fake
