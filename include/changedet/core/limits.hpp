// The largest input that changedet accepts. Anything past these is refused at once.
#pragma once

#include <cstddef>

namespace changedet::limits {

inline constexpr std::size_t kPointsPerScan = 20'000'000;
inline constexpr std::size_t kPointsPerCloud = 200'000'000;
inline constexpr int kImageSide = 16'384;
inline constexpr std::size_t kImagePixels = 100'000'000;
inline constexpr std::size_t kLineBytes = 65'536;
inline constexpr double kCoordinateM = 5e7;  ///< Past any UTM northing.
inline constexpr unsigned kLidars = 16;

}  // namespace changedet::limits
