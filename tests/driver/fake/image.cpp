#include "tests/driver/fake/image.h"

#include <string>
#include <string_view>
#include <vector>

#include "tests/driver/fake/device.h"

namespace wg::test::fake {
namespace {

struct FatBinaryHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t body_bytes;
};

std::string_view ptx_of(const void* image) {
  const auto& header = *static_cast<const FatBinaryHeader*>(image);
  require(header.magic == 0xba55ed50, "an image that is no fat binary", CUDA_ERROR_INVALID_IMAGE);
  const std::string_view bytes(static_cast<const char*>(image), header.header_bytes + header.body_bytes);
  // The machine code has a copy of the PTX too, whose lines end in zeros.
  const std::size_t start = bytes.find("\n.address_size");
  require(start != std::string_view::npos, "an image with no readable PTX", CUDA_ERROR_INVALID_IMAGE);
  return bytes.substr(start, bytes.find('\0', start) - start);
}

/// What follows each `marker`, to the end of the text.
std::vector<std::string_view> after_each(std::string_view text, std::string_view marker) {
  std::vector<std::string_view> found;
  for (std::size_t at = text.find(marker); at != std::string_view::npos; at = text.find(marker, at + 1))
    found.push_back(text.substr(at + marker.size()));
  return found;
}

std::string take_word(std::string_view& text) {
  text.remove_prefix(text.find_first_not_of(" \t\n"));
  const std::string_view word = text.substr(0, text.find_first_of(" \t\n,;[()"));
  text.remove_prefix(word.size());
  return std::string(word);
}

struct Declared {
  std::string name;
  std::size_t bytes = 0;
};

/// Reads such as ".align 8 .b8 name[80]".
Declared declared(std::string_view text) {
  Declared found;
  while ((found.name = take_word(text)).starts_with('.')) {
    if (found.name == ".align") take_word(text);
    if (const std::size_t bits = found.name.find_first_of("1368"); bits == 2)
      found.bytes = std::stoul(found.name.substr(bits)) / 8;
  }
  if (text.starts_with('[')) found.bytes *= std::stoul(std::string(text.substr(1, text.find(']'))));
  return found;
}

/// "_Z6appendPiii" gives "append", and so does any name that starts with it.
std::string source_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  std::size_t digits = 0;
  const std::size_t length = std::stoul(symbol.substr(2), &digits);
  return symbol.substr(2 + digits, length);
}

/// A clone's symbol has a letter for its kind, and the names of its parameters start with its kernel's symbol.
Function function_of(CUmodule module, std::string_view entry) {
  Function function{.module = module, .symbol = take_word(entry)};
  function.name = source_name(function.symbol);
  const bool is_clone = function.symbol.starts_with("warpglass_clone");
  for (const std::string_view text : after_each(entry.substr(0, entry.find(')')), ".param ")) {
    const Declared parameter = declared(text);
    function.parameter_bytes.push_back(parameter.bytes);
    if (is_clone) function.name = source_name(parameter.name);
  }
  if (is_clone) {
    const char kind = function.symbol[function.symbol.find_last_not_of("0123456789")];
    function.role = static_cast<Function::Role>(std::string_view(" ptsf").find(kind));
  }
  if (function.symbol.starts_with("warpglass_locate")) {
    for (std::string_view text : after_each(entry.substr(0, entry.find('}')), "cvta.global.u64 %address,"))
      function.located.push_back(take_word(text));
  }
  // A clone that needs fewer registers than its kernel fits on an SM more often, which the engine has to make up for.
  function.attributes = {{CU_FUNC_ATTRIBUTE_NUM_REGS, function.role >= Function::Role::Scheduled ? 32 : 64},
                         {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kMaxBlockThreads},
                         {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kUsualSharedBytes},
                         {CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, -1}};
  return function;
}

}  // namespace

CUmodule load_image(Gpu& gpu, const void* image) {
  const std::string_view ptx = ptx_of(image);
  CUmodule handle = gpu.modules.add({});
  Module& module = gpu.modules[handle];
  module.is_twin = ptx.find("call (wg_out), warpglass_mark,") != std::string_view::npos;
  for (const std::string_view entry : after_each(ptx, ".entry ")) {
    const Function function = function_of(handle, entry);
    module.functions[function.symbol] = gpu.functions.add(function);
  }
  for (const std::string_view marker : {"\n.global ", "\n.const ", ".visible .global ", ".visible .const "}) {
    for (const std::string_view text : after_each(ptx, marker)) {
      const Declared variable = declared(text);
      module.variables[variable.name] = {gpu.memory.allocate(variable.bytes, Memory::Kind::Variable), variable.bytes};
    }
  }
  return handle;
}

}  // namespace wg::test::fake
