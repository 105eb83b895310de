#include "core/explain/terms.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

namespace wg {
namespace {

constexpr auto kTerms = std::to_array<GlossaryTerm>({
    {"Host", "", "The CPU, and the part of your program that runs on it. The GPU is the device"},
    {"Kernel", "", "A __global__ function. Many threads run it at once"},
    {"Launch", "launches,", "One call of a kernel, written kernel<<<grid, block>>>(…)"},
    {"Block", "", "A group of up to 1,024 threads that can share memory and wait for each other"},
    {"Grid", "", "All the blocks of a launch"},
    {"Thread", "", "One run of the kernel's code, with its own variables. Its indices tell it which data is its own"},
    {"Warp", "", "32 threads of a block that execute their instructions together"},
    {"Lane", "", "A thread's place in its warp, from 0 to 31. A lane is active if it takes part in an instruction"},
    {"SM", "",
     "A streaming multiprocessor, one of the GPU's processors. It holds several blocks at once, and a block stays on "
     "one SM"},
    {"Occupancy", "",
     "The share of an SM's room for warps that a kernel can fill. Warpglass calculates it from what a block needs, and "
     "so calls it theoretical"},
    {"Wave", "", "As many blocks as the whole GPU holds at once. A last wave that is partly empty is the tail"},
    {"Divergence", "divergent,diverge,",
     "The lanes of a warp go different ways at a branch, so the warp has to run both ways in turn"},
    {"Barrier", "", "A point, such as __syncthreads(), at which each thread of a block waits for all the others"},
    {"Shuffle", "",
     "An instruction with which the lanes of a warp pass values to each other. Its mask says which lanes take part"},
    {"Atomic", "atomically,", "An update, such as atomicAdd, that no other thread can interrupt"},
    {"Race", "", "Two threads use the same bytes, at least one changes them, and nothing decides which goes first"},
    {"Global memory", "global,", "The GPU's main memory, which cudaMalloc gives out. Every thread can reach it"},
    {"Shared memory", "shared,", "A small, fast memory in the SM. Each block has its own __shared__ variables there"},
    {"Constant memory", "constant load,constant read,constant cache,",
     "Memory that kernels can only read. It is fastest when all lanes read the same address"},
    {"Register", "", "The fastest place for one thread's variable"},
    {"Local memory", "local,",
     "One thread's own part of the main memory. It holds arrays that cannot be kept in registers, and spills"},
    {"Spill", "register spill,", "A value for which no register was left, so that it waits in local memory"},
    {"Request", "", "One instruction, such as a load, executed by one warp for all its active lanes"},
    {"Sector", "", "A piece of 32 bytes. A request to global or local memory costs as many sectors as it touches"},
    {"Coalesced", "uncoalesced,coalescing,",
     "A request is coalesced if its lanes use neighbouring addresses, so that it takes few sectors"},
    {"Bank", "", "Shared memory is split into 32 banks. Each can serve one 4-byte word at a time"},
    {"Wavefront", "", "One turn of the banks. A request to shared memory costs as many wavefronts as it needs turns"},
    {"Bank conflict", "conflict,",
     "Lanes want different words from the same bank, so the request takes extra wavefronts"},
    {"PTX", "", "The assembly language into which nvcc translates a kernel. It is not tied to one GPU"},
    {"SASS", "", "The machine code that a GPU runs. The assembler ptxas makes it from PTX"},
    {"Guard", "",
     "A test, such as if (i < n), that stops the threads which lie past the end of the data. It is no waste"},
    {"Halo", "", "The elements around a tile that its outer threads read, but that belong to the neighbouring tiles"},
    {"Tile", "", "A piece of an array that one block works on, often after copying it to shared memory"},
    {"Tensor core", "", "A unit of the SM that multiplies two small tiles for a whole warp, in one instruction"},
    {"Fragment", "", "The few elements of a tile that one lane keeps in its registers for the tensor cores"},
    {"Warpgroup", "", "Four neighbouring warps that share one product with wgmma"},
    {"Swizzle", "swizzled,swizzling,",
     "Each row of a tile keeps its pieces in another order, worked out by an XOR, so that a column lies in all banks"},
    {"Bulk copy", "bulk copies,",
     "One thread has the hardware copy many bytes to or from shared memory, and goes on meanwhile"},
    {"Tensor copy", "tensor copies,tensor map,",
     "A bulk copy of a box out of an array, or into one. A tensor map describes the array and the box"},
    {"Cluster", "", "A few blocks that run at once on neighbouring SMs, and can reach each other's shared memory"},
    {"Rank", "", "A block's number within its cluster"},
    {"Trace", "traced,",
     "All the events of one block, with each lane's address and value. Only some blocks are traced unless you ask"},
    {"Trial", "", "A replay with another shape, or a run with another value of a constant"},
    {"Sweep", "", "A series of trials"},
    {"Event", "",
     "One thing that a warp does and that you can step to: a memory access, branch, barrier, shuffle, copy, product or "
     "exit"},
});

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char byte) { return static_cast<char>(std::tolower(byte)); });
  return lower;
}

bool joins_a_name(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }

bool stands_alone(std::string_view text, std::size_t begin, std::size_t end) {
  const char before = begin == 0 ? ' ' : text[begin - 1];
  const char after = end == text.size() ? ' ' : text[end];
  const bool is_quoted = text.substr(0, begin).ends_with("‘") || before == '`';
  const bool has_member = after == '.' && end + 1 < text.size() && joins_a_name(text[end + 1]);
  return !joins_a_name(before) && !joins_a_name(after) && !is_quoted && !has_member && after != '[' && after != '<';
}

}  // namespace

std::span<const GlossaryTerm> terms() { return kTerms; }

std::optional<TermInText> term_at(std::string_view text, std::size_t byte) {
  const std::string lower = in_lower_case(text);
  std::optional<TermInText> best;
  for (const GlossaryTerm& term : kTerms) {
    const std::string forms = in_lower_case(term.name) + "," + std::string(term.forms);
    for (std::string_view rest = forms; !rest.empty(); rest.remove_prefix(rest.find(',') + 1)) {
      const std::string_view form = rest.substr(0, rest.find(','));
      const std::size_t begin = lower.rfind(form, byte);
      if (begin == std::string::npos) continue;
      const std::size_t end = begin + form.size() + (lower[begin + form.size()] == 's' ? 1 : 0);
      if (byte < end && stands_alone(lower, begin, end) && (!best || end - begin > best->end - best->begin))
        best = {&term, begin, end};
    }
  }
  return best;
}

}  // namespace wg
