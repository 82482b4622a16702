#include "io/images/codecs.hpp"

#include <dlfcn.h>

#include <opencv2/imgcodecs.hpp>
#include <string>

#include "changedet/core/error.hpp"

namespace changedet::io {
namespace {

using Decode = cv::Mat (*)(cv::InputArray, int);

Decode load_decoder() {
#ifdef CHANGEDET_CODECS_SONAME
  constexpr char kImdecode[] = "_ZN2cv8imdecodeERKNS_11_InputArrayEi";
  void* library = dlopen(CHANGEDET_CODECS_SONAME, RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, kImdecode) : nullptr;
  if (function != nullptr) return reinterpret_cast<Decode>(function);
  throw Error(ErrorCode::unsupported,
              std::string("OpenCV's image codecs cannot be loaded: ") + dlerror());
#else
  return cv::imdecode;
#endif
}

}  // namespace

cv::Mat decode_with_codecs(std::string_view bytes) {
  static const Decode decode = load_decoder();
  return decode({bytes.data(), static_cast<int>(bytes.size())}, cv::IMREAD_UNCHANGED);
}

}  // namespace changedet::io
