#include "app/backend/job_folders.h"

#include "core/system/files.h"
#include "cuda_backend/build/cache.h"

namespace wg::app::remote {
namespace {

namespace fs = std::filesystem;

fs::path inside(const fs::path& root, const fs::path& path) {
  return root / ("/" / path).lexically_normal().relative_path();
}

void unpack_into(const fs::path& root, const Bundle& bundle) {
  // A full disk must not leave half a bundle for the next run to find.
  const fs::path draft = root.parent_path() / "draft";
  fs::remove_all(draft);
  fs::create_directory(draft);
  for (const fs::path& folder : bundle.folders) fs::create_directories(inside(draft, folder));
  for (const auto& [name, bytes] : bundle.files) {
    fs::create_directories(inside(draft, name).parent_path());
    write_file(inside(draft, name), bytes);
  }
  fs::rename(draft, root);
}

}  // namespace

JobFolders::Setup JobFolders::set_up(Job job) {
  if (!folder_) folder_.emplace();
  build::CacheKey key;
  key.add(Message{.body = pack(job.bundle)}.text());
  const fs::path root = folder_->path() / key.name();
  std::shared_ptr<const fs::path> held = roots_[root].lock();
  if (!held) {
    fs::remove_all(root);
    unpack_into(root, job.bundle);
    roots_[root] = held = {new fs::path(root), [](const fs::path* unused) {
                             std::error_code ignored;
                             fs::remove_all(*unused, ignored);
                             delete unused;
                           }};
  }
  newest_ = held;

  SessionOptions& options = job.options;
  auto& stand_ins = options.build.stand_ins;
  for (auto& [spelled, path] : stand_ins) path = inside(root, path);
  for (fs::path& input : options.inputs) input = stand_ins.at(input);
  if (options.gpu_profile && stand_ins.contains(*options.gpu_profile))
    options.gpu_profile = stand_ins.at(*options.gpu_profile);
  options.build.cache_folder = folder_->path() / "builds";
  return {std::move(options), held};
}

}  // namespace wg::app::remote
