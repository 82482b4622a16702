// The memory that this process holds now.
#pragma once

#include <unistd.h>

#include <fstream>

namespace changedet::test {

inline double resident_mb() {
  double size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

}  // namespace changedet::test
