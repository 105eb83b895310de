#include "cuda_backend/hook/kernel_registry.h"

#include <fstream>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace wg::hook {
namespace {

struct FatBinaryHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t body_bytes;
};

constexpr std::uint32_t kFatBinaryMagic = 0xba55ed50;

}  // namespace

KernelRegistry::KernelRegistry(const std::filesystem::path& plan_file)
    : folder_(plan_file.parent_path()), plan_(read_plan(plan_file)) {}

KernelRegistry::Image KernelRegistry::image_for(void* wrapper) {
  const auto& original = *static_cast<const Wrapper*>(wrapper);
  const auto* header = static_cast<const FatBinaryHeader*>(original.image);
  if (header == nullptr || header->magic != kFatBinaryMagic) return {wrapper};
  const std::uint64_t hash = XXH3_64bits(header, header->header_bytes + header->body_bytes);
  const auto module = std::ranges::find(plan_.modules, hash, &ModulePlan::original_hash);
  if (module == plan_.modules.end()) return {wrapper};

  const std::filesystem::path path = folder_ / module->image_file;
  const std::uintmax_t bytes = std::filesystem::file_size(path);
  Replacement& replacement = replacements_.emplace_back();
  replacement.words.resize(bytes / sizeof(std::uint64_t) + 1);
  if (!std::ifstream(path, std::ios::binary)
           .read(reinterpret_cast<char*>(replacement.words.data()), static_cast<std::streamsize>(bytes))) {
    throw std::runtime_error("cannot read " + path.string());
  }
  // Version 1 has no list of relocatable images, from which the driver could link the original code anew.
  replacement.wrapper = {original.magic, 1, replacement.words.data(), nullptr};
  return {&replacement.wrapper, &*module};
}

void KernelRegistry::add_kernel(void* module_handle, const void* host_function, const char* symbol) {
  gpu::KnownKernel kernel{.symbol = symbol};
  if (const ModulePlan* module = modules_[module_handle]) {
    const auto plan = std::ranges::find(module->kernels, kernel.symbol, &KernelPlan::symbol);
    if (plan != module->kernels.end()) kernel = {symbol, module, &*plan};
  }
  kernels_.try_emplace(host_function, std::move(kernel));
}

KernelRegistry::Entry KernelRegistry::find(const void* function) const {
  if (const auto alias = aliases_.find(function); alias != aliases_.end()) function = alias->second;
  const auto found = kernels_.find(function);
  if (found == kernels_.end()) return {.kernel = {.symbol = "kernel loaded at run time"}};
  return {function, found->second};
}

}  // namespace wg::hook
