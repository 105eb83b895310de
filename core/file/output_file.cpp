#include "core/file/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <system_error>

namespace wg {

OutputFile::OutputFile(std::filesystem::path path) : name_(std::move(path)), target_(name_) {
  struct stat existing = {};
  if (stat(target_.c_str(), &existing) != 0) {
    // O_EXCL would refuse a link whose target is yet to be made.
    const bool is_link = lstat(target_.c_str(), &existing) == 0 && S_ISLNK(existing.st_mode);
    file_ = Descriptor(open(target_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (is_link ? 0 : O_EXCL), 0666));
    if (!file_) fail();
    if (is_link) target_ = std::filesystem::canonical(target_);
    created_ = target_;
    return;
  }
  // Opening the file also refuses a folder, and a read-only file that a rename would replace all the same.
  file_ = Descriptor(open(target_.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file_) fail();
  if (!S_ISREG(existing.st_mode)) return;

  target_ = std::filesystem::canonical(target_);
  const std::string extension = target_.extension().string();
  std::string beside = (target_.parent_path() / target_.stem()).string() + ".part-XXXXXX" + extension;
  Descriptor replacement(mkostemps(beside.data(), static_cast<int>(extension.size()), O_CLOEXEC));
  if (!replacement) fail();
  file_ = std::move(replacement);
  created_ = beside;
  fchmod(file_.get(), existing.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  if (!created_.empty()) unlink(created_.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t done = ::write(file_.get(), bytes.data(), bytes.size());
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) fail();
    bytes = bytes.subspan(static_cast<std::size_t>(done));
  }
}

void OutputFile::commit() {
  if (created_.empty()) return;
  // Some file systems report a full disk only now.
  if (fsync(file_.get()) != 0) fail();
  if (created_ != target_ && rename(created_.c_str(), target_.c_str()) != 0) fail();
  created_.clear();
}

void OutputFile::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw SaveError(fmt::format("Cannot write {}: {}.", name_.string(), cause));
}

void save_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(std::as_bytes(std::span(bytes)));
  file.commit();
}

}  // namespace wg
