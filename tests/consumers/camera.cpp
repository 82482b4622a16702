// Maps one photo, and finds the square that is then painted on it.
#include <algorithm>
#include <changedet/changedet.hpp>
#include <random>

namespace {

constexpr int kWidth = 384, kHeight = 192;

void paint(changedet::Image& image, int left, int top, int side, int grey) {
  for (int y = top; y < top + side; ++y) std::fill_n(&image.bytes[y * kWidth + left], side, grey);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  changedet::Image image{kWidth, kHeight, changedet::PixelFormat::grey8, {}};
  image.bytes.resize(std::size_t{kWidth} * kHeight, 100);
  std::minstd_rand random;
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  for (int i = 0; i < 400; ++i) {
    const int left = below(kWidth - 20), top = below(kHeight - 20);
    paint(image, left, top, 20, 50 + below(100));
  }
  changedet::Mapper mapper("camera.cdmap", {}, changedet::WriteMode::overwrite);
  mapper.add(changedet::Photo{image.view(), changedet::Pose{}});
  changedet::Detector detector(mapper.finish());
  paint(image, 100, 60, 50, 250);
  const auto& changes = detector.detect(changedet::Photo{image.view(), changedet::Pose{}}).changes;
  return changes.size() == 1 && changes[0].box.contains({125, 85, 0}) ? 0 : 1;
}
