#include "cuda_backend/build/planning/module_job.h"

#include <fmt/format.h>

#include <algorithm>

#include "cuda_backend/build/planning/file_directives.h"
#include "cuda_backend/build/toolkit/cubin.h"

namespace wg::build {
namespace {

CacheKey key_for(std::string_view product, const Toolchain& toolchain) {
  CacheKey key;
  key.add(product);
  toolchain.add_to(key);
  return key;
}

void add_unit(CacheKey& key, const UnitCode& unit) {
  key.add(without_paths(unit.ptx));
  key.add(machine_code_in(unit.cubin));
}

/// Relocatable code is linked with the user's libraries again.
void add_linking(CacheKey& key, const ModuleJob& job) {
  key.add(machine_code_in(job.code.linked_cubin));
  if (!job.is_relocatable()) return;
  key.add_list(job.toolchain.link_inputs.libraries);
  for (const std::filesystem::path& file : job.toolchain.link_inputs.candidates()) key.add_content(file);
}

}  // namespace

bool has_kernels(const UnitCode& unit) { return unit.ptx.find(".entry ") != std::string::npos; }

bool ModuleJob::has_kernels() const { return std::ranges::any_of(code.units, build::has_kernels); }

std::int32_t ModuleJob::file_index(std::string_view spelled) const {
  const auto found = file_indices.find(spelled);
  return found == file_indices.end() ? -1 : found->second;
}

CacheKey disassembly_key(const UnitCode& unit, const Toolchain& toolchain) {
  CacheKey key = key_for("disassembly", toolchain);
  add_unit(key, unit);
  return key;
}

CacheKey image_key(const ModuleJob& job, std::span<const std::string> probed_ptx) {
  CacheKey key = key_for("image", job.toolchain);
  add_linking(key, job);
  for (const std::string& ptx : probed_ptx) key.add(without_paths(ptx));
  return key;
}

CacheKey plan_key(const ModuleJob& job) {
  CacheKey key = key_for(job.target == Target::Gpu ? "plan for a GPU" : "plan for the CPU", job.toolchain);
  add_linking(key, job);
  for (const UnitCode& unit : job.code.units) {
    add_unit(key, unit);
    for (const std::string& path : paths_in_ptx(unit.ptx)) key.add(std::to_string(job.file_index(path)));
  }
  key.add_list(job.code.definitions);
  for (const SourceFile& file : job.files) {
    key.add(file.name);
    key.add(file.text);
  }
  return key;
}

}  // namespace wg::build
