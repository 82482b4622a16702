// Times the learned model's network once, and writes its tokens. backbone_bench.py calls it.
//
//   bench_backbone MODEL THREADS COLUMNS ROWS PIXELS TOKENS
//
// PIXELS holds three planes of floats, for that many patches. It prints wall and CPU milliseconds.
#include <ctime>
#include <fstream>
#include <iostream>

#include "bench/timing.hpp"
#include "camera/learned/backbone.hpp"

int main(int argc, char** argv) {
  using namespace changedet;
  if (argc != 7) {
    std::cerr << "usage: bench_backbone MODEL THREADS COLUMNS ROWS PIXELS TOKENS\n";
    return 2;
  }
  const auto bytes_of = [](const FloatImage& image) {
    return static_cast<std::streamsize>(image.size() * sizeof(float));
  };
  const camera::Backbone backbone(argv[1], camera::Precision::int8);
  Workers workers(std::atoi(argv[2]));
  Channels pixels(3, FloatImage(learned::kPatchSide * std::atoi(argv[3]),
                                learned::kPatchSide * std::atoi(argv[4])));
  std::ifstream input(argv[5], std::ios::binary);
  for (FloatImage& plane : pixels)
    input.read(reinterpret_cast<char*>(plane.row(0)), bytes_of(plane));

  FloatImage tokens;
  const std::clock_t start = std::clock();
  const double wall = milliseconds_of([&] { tokens = backbone.tokens(pixels, workers).matrix; });
  std::cout << wall << ' ' << 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC
            << '\n';
  std::ofstream(argv[6], std::ios::binary)
      .write(reinterpret_cast<char*>(tokens.row(0)), bytes_of(tokens));
}
