// The hot loops are written once, in these headers, as plain functions that compilers vectorise.
// The compiled library has a copy of each for every instruction set, and all give the same bits.
#pragma once

namespace changedet {

/// The copy of the function `kLoop` with the widest vectors that the CPU has.
template <auto kLoop>
decltype(kLoop) widest();

#ifndef CHANGEDET_DISPATCHES_LOOPS
template <auto kLoop>
decltype(kLoop) widest() {
  return kLoop;
}
#endif

}  // namespace changedet
