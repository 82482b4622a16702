#include "io/images/image.hpp"

#include "io/refusal.hpp"
#include "output/pictures.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

#if CHANGEDET_WITH_OPENCV
#include <opencv2/imgcodecs.hpp>
#endif

namespace changedet::test {
namespace {

Image image_from(const std::string& name, const std::string& content) {
  const TempDir folder;
  return io::read_image(save(folder / name, content));
}

}  // namespace

#if CHANGEDET_WITH_OPENCV
namespace {

template <class Range>
std::string as_text(const Range& bytes) {
  return {bytes.begin(), bytes.end()};
}

Image orange_ramp(PixelFormat format) {
  Image image{64, 48, format, {}};
  for (int i = 0; i < 64 * 48; ++i) {
    const std::uint8_t pixel[] = {200, 100, static_cast<std::uint8_t>(i % 64), 255};
    image.bytes.insert(image.bytes.end(), pixel, pixel + channel_count(format));
  }
  return image;
}

std::string orange_png() { return as_text(output::encode_png(orange_ramp(PixelFormat::rgba8))); }
std::string orange_jpeg() {
  return as_text(output::encode_jpeg(orange_ramp(PixelFormat::rgb8), 95));
}

}  // namespace

TEST_CASE("PNG and JPEG are read whole or not at all") {
  for (const std::string& file : {orange_png(), orange_jpeg()}) {
    const Image image = image_from("a.img", file);
    REQUIRE((image.width == 64 && image.height == 48));
    CHECK(std::abs(image.view().row(47)[2] - 200) < 4);
    for (const std::size_t kept : {std::size_t{10}, file.size() / 2, file.size() - 30}) {
      check_refused([&] { image_from("a.img", file.substr(0, kept)); }, "a.img: truncated");
    }
  }
}

TEST_CASE("a PNG with a palette reads as its colours") {
  const output::Palette palette{{0, 0, 0, 0}, {10, 20, 30, 40}, {200, 100, 50, 255}};
  const Bytes png = output::encode_png({3, 1, PixelFormat::grey8, {2, 0, 1}}, palette);
  const Image image = image_from("a.png", as_text(png));
  CHECK(image.format == PixelFormat::bgra8);
  CHECK(image.bytes == Bytes{50, 100, 200, 255, 0, 0, 0, 0, 30, 20, 10, 40});
}

TEST_CASE("a JPEG may be padded before its markers, but that hides no truncation") {
  std::string jpeg = orange_jpeg();
  const Image clean = image_from("a.jpg", jpeg);
  for (const char* marker : {"\xFF\xC4", "\xFF\xDA", "\xFF\xD9"})
    jpeg.insert(jpeg.find(marker), 12, '\0');
  CHECK(image_from("a.jpg", jpeg).bytes == clean.bytes);
  check_refused([&] { image_from("a.jpg", jpeg.substr(0, jpeg.size() - 50)); }, "truncated");
}

TEST_CASE("progressive JPEGs, and those with restart markers, may be padded too") {
  const bool progressive = GENERATE(false, true);
  Image ramp = orange_ramp(PixelFormat::bgr8);
  std::vector<std::uint8_t> encoded;
  cv::imencode(".jpg", cv::Mat(ramp.height, ramp.width, CV_8UC3, ramp.bytes.data()), encoded,
               {cv::IMWRITE_JPEG_PROGRESSIVE, progressive, cv::IMWRITE_JPEG_RST_INTERVAL, 2});
  const std::string jpeg = as_text(encoded);
  const auto padded = [&](const std::string& padding) {
    return std::string(jpeg).insert(jpeg.find("\xFF\xD1", jpeg.find("\xFF\xDA")), padding);
  };
  const Image clean = image_from("a.jpg", jpeg);
  for (const std::size_t count : {2, 16, 300}) {
    CHECK(image_from("a.jpg", padded(std::string(count, '\0'))).bytes == clean.bytes);
  }
  check_refused(
      [&] { image_from("a.jpg", padded("what is left over when the bits are out of step")); },
      "damaged");
}

TEST_CASE("a JPEG is turned as its EXIF tag says, in either byte order") {
  using namespace std::string_literals;
  const auto tag = static_cast<char>(GENERATE(range(0, 10)));
  const std::string tiff = GENERATE(false, true)
                               ? "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s + tag + "\0\0"s
                               : "II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0"s + tag + "\0\0\0"s;
  Image ramp = orange_ramp(PixelFormat::rgb8);
  std::fill_n(ramp.bytes.begin(), 8 * 64 * 3, 0);  // So that its top differs from its bottom.
  const std::string plain = as_text(output::encode_jpeg(ramp, 95));
  const std::string jpeg = std::string(plain).insert(2, "\xFF\xE1\0\x1E"s + "Exif\0\0"s + tiff);
  const cv::Mat shown = cv::imdecode(Bytes(jpeg.begin(), jpeg.end()), cv::IMREAD_COLOR);
  const TempDir folder;
  const Image image = io::read_image(save(folder / "a.jpg", jpeg));
  CHECK(image.width == (tag >= 5 && tag <= 8 ? 48 : 64));
  CHECK((image.bytes == Bytes(shown.datastart, shown.dataend)));
  CHECK((io::read_image(folder / "a.jpg", io::Orientation::as_stored).bytes ==
         image_from("a.jpg", plain).bytes));
}

TEST_CASE("16-bit samples are kept") {
  const Image image = image_from("a.pgm", "P5 1 1 65535 \x0F\xA1");
  CHECK((image.format == PixelFormat::grey16 &&
         as_text(image.bytes) == bytes_of<std::uint16_t>({0x0FA1})));
}

TEST_CASE("an image past the limit is refused from its header") {
  using Short = std::uint16_t;
  const auto tag = [](Short id, Short value) { return bytes_of<Short>({id, 4, 1, 0, value, 0}); };
  const Image wide{20'000, 1, PixelFormat::grey8, std::vector<std::uint8_t>(20'000)};
  const std::string png = as_text(output::encode_png(wide));
  // None has its pixels, so decoding would call it truncated.
  const std::string headers[] = {
      png.substr(0, png.find("IDAT") + 6),
      "P5 20000 1 255 ",
      "P6 12000 12000 255 ",
      "P5 90000 90000 255 ",
      "BM" + bytes_of<std::uint32_t>({0, 0, 54, 40, 20'000, 1, 24 << 16 | 1, 0, 0, 0, 0, 0, 0}),
      "II" + bytes_of<Short>({42, 8, 0, 6}) + tag(256, 20'000) + tag(257, 1) + tag(258, 8) +
          tag(262, 1) + tag(273, 86) + tag(279, 20'000) + bytes_of<Short>({0, 0})};
  for (const std::string& header : headers) {
    INFO(header.substr(0, 2));
    check_refused([&] { image_from("a.img", header); }, "past the limit");
  }
  std::string jpeg = orange_jpeg();
  jpeg[jpeg.find("\xFF\xC0") + 5] = 0x70;
  check_refused([&] { image_from("a.jpg", jpeg); }, "past the limit");
}
#else
TEST_CASE("a build without OpenCV says that it reads no images") {
  CHECK_THROWS_WITH(image_from("a.pgm", "P5 1 1 255 a"),
                    Catch::Matchers::EndsWith("reads no images"));
}
#endif

}  // namespace changedet::test
