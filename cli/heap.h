// Tunes the program's heap: it keeps what one case frees for the next.
#pragma once

namespace tilefuzz::cli {

// Each case frees all that it allocated, and the next one needs as much again.
void KeepFreedMemory();

}  // namespace tilefuzz::cli
