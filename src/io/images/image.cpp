#include "io/images/image.hpp"

#include <algorithm>

#include "io/file.hpp"

#if CHANGEDET_WITH_OPENCV
#include <fcntl.h>
#include <unistd.h>

#include <climits>

#include "changedet/core/limits.hpp"
#include "io/images/codecs.hpp"
#include "io/images/exif.hpp"
#include "io/images/jpeg.hpp"
#endif

namespace changedet::io {

bool is_image_file(const std::filesystem::path& path) {
  constexpr std::string_view kKnown[] = {".png", ".jpg", ".jpeg", ".bmp",
                                         ".pgm", ".ppm", ".tif",  ".tiff"};
  return std::count(std::begin(kKnown), std::end(kKnown), extension_of(path)) > 0;
}

#if CHANGEDET_WITH_OPENCV
namespace {

[[noreturn]] void fail_too_large() {
  fail("the image is past the limit of " + std::to_string(limits::kImageSide) +
       " pixels a side or " + std::to_string(limits::kImagePixels) + " in all");
}

void require_image_limit(double width, double height) {
  if (std::max(width, height) > limits::kImageSide || width * height > limits::kImagePixels)
    fail_too_large();
}

// The codecs print their own complaints, and a failure is to be one line.
class MutedStderr {
 public:
  MutedStderr() : saved_(dup(STDERR_FILENO)) {
    const int sink = open("/dev/null", O_WRONLY);
    dup2(sink, STDERR_FILENO);
    close(sink);
  }
  ~MutedStderr() {
    dup2(saved_, STDERR_FILENO);
    close(saved_);
  }

 private:
  int saved_;
};

// Checks an image's size when imgcodecs, having read any format's header, asks for its memory.
// OpenCV's own limits can be set only in the environment, before the program starts.
class SizeGate : public cv::MatAllocator {
 public:
  SizeGate() { cv::Mat::setDefaultAllocator(this); }
  ~SizeGate() override { cv::Mat::setDefaultAllocator(inner_); }

  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, std::size_t* step,
                         cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    if (decoding && dims == 2) require_image_limit(sizes[1], sizes[0]);
    return inner_->allocate(dims, sizes, type, data, step, access, usage);
  }
  // The memory belongs to `inner_`, so these are never called.
  bool allocate(cv::UMatData*, cv::AccessFlag, cv::UMatUsageFlags) const override { return false; }
  void deallocate(cv::UMatData*) const override {}

  static inline thread_local bool decoding = false;

 private:
  cv::MatAllocator* inner_ = cv::Mat::getDefaultAllocator();
};

struct GatedDecoding {
  GatedDecoding() {
    static SizeGate gate;  // It stays, since other threads may be allocating.
    SizeGate::decoding = true;
  }
  ~GatedDecoding() { SizeGate::decoding = false; }
};

cv::Mat decode_quietly(std::string_view bytes) {
  const MutedStderr muted;
  const GatedDecoding gated;
  try {
    return decode_with_codecs(bytes);
  } catch (const cv::Exception& error) {
    if (error.err.find("CV_IO_MAX_IMAGE") != std::string::npos) fail_too_large();
    return {};
  }
}

PixelFormat format_of(const cv::Mat& pixels) {
  switch (pixels.type()) {
    case CV_8UC1:
      return PixelFormat::grey8;
    case CV_8UC3:
      return PixelFormat::bgr8;
    case CV_8UC4:
      return PixelFormat::bgra8;
    case CV_16UC1:
      return PixelFormat::grey16;
    case CV_16UC3:
      return PixelFormat::bgr16;
    case CV_16UC4:
      return PixelFormat::bgra16;
    default:
      fail("the pixels are not 8- or 16-bit grey or colour");
  }
}

Image decode_image(std::string_view bytes, Orientation wanted) {
  if (bytes.size() > INT_MAX) fail("the file is too large to be an image");
  if (bytes.substr(0, 2) == "\xFF\xD8") {
    auto [stored, orientation] = decode_jpeg(bytes, require_image_limit);
    return turned_upright(std::move(stored), wanted == Orientation::upright ? orientation : 1);
  }
  const cv::Mat pixels = decode_quietly(bytes);
  if (pixels.empty()) fail("truncated, damaged or not an image");
  return {pixels.cols, pixels.rows, format_of(pixels), {pixels.datastart, pixels.dataend}};
}

}  // namespace

Image read_image(const std::filesystem::path& path, Orientation wanted) {
  return parse_file(path, [=](std::string_view bytes) { return decode_image(bytes, wanted); });
}

#else

Image read_image(const std::filesystem::path& path, Orientation) {
  throw Error(ErrorCode::unsupported,
              path.string() + ": this build has no OpenCV and reads no images");
}

#endif

}  // namespace changedet::io
