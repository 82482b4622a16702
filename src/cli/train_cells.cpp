// `changedet train cells`: fits the cells model's weights to labelled pairs of images.
#include <algorithm>
#include <iostream>
#include <numeric>

#include "camera/atlas.hpp"
#include "camera/cells_model.hpp"
#include "camera/jpeg.hpp"
#include "changedet/vision/cells/fitting.hpp"
#include "changedet/vision/cells/thumbnail.hpp"
#include "changedet/vision/cells/weights_text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "io/image.hpp"
#include "io/log.hpp"

namespace changedet::cli {
namespace {

constexpr std::size_t kLeastChangedExamples = 200;

struct CellsArguments {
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

Image read_truth(const Path& path, const Image& photo) {
  const Image truth = io::read_image(path);
  if (truth.width != photo.width || truth.height != photo.height) {
    refuse_case(path, "differs in size from its image");
  }
  // Editors save masks in colour or with 16 bits. A pixel's brightest channel is its label.
  const camera::PlainPhoto plain(truth.view());
  const ImageView view = plain.view();
  const int channels = channel_count(view.format);
  Image grey{truth.width, truth.height, PixelFormat::grey8, {}};
  for (int i = 0; i < truth.width * truth.height; ++i) {
    const std::uint8_t* pixel = view.row(0) + i * channels;
    grey.bytes.push_back(*std::max_element(pixel, pixel + channels));
  }
  return grey;
}

void study_case(const Path& folder, double length_m, camera::Lessons& lessons) {
  const io::Log before(folder / "before"), after(folder / "after");
  const std::vector<std::size_t> partners = pair_photos(before, after, length_m);
  Progress progress(folder.filename().string(), partners.size());
  Bytes visit;
  camera::PhotoSize visit_size;
  for (std::size_t i = 0; i < partners.size(); ++i) {
    if (i == 0 || partners[i] != partners[i - 1]) {
      const io::PhotoFrame reference = before.read_photo(partners[i]);
      const camera::PlainPhoto plain(reference.image.view());
      visit = camera::pack_thumbnail(cells::make_thumbnail(plain.view()));
      visit_size = plain.size();
    }
    const io::PhotoFrame frame = after.read_photo(i);
    const camera::PlainPhoto photo(frame.image.view());
    if (!photo.size().has_shape_of(visit_size)) {
      refuse_case(after.photos()[i].path, "has another shape than its image in before/");
    }
    const Image truth = read_truth(folder / "truth" / (frame.name + ".png"), frame.image);
    const auto [cells, pixels] =
        camera::study_pair(visit, photo.view(), truth.view(), lessons.cells.size());
    lessons.cells.insert(lessons.cells.end(), cells.begin(), cells.end());
    lessons.pixels.insert(lessons.pixels.end(), pixels.begin(), pixels.end());
    progress.step();
  }
}

bool can_fit(const std::vector<cells::Example>& examples) {
  const std::size_t changed = std::count_if(examples.begin(), examples.end(),
                                            [](const auto& example) { return example.changed; });
  return std::min(changed, examples.size() - changed) >= kLeastChangedExamples;
}

/// Probabilities are calibrated, so the one at which a cell is flagged carries over.
void refit(const char* name, cells::Network& network, const std::vector<cells::Example>& examples) {
  const float threshold = network.threshold;
  network = cells::fit_network(examples);
  network.threshold = threshold;
  std::cout << "Fitted `" << name << "` to " << counted(examples.size(), "example") << ".\n";
}

void train_cells(const CellsArguments& arguments) {
  check_output(arguments.output, arguments.force);
  const CameraOptions& options = arguments.options.camera;
  cells::Weights weights = camera::read_weights(options.weights);
  camera::Lessons lessons;
  for (const Path& folder : arguments.cases) study_case(folder, options.place_length_m, lessons);
  if (!can_fit(lessons.cells)) {
    refuse_case(arguments.cases[0] / "truth",
                "marks too little as changed, or as unchanged, to fit to");
  }
  if (options.profile == Profile::objects) {
    refit("objects", weights.objects, lessons.cells);
  } else {
    refit("structure", weights.structure, lessons.cells);
  }
  if (can_fit(lessons.pixels)) refit("still", weights.still, lessons.pixels);
  const std::string text = cells::to_text(weights);
  replace_file(arguments.output, Bytes(text.begin(), text.end()));
}

}  // namespace

void add_train_cells(Command root) {
  Command command =
      root.subcommand("train", "")
          .subcommand("cells", "Fit the cells camera model to labelled pairs of images");
  auto& arguments = command.state<CellsArguments>();
  command.required(
      "CASE", &arguments.cases,
      "Folders with the logs before/ and after/, and truth/NAME.png for each later image");
  command.required("-o,--output", &arguments.output, "The weights file, for --camera-weights");
  command.flag("--force", &arguments.force, "Replace the output if it exists");
  command.settings(&arguments.options);
  command.run([&arguments] { train_cells(arguments); });
}

}  // namespace changedet::cli
