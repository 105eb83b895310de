#include "cuda_backend/build/planning/run_sources.h"

#include "cuda_backend/build/source_files.h"

namespace wg::build {

void RunSources::set(std::vector<SourceFile> files, BuildFacts facts) {
  std::unique_lock lock(mutex_);
  files_ = std::move(files);
  facts_ = std::move(facts);
  send(std::move(lock));
}

RunSources::Indexed RunSources::add(const ModuleFile& file) {
  const std::scoped_lock lock(mutex_);
  std::size_t index = 0;
  while (index < files_.size() && (facts_.paths[index] != file.path || files_[index].text != file.text)) ++index;
  if (index == files_.size()) {
    files_.push_back({.name = unused_name(file.name, files_), .text = file.text});
    facts_.paths.emplace_back(file.path);
  }
  return {static_cast<std::int32_t>(index), files_[index].name};
}

void RunSources::send_additions() {
  if (std::unique_lock lock(mutex_); sent_files_ != files_.size()) send(std::move(lock));
}

void RunSources::send(std::unique_lock<std::mutex> lock) {
  sent_files_ = files_.size();
  Sources sources{.files = files_};
  const BuildFacts facts = facts_;
  lock.unlock();
  if (fact_sink_) fact_sink_(facts);
  events_(std::move(sources));
}

}  // namespace wg::build
