// Makes the launch form of a file with no main function, guesses defaults that run, and turns it into the host's job.
#pragma once

#include <span>

#include "core/source/constants.h"
#include "core/source/kernel_heads.h"
#include "core/source/launch_form.h"
#include "cuda_backend/build/host/job.h"
#include "cuda_backend/plan/plan.h"

namespace wg {

/// Every call throws BuildError, which names the field that is wrong.
class KernelLaunch {
 public:
  /// Chooses the kernel and its template arguments, which the compiler needs.
  KernelLaunch(std::span<const SourceFile> files, LaunchChoices choices);
  KernelLaunch(const KernelLaunch&) = delete;
  KernelLaunch& operator=(const KernelLaunch&) = delete;

  /// Such as "tiled<float, 16>".
  [[nodiscard]] std::string expression() const;
  /// Adds the other fields, from the kernel as it was compiled.
  void add_parameters(const ProgramPlan& plan, const std::string& symbol);

  [[nodiscard]] const LaunchForm& form() const { return form_; }
  [[nodiscard]] HostJob job(const std::filesystem::path& image_file) const;

 private:
  FormField& add(FormField::Kind kind, std::string name, std::string note, std::string preset);
  [[nodiscard]] const FormField& field(const std::string& name) const;
  [[nodiscard]] bool mentions(std::initializer_list<std::string_view> words) const;
  [[nodiscard]] int dimensions() const;
  [[nodiscard]] std::optional<std::int64_t> value_of(const Word& word) const;
  [[nodiscard]] std::optional<std::int64_t> number_after(std::initializer_list<std::string_view> words) const;
  [[nodiscard]] Dim3 likely_block(const KernelPlan& kernel) const;

  /// The head and the constants point into these.
  std::vector<SourceFile> files_;
  std::vector<std::vector<Word>> words_;
  std::vector<Constant> constants_;
  KernelHead head_;
  LaunchChoices choices_;
  LaunchForm form_;
  /// With all but what the form says.
  HostJob job_;
};

}  // namespace wg
