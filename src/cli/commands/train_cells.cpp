// `changedet train cells` and `train learned`: fit a camera model to labelled pairs of images.
#include <algorithm>
#include <iostream>
#include <numeric>

#include "camera/atlas.hpp"
#include "camera/training/training.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "io/images/image.hpp"
#include "io/log.hpp"

namespace changedet::cli {
namespace {

struct CameraArguments {
  std::vector<Path> cases;
  Path output;
  bool force = false;
  Options options;
};

[[noreturn]] void refuse_case(const Path& path, const std::string& cause) {
  throw Error(ErrorCode::bad_input, path.string() + ": " + cause);
}

/// For each later photo, the earlier one that a map would compare it with.
std::vector<std::size_t> pair_photos(const io::Log& before, const io::Log& after, double length_m) {
  const auto &earlier = before.photos(), &later = after.photos();
  const auto has_pose = [](const io::FrameFile& frame) { return frame.pose.has_value(); };
  std::vector<std::size_t> partners(later.size());
  if (earlier.empty()) refuse_case(before.folder(), "holds no images");
  if (!std::all_of(earlier.begin(), earlier.end(), has_pose) ||
      !std::all_of(later.begin(), later.end(), has_pose)) {
    if (earlier.size() != later.size()) {
      refuse_case(after.folder(), "without poses, before/ and after/ need as many images each");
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

Image read_mask(const Path& path, const Image& photo) {
  const Image mask = io::read_image(path);
  if (mask.width != photo.width || mask.height != photo.height) {
    refuse_case(path, "differs in size from its image");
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

void add_case(const Path& folder, double length_m, camera::Trainer& trainer) {
  const io::Log before(folder / "before"), after(folder / "after");
  const std::vector<std::size_t> partners = pair_photos(before, after, length_m);
  const bool has_things = std::filesystem::exists(folder / "things");
  Progress progress(folder.filename().string(), partners.size());
  Image reference;
  for (std::size_t i = 0; i < partners.size(); ++i) {
    if (i == 0 || partners[i] != partners[i - 1]) {
      reference = camera::PlainPhoto(before.read_photo(partners[i]).image.view()).copy();
    }
    const io::PhotoFrame frame = after.read_photo(i);
    const camera::PlainPhoto photo(frame.image.view());
    if (!photo.size().has_shape_of({reference.width, reference.height})) {
      refuse_case(after.photos()[i].path, "has another shape than its image in before/");
    }
    const Image truth = read_mask(folder / "truth" / (frame.name + ".png"), frame.image);
    const Image things =
        has_things ? read_mask(folder / "things" / (frame.name + ".png"), frame.image) : truth;
    trainer.add({reference.view(), photo.view(), truth.view(), things.view()});
    progress.step();
  }
}

using MakeTrainer = std::unique_ptr<camera::Trainer> (*)(const Options&);

void train_camera(const CameraArguments& arguments, MakeTrainer make_trainer) {
  check_output(arguments.output, arguments.force);
  const auto trainer = make_trainer(arguments.options);
  for (const Path& folder : arguments.cases) {
    add_case(folder, arguments.options.camera.place_length_m, *trainer);
  }
  const camera::FittedWeights fitted = trainer->fit();
  if (fitted.parts.empty()) {
    refuse_case(arguments.cases[0] / "truth",
                "marks too little as changed, or as unchanged, to fit to");
  }
  replace_file(arguments.output, Bytes(fitted.text.begin(), fitted.text.end()));
  for (const auto& [name, examples] : fitted.parts) {
    std::cout << "Fitted `" << name << "` to " << counted(examples, "example") << ".\n";
  }
}

void add_trainer(Command train, const std::string& model, MakeTrainer make_trainer) {
  Command command =
      train.subcommand(model, "Fit the " + model + " camera model to labelled pairs of images");
  auto& arguments = command.state<CameraArguments>();
  command.required(
      "CASE", &arguments.cases,
      "Folders with the logs before/ and after/, and truth/NAME.png for each later image");
  command.required("-o,--output", &arguments.output, "The weights file, for --camera-weights");
  command.flag("--force", &arguments.force, "Replace the output if it exists");
  command.settings(&arguments.options);
  command.run([&arguments, make_trainer] { train_camera(arguments, make_trainer); });
}

}  // namespace

void add_train_cells(Command root) {
  add_trainer(root.subcommand("train", ""), "cells", camera::make_cells_trainer);
  add_trainer(root.subcommand("train", ""), "learned", camera::make_learned_trainer);
}

}  // namespace changedet::cli
