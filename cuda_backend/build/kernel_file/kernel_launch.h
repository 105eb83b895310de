// Makes the launch form of a file with no main function, guesses defaults that run, and turns it into the host's job.
#pragma once

#include <span>

#include "core/source/constants.h"
#include "core/source/kernel_heads.h"
#include "core/source/launch_form.h"
#include "cuda_backend/build/guess/guessed_launch.h"
#include "cuda_backend/build/host/job.h"
#include "cuda_backend/plan/plan.h"

namespace wg::build {

namespace guess {
struct NamedNumber;
struct SizedParameter;
}  // namespace guess

/// Every call throws BuildError, which names the field that is wrong.
class KernelLaunch {
 public:
  /// Chooses the kernel and its template arguments, which the compiler needs. `pattern` is that of --kernel.
  KernelLaunch(std::span<const SourceFile> files, LaunchChoices choices, const std::string& pattern);
  KernelLaunch(const KernelLaunch&) = delete;
  KernelLaunch& operator=(const KernelLaunch&) = delete;

  /// Such as "tiled<float, 16>".
  [[nodiscard]] std::string expression() const;
  /// Adds the other fields, from the kernel as it was compiled. A draft of its plan is enough.
  [[nodiscard]] guess::GuessedLaunch add_parameters(const KernelPlan& kernel, std::string_view ptx);

  [[nodiscard]] const LaunchForm& form() const { return form_; }
  [[nodiscard]] HostJob job(const std::filesystem::path& image_file) const;

 private:
  FormField& add(FormField::Kind kind, std::string name, std::string note, std::string preset);
  [[nodiscard]] const FormField& field(const std::string& name) const;
  [[nodiscard]] bool mentions(std::initializer_list<std::string_view> words) const;
  [[nodiscard]] bool is_chosen(const std::string& field) const;
  void choose_kernel(const KernelHead& head);
  [[nodiscard]] std::vector<guess::NamedNumber> named_numbers() const;
  [[nodiscard]] std::uint32_t most_threads() const;
  /// Adds its argument to the job and its field to the form. A size or length is left empty unless the user has set it.
  guess::SizedParameter add_parameter(const KernelPlan& kernel, std::size_t index, int dimensions);
  [[nodiscard]] std::string guess_sentence() const;

  /// The heads and the constants point into these.
  std::vector<SourceFile> files_;
  std::vector<std::vector<Word>> words_;
  std::vector<Constant> constants_;
  std::vector<KernelHead> heads_;
  KernelHead head_;
  LaunchChoices choices_;
  LaunchForm form_;
  /// With all but what the form says.
  HostJob job_;
};

}  // namespace wg::build
