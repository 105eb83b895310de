#include "cuda_backend/instrument/clones/probe_library.h"

#include <fmt/format.h>

#include "core/text/regex.h"
#include "cuda_backend/probes/control.h"
#include "cuda_backend/ptx/parser.h"

namespace wg::instrument {
namespace {

using std::operator""sv;

constexpr std::string_view kProbesPtx =
#include "probes_ptx.inc"
    ""sv;

constexpr std::string_view kVisible = ".visible ";
constexpr std::string_view kQuickPrefix = "warpglass_quick_";
/// Few kernels call these, and the others are spared the assembling.
constexpr std::string_view kRarePrefix = "warpglass_rare_";
constexpr std::string_view kInlinePrefix = "warpglass_inline_";

bool has_room_for_control(std::span<const ptx::Module> units) {
  constexpr std::uint64_t kConstantBytes = 65536;
  std::uint64_t bytes = sizeof(probes::Control) + alignof(probes::Control);
  for (const ptx::Module& unit : units) {
    for (const ptx::Declaration& declaration : unit.declarations) {
      for (const ptx::Variable& variable : declaration.variables) {
        if (variable.space == ptx::StateSpace::Constant) bytes += variable.bytes() + variable.alignment;
      }
    }
  }
  return bytes <= kConstantBytes;
}

/// A program may fill constant memory. The host changes the control block only between launches, so the read-only cache
/// can serve it instead.
std::string with_control_in_global_memory() {
  const std::string text = Regex(R"(ld\.const)").replace_all(kProbesPtx, "ld.global.nc");
  return Regex(R"( \.const )").replace_all(text, " .global ");
}

}  // namespace

std::string QuickProbe::name() const { return fmt::format("quick_{}{:x}", kind, shape); }

ProbeLibrary::ProbeLibrary(std::span<const ptx::Module> units)
    : text_(has_room_for_control(units) ? std::string(kProbesPtx) : with_control_in_global_memory()),
      module_(ptx::parse(text_)) {}

std::string ProbeLibrary::functions(std::size_t unit, const std::set<QuickProbe>& quick,
                                    std::string_view clones) const {
  std::string text;
  for (const ptx::Declaration& declaration : module_.declarations) {
    // The others are constants that the compiler has made up, of which each unit may have its own.
    if (declaration.text.starts_with(kVisible)) text.append(unit == 0 ? kVisible : ".extern ");
    text.append(declaration.text.substr(declaration.text.find(' ') + 1)).append("\n");
  }
  for (const ptx::Function& function : module_.functions) {
    if ((function.is_kernel && unit != 0) || function.name.starts_with(kQuickPrefix) ||
        function.name.starts_with(kInlinePrefix) ||
        (function.name.starts_with(kRarePrefix) && clones.find(function.name) == std::string_view::npos)) {
      continue;
    }
    text.append(function.text.substr(function.is_kernel ? 0 : kVisible.size())).append("\n");
  }
  for (const QuickProbe& probe : quick) {
    const ptx::Function& function = *module_.function(fmt::format("{}{}", kQuickPrefix, probe.kind));
    text += renamed(function.text.substr(kVisible.size()),
                    {{function.name, "warpglass_" + probe.name()}, {probes::kShapeWord, std::to_string(probe.shape)}});
    text += "\n";
  }
  return text;
}

std::string ProbeLibrary::inlined(std::string_view kind, Renames names) const {
  const ptx::Function& function = *module_.function(fmt::format("{}{}", kInlinePrefix, kind));
  names["ret"] = "bra wg_pasted";
  for (const ptx::Statement& statement : function.body) {
    // The kernel's own labels are numbered in the same way.
    if (const auto* label = std::get_if<ptx::Label>(&statement)) names[label->name] = fmt::format("wg{}", label->name);
  }
  return fmt::format("{{\n{}\nwg_pasted:\n}}\n", renamed(function.text.substr(function.text.find('{')), names));
}

}  // namespace wg::instrument
