#include "training/camera_training.hpp"

#include <algorithm>
#include <numeric>

#include "camera/places/place_index.hpp"
#include "camera/training/training.hpp"
#include "io/file.hpp"
#include "io/images/image.hpp"

namespace changedet::training {
namespace {

/// For each later photo, the earlier one that a map would compare it with.
std::vector<std::size_t> pair_photos(const io::Log& before, const io::Log& after, double length_m) {
  const auto &earlier = before.photos(), &later = after.photos();
  const auto has_pose = [](const io::FrameFile& frame) { return frame.pose.has_value(); };
  std::vector<std::size_t> partners(later.size());
  if (earlier.empty()) io::fail(before.folder(), "holds no images");
  if (!std::all_of(earlier.begin(), earlier.end(), has_pose) ||
      !std::all_of(later.begin(), later.end(), has_pose)) {
    if (earlier.size() != later.size()) {
      io::fail(after.folder(), "without poses, before/ and after/ need as many images each");
    }
    std::iota(partners.begin(), partners.end(), 0);
    return partners;
  }
  std::vector<std::size_t> places{0};
  const auto away = [&](std::size_t place, const io::FrameFile& frame) {
    return camera::separation(earlier[place].pose.value_or(Pose{}), frame.pose.value_or(Pose{}),
                              length_m);
  };
  const auto nearest = [&](const io::FrameFile& frame) {
    return *std::min_element(places.begin(), places.end(),
                             [&](auto a, auto b) { return away(a, frame) < away(b, frame); });
  };
  for (std::size_t i = 1; i < earlier.size(); ++i) {
    if (away(nearest(earlier[i]), earlier[i]) >= 1) places.push_back(i);
  }
  std::transform(later.begin(), later.end(), partners.begin(), nearest);
  return partners;
}

Image read_mask(const std::filesystem::path& path, const Image& photo) {
  const Image mask = io::read_image(path);
  if (mask.width != photo.width || mask.height != photo.height) {
    io::fail(path, "differs in size from its image");
  }
  // Editors save masks in colour or with 16 bits. A pixel's label is its greatest colour byte.
  const int size = bytes_per_pixel(mask.format);
  const int colour_bytes = std::min(channel_count(mask.format), 3) * bytes_per_sample(mask.format);
  Image grey{mask.width, mask.height, PixelFormat::grey8, Bytes(mask.bytes.size() / size)};
  for (std::size_t i = 0; i < grey.bytes.size(); ++i) {
    const std::uint8_t* pixel = &mask.bytes[i * size];
    grey.bytes[i] = *std::max_element(pixel, pixel + colour_bytes);
  }
  return grey;
}

void add_case(const std::filesystem::path& folder, double length_m, const Host& host,
              camera::Trainer& trainer) {
  const io::Log before = host.open_log(folder / "before"), after = host.open_log(folder / "after");
  const std::vector<std::size_t> partners = pair_photos(before, after, length_m);
  const bool has_things = std::filesystem::exists(folder / "things");
  Image reference;
  host.for_each(folder.filename().string(), partners.size(), [&](std::size_t i) {
    if (i == 0 || partners[i] != partners[i - 1]) {
      reference = camera::PlainPhoto(before.read_photo(partners[i]).image.view()).copy();
    }
    const io::PhotoFrame frame = after.read_photo(i);
    const camera::PlainPhoto photo(frame.image.view());
    if (!photo.size().has_shape_of({reference.width, reference.height})) {
      io::fail(after.photos()[i].path, "has another shape than its image in before/");
    }
    const Image truth = read_mask(folder / "truth" / (frame.name + ".png"), frame.image);
    const Image things =
        has_things ? read_mask(folder / "things" / (frame.name + ".png"), frame.image) : truth;
    trainer.add({reference.view(), photo.view(), truth.view(), things.view()});
  });
}

std::unique_ptr<camera::Trainer> trainer_for(CameraModel model, CameraPart part,
                                             const Options& options) {
  if (part == CameraPart::confidence) return camera::make_confidence_trainer(model, options);
  if (part == CameraPart::general_words) return camera::make_general_words_trainer(options);
  return model == CameraModel::learned ? camera::make_learned_trainer(options)
                                       : camera::make_cells_trainer(options);
}

}  // namespace

CameraTrainingResult train_camera(CameraModel model, CameraPart part,
                                  const std::vector<std::filesystem::path>& cases,
                                  const Options& options, const Host& host) {
  const auto trainer = trainer_for(model, part, options);
  for (const auto& folder : cases) add_case(folder, options.camera.place_length_m, host, *trainer);
  camera::FittedWeights fitted = trainer->fit();
  if (fitted.examples.empty()) {
    io::fail(cases[0] / "truth", "marks too little as changed, or as unchanged, to fit to");
  }
  return {std::move(fitted.text), std::move(fitted.examples)};
}

}  // namespace changedet::training
