#include "cuda_backend/instrument/probe_library.h"

#include <string_view>

#include "cuda_backend/ptx/parser.h"

namespace wg::instrument {
namespace {

constexpr std::string_view kProbesPtx =
#include "probes_ptx.inc"
    ;

}  // namespace

std::string probe_library(bool is_first_unit) {
  constexpr std::string_view kVisible = ".visible ";
  const ptx::Module probes = ptx::parse(kProbesPtx);
  std::string text;
  for (const ptx::Declaration& declaration : probes.declarations) {
    text.append(is_first_unit ? kVisible : ".extern ").append(declaration.text.substr(kVisible.size())).append("\n");
  }
  for (const ptx::Function& function : probes.functions) {
    if (function.is_kernel && !is_first_unit) continue;
    text.append(function.text.substr(function.is_kernel ? 0 : kVisible.size())).append("\n");
  }
  return text;
}

}  // namespace wg::instrument
