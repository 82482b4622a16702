#include "io/images/jpeg.hpp"

#include <csetjmp>
#include <cstdio>
#include <string>
#include <utility>

// jerror.h needs jpeglib.h before it.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "io/file.hpp"
#include "io/images/exif.hpp"

namespace changedet::io {
namespace {

// libjpeg itself, since TurboJPEG gives only the first warning, which may hide a worse one.
class JpegReader {
 public:
  JpegReader() {
    info.err = jpeg_std_error(&errors_);
    info.client_data = this;
    errors_.error_exit = stop;
    errors_.emit_message = [](j_common_ptr common, int level) {
      if (level < 0 && !of(common).warning_is_harmless()) stop(common);
    };
    progress_.progress_monitor = [](j_common_ptr common) {
      constexpr int kMostScans = 500;  // Each is a pass over the image; real files have ten.
      if (of(common).info.input_scan_number > kMostScans) ERREXIT(common, JERR_BAD_PROG_SCRIPT);
    };
    attempt([this] { jpeg_create_decompress(&info); });
    info.progress = &progress_;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&info); }

  /// libjpeg fails by jumping, so `calls` must own nothing that has a destructor.
  template <class Calls>
  void attempt(const Calls& calls) {
    if (setjmp(escape_) != 0) fail("truncated or damaged JPEG: " + std::string(cause_));
    calls();
  }

  jpeg_decompress_struct info{};

 private:
  static JpegReader& of(j_common_ptr common) {
    return *static_cast<JpegReader*>(common->client_data);
  }

  [[noreturn]] static void stop(j_common_ptr common) {
    common->err->format_message(common, of(common).cause_);
    std::longjmp(of(common).escape_, 1);
  }

  bool warning_is_harmless() const {
    const int code = errors_.msg_code;
    if (code != JWRN_EXTRANEOUS_DATA) return code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL;
    // Webcams pad before markers, with a few bytes or with a fill. Other bytes before a restart
    // marker are pixels that damage has put out of step.
    constexpr int kFewBytes = 8;
    const int skipped = errors_.msg_parm.i[0], marker = errors_.msg_parm.i[1];
    if (marker < JPEG_RST0 || marker >= JPEG_EOI || skipped <= kFewBytes) return true;
    const JOCTET* at_marker = info.src->next_input_byte;
    return at_marker[-1] == at_marker[-2];
  }

  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf escape_{};
  char cause_[JMSG_LENGTH_MAX] = "";
};

int orientation_in(jpeg_saved_marker_ptr segment) {
  int orientation = 1;
  for (; segment != nullptr && orientation == 1; segment = segment->next) {
    orientation =
        exif_orientation({reinterpret_cast<const char*>(segment->data), segment->data_length});
  }
  return orientation;
}

}  // namespace

DecodedJpeg decode_jpeg(std::string_view bytes, void (*check_size)(double width, double height)) {
  JpegReader reader;
  jpeg_decompress_struct& info = reader.info;
  reader.attempt([&] {
    jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&info, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&info, TRUE);
  });
  check_size(info.image_width, info.image_height);
  const int orientation = orientation_in(info.marker_list);

  const bool grey = info.jpeg_color_space == JCS_GRAYSCALE;
  info.out_color_space = grey ? JCS_GRAYSCALE : JCS_EXT_BGR;
  Image image{static_cast<int>(info.image_width),
              static_cast<int>(info.image_height),
              grey ? PixelFormat::grey8 : PixelFormat::bgr8,
              {}};
  const std::size_t stride = image.view().stride;
  image.bytes.resize(stride * image.height);
  reader.attempt([&] {
    jpeg_start_decompress(&info);
    while (info.output_scanline < info.output_height) {
      JSAMPROW row = &image.bytes[info.output_scanline * stride];
      jpeg_read_scanlines(&info, &row, 1);
    }
    jpeg_finish_decompress(&info);
  });
  return {std::move(image), orientation};
}

}  // namespace changedet::io
