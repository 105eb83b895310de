#include "cuda_backend/cpu/runtime/libraries/library_memory.h"

#include <fmt/format.h>

#include "core/explain/wording.h"
#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

std::string LibraryMemory::stranger_text(std::uint64_t address) const {
  if (address == 0) return "a null pointer. Its allocation is missing, or has failed.";
  if (!runtime_.memory().is_among_device_memory(address))
    return "host memory. It must come from cudaMalloc or cudaMallocManaged.";
  const std::string freed = runtime_.host().freed_on_line(address, file_);
  return freed.empty() ? "outside every array."
                       : fmt::format("{}, which was freed{}.", runtime_.host().name_of_array(address), freed);
}

std::byte* LibraryMemory::use(std::string_view role, const LibraryUse& use, bool may_be_on_host) {
  const std::uint64_t address = use.rows.address;
  const char* verb = use.writes ? "writes" : "reads";
  const Region* region = runtime_.memory().find(address);
  if (region == nullptr) {
    if (may_be_on_host && address != 0 && !runtime_.memory().is_among_device_memory(address))
      return static_cast<std::byte*>(pointer_to(address));
    throw BadOperand(fmt::format("{} {}, but that is {}", verb, role, stranger_text(address)));
  }
  if (const std::uint64_t span = use.rows.span(use.extent); !region->holds(address, span)) {
    throw BadOperand(fmt::format("{} {} up to byte {} of {}, which was given {}{}. Check the sizes and their order.",
                                 verb, role, grouped(address - region->base + span),
                                 runtime_.host().name_of_array(address), counted(region->bytes, "byte"),
                                 runtime_.host().made_on_line(address, file_)));
  }
  uses_.push_back(use);
  return region->at(address);
}

}  // namespace wg::engine::cpu
