// Decodes each instruction once, as it is parsed. Nothing after this reads the words of an opcode to learn what it
// does.
#pragma once

#include "cuda_backend/ptx/instruction.h"

namespace wg::ptx {

/// From its words and operands, fills in its form, data and effects, and the roles of its operands. An instruction that
/// is not known, or lacks operands that its form needs, gets the effect Unknown. A Jump has no targets yet.
void decode(Instruction& instruction);

}  // namespace wg::ptx
