#include "cuda_backend/build/kernel_file/kernel_outline.h"

#include <cstdint>
#include <vector>

#include "cuda_backend/engine/memory/launch_arrays.h"

namespace wg::build {
namespace {

/// An engine's words for an array do not depend on where it is, so each is given any place.
std::vector<std::string> outlined_arguments(const KernelPlan& draft, const HostJob& job) {
  constexpr std::uint64_t kArraySpacing = std::uint64_t{1} << 40;
  engine::MemoryMap memory;
  std::vector<std::uint64_t> words;
  std::vector<void*> arguments;
  words.reserve(job.arguments.size());
  for (const HostArgument& argument : job.arguments) {
    const std::uint64_t base = kArraySpacing * (words.size() + 1);
    if (argument.count > 0) memory.add({.base = base, .bytes = argument.count * argument.bytes});
    arguments.push_back(&words.emplace_back(argument.count > 0 ? base : argument.bits));
  }
  return engine::argument_texts(draft, arguments.data(), memory);
}

}  // namespace

LaunchOutline outline_of(const KernelPlan& draft, const HostJob& job) {
  LaunchOutline outline;
  Kernel& kernel = outline.kernel;
  kernel.name = draft.kernel->name;
  kernel.file = draft.kernel->file;
  kernel.line = draft.kernel->line;
  kernel.parameters = draft.kernel->parameters;
  kernel.debug = draft.kernel->debug;
  kernel.declared_local_bytes = draft.kernel->declared_local_bytes;

  LaunchBegin& begin = outline.begin;
  begin.launch = 1;
  begin.grid = job.grid;
  begin.block = job.block;
  begin.registers = draft.registers;
  begin.static_shared_bytes = draft.static_shared_bytes;
  begin.dynamic_shared_bytes = static_cast<std::uint32_t>(job.shared_bytes);
  begin.local_bytes = draft.local_bytes;
  begin.arguments = outlined_arguments(draft, job);
  return outline;
}

}  // namespace wg::build
