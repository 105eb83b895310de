#include "cuda_backend/build/toolkit/disassembler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

#include "core/system/files.h"
#include "cuda_backend/build/pause/pause.h"
#include "cuda_backend/build/toolkit/cubin.h"

namespace wg::build {
namespace {

/// The instructions whose last operand, if it is a number, is an offset in the code.
constexpr std::array kJumps{" BRA ",     " BRA.",    " BSSY ", " BSSY.",
                            " CALL.REL", " RET.REL", " LEPC ", " WARPSYNC.COLLECTIVE"};

/// Puts a name in place of the offset that the instruction leads to, if any.
void name_target(std::string& instruction, const KernelSection& kernel, std::map<std::uint64_t, std::string>& labels) {
  const auto is_it = [&](const char* jump) { return instruction.find(jump) != std::string::npos; };
  const std::size_t start = instruction.rfind(" 0x");
  if (start == std::string::npos || std::ranges::none_of(kJumps, is_it)) return;
  std::uint64_t target = 0;
  std::from_chars(instruction.data() + start + 3, instruction.data() + instruction.size(), target, 16);
  const auto function = kernel.functions.find(target);
  const bool names_function = function != kernel.functions.end() && (is_it(" CALL.") || is_it(" RET."));
  instruction.replace(start + 1, std::string::npos,
                      names_function ? function->second
                                     : labels.try_emplace(target, fmt::format(".L_x_{}", labels.size())).first->second);
}

/// Adds the names and line numbers to the disassembly of bare instructions. Empty if it is not of all the kernel's.
std::optional<std::string> annotated(const std::string& bare, const KernelSection& kernel) {
  std::vector<std::string> instructions;
  std::map<std::uint64_t, std::string> labels;
  std::istringstream lines(bare);
  for (std::string line; std::getline(lines, line);) {
    // The targets of a jump table are not in the code.
    if (line.find(" BRX") != std::string::npos) return std::nullopt;
    if (line.find("/*") != std::string::npos) name_target(instructions.emplace_back(line), kernel, labels);
  }
  if (instructions.size() * kInstructionBytes != kernel.code.size()) return std::nullopt;
  std::string text = fmt::format(".section {}\n", kernel.name);
  for (std::uint64_t offset = 0; offset < kernel.code.size(); offset += kInstructionBytes) {
    if (kernel.functions.contains(offset)) text += kernel.functions.at(offset) + ":\n";
    if (labels.contains(offset)) text += labels.at(offset) + ":\n";
    if (kernel.ptx_lines.contains(offset)) text += fmt::format("//## line {}\n", kernel.ptx_lines.at(offset));
    text += instructions[offset / kInstructionBytes] + "\n";
  }
  return text;
}

}  // namespace

WaitingDisassembler::WaitingDisassembler(const Toolkit& toolkit, const std::string& arch) {
  // LD_PRELOAD cannot hold a path with a space in it.
  const std::filesystem::path pause = folder_.path() / "pause.so";
  std::filesystem::create_symlink(library_folder() / "libwarpglass_pause.so", pause);
  // No instruction is all zeros, so an nvdisasm that does not wait fails.
  write_file(folder_.path() / kPausedFile, std::string(kInstructionBytes, '\0'));
  result_ = std::async(std::launch::async, run_to_end,
                       ProcessOptions{.executable = toolkit.nvdisasm,
                                      .arguments = {"-b", "SM" + arch.substr(arch.find('_') + 1), kPausedFile},
                                      .working_folder = folder_.path(),
                                      .environment = {{"LD_PRELOAD", pause}},
                                      .stdin_file = input_.path()},
                       ending_.get_token());
}

std::optional<std::string> WaitingDisassembler::disassemble(std::string_view cubin, const std::stop_token& stop) {
  const std::optional<KernelSection> kernel = input_.write_end ? read_kernel_section(cubin) : std::nullopt;
  if (!kernel) {
    ending_.request_stop();
    return std::nullopt;
  }
  // It may be looking at the file for the first time just now.
  write_file(folder_.path() / "code", kernel->code);
  std::filesystem::rename(folder_.path() / "code", folder_.path() / kPausedFile);
  input_.write_end = {};
  const std::stop_callback on_stop(stop, [this] { ending_.request_stop(); });
  const ToolResult result = result_.get();
  return result.succeeded() ? annotated(result.out, *kernel) : std::nullopt;
}

std::unique_ptr<WaitingDisassembler> SpareDisassembler::take(const Toolkit& toolkit, const std::string& arch) {
  const std::scoped_lock lock(mutex_);
  if (const std::pair wanted(toolkit.nvdisasm, arch); tool_and_arch_ != wanted) {
    spare_ = std::make_unique<WaitingDisassembler>(toolkit, arch);
    tool_and_arch_ = wanted;
  }
  return std::exchange(spare_, std::make_unique<WaitingDisassembler>(toolkit, arch));
}

}  // namespace wg::build
