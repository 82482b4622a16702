// The decoders of a map's blobs and of patches, behind the checksum that would stop a mutation.
#include <filesystem>
#include <fstream>

#include "camera/camera.hpp"
#include "camera/changes/evidence.hpp"
#include "camera/models/open_model.hpp"
#include "changedet/core/random.hpp"
#include "changedet/vision/cells/weights_text.hpp"
#include "changedet/vision/place_signature.hpp"
#include "fuzz/fuzz.hpp"
#include "lidar/format.hpp"
#include "model/lidar_model.hpp"
#include "store/edit.hpp"
#include "store/sqlite/compression.hpp"
#include "support/memory_store.hpp"

namespace changedet::fuzz {
namespace {

struct Decoder {
  Bytes valid;
  std::function<void(ByteView)> decode;
};

const Image& mosaic() {
  static const Image image = [] {
    Image grey{96, 96, PixelFormat::grey8, {}};
    for (int i = 0; i < 96 * 96; ++i)
      grey.bytes.push_back(Random(i % 96 / 7 + 99 * (i / 96 / 7)).below(256));
    return grey;
  }();
  return image;
}

void add_store_decoders(std::vector<Decoder>& decoders) {
  const Box box{{0, 0, 0}, {1, 2, 3}};
  const AcceptedEvidence accepted{{1, ChangeKind::appeared, Sensor::lidar, box, 0.5F, 2},
                                  {1, 2, 3}};
  decoders.push_back({store::encode_edit(accepted), store::decode_edit});
  decoders.push_back({store::encode_edit(store::NamedRegion{"bay", box}), store::decode_edit});
  decoders.push_back({store::encode_patch({"id", accepted}), store::decode_patch});
  decoders.push_back(
      {store::compress(Bytes(99, 7)), [](ByteView frame) { store::decompress(frame); }});
}

Bytes blob_of(const Tile& tile) { return joined(lidar::encode(tile)); }
Bytes blob_of(const RangeView& view) { return joined(lidar::encode(view)); }
template <class Value>
Bytes blob_of(const Value& value) {
  return lidar::encode(value);
}

// What a decoder accepts must be written and read again.
template <class Value, class Decode>
Decoder lidar_decoder(const Value& valid, Decode decode) {
  return {blob_of(valid), [decode](ByteView bytes) {
            const Bytes again = blob_of(decode(bytes));
            try {
              decode(again);
            } catch (const Error&) {
              expect(false);
            }
          }};
}

void add_lidar_decoders(std::vector<Decoder>& decoders) {
  Tile tile;
  lidar::MapEdit edit;
  for (int i = 0; i < 9; ++i) {
    Surfel& surfel = tile.surfels.emplace_back();
    surfel.key = {i, 7 * i, i - 4};
    surfel.voxel.coloured = i % 2 == 0;
    edit.added.insert(VoxelSet::of({&surfel}));
    edit.removed = edit.added;
  }
  const std::vector<RangeView::Ray> rays{{3, 0, 500}};
  const auto decode_tile = [](ByteView bytes) { return lidar::decode_tile(bytes, TileKey{}).tile; };
  decoders.push_back(lidar_decoder(lidar::Header{0.2}, lidar::decode_header));
  decoders.push_back(lidar_decoder(tile, decode_tile));
  decoders.push_back(lidar_decoder(UprightMask{1, 2}, lidar::decode_upright_mask));
  decoders.push_back(lidar_decoder(RangeView(rays, 0.025F, 40), lidar::decode_view));
  decoders.push_back(lidar_decoder(std::vector<lidar::KeyframeRecord>(2), lidar::decode_keyframes));
  decoders.push_back(lidar_decoder(edit, lidar::decode_edit));
  decoders.push_back({lidar::encode_body({1, 2}), lidar::decode_body});
  decoders.push_back({LidarModel::built_in().encode(), LidarModel::decode});
}

void read_index(const camera::PlaceIndex& index) {
  index.record(0);
  index.near({}, {2, 90});
}

void read_place(const camera::PlaceIndex& index) {
  const auto model = camera::open_model(index);
  model->decompress(index.visits(0));
  model->picture(index.visits(0).at(0));
}

// One decoder for each blob of a map of one place: the input stands in for that blob.
void add_camera_decoders(CameraModel model, std::initializer_list<Layer> layers,
                         std::vector<Decoder>& decoders) {
  const auto store = std::make_shared<test::MemoryStore>();
  Options options;
  options.camera.model = model;
  options.camera.words.vocabulary_bits = 8;
  Workers workers(1);
  const auto builder = camera::make_builder({*store, options, workers});
  builder->add({mosaic().view(), Pose{}});
  builder->finish();
  const std::string weights = cells::to_text(camera::read_weights(""));
  store->put({Layer::camera_weights}, Bytes(weights.begin(), weights.end()));
  for (const Layer layer : layers) {
    const BlobKey key = store->keys(layer, {}).at(0);
    const Bytes valid = store->get(key).value();
    const bool of_place = layer == Layer::camera_place || layer == Layer::camera_vocabulary ||
                          layer == Layer::camera_weights;
    decoders.push_back(
        {valid, [=](ByteView bytes) {
           const std::shared_ptr<void> restore(nullptr, [&](void*) { store->put(key, valid); });
           store->put(key, bytes);
           (of_place ? read_place : read_index)(camera::PlaceIndex::open(*store).value());
         }});
  }
}

std::vector<Decoder> all_decoders() {
  std::vector<Decoder> decoders;
  add_store_decoders(decoders);
  add_lidar_decoders(decoders);
  add_camera_decoders(CameraModel::cells,
                      {Layer::camera_header, Layer::camera_record, Layer::camera_index,
                       Layer::camera_place, Layer::camera_weights},
                      decoders);
  add_camera_decoders(CameraModel::words, {Layer::camera_place, Layer::camera_vocabulary},
                      decoders);
  const Boxf box{{0, 0, 0}, {1, 1, 0}};
  decoders.push_back({camera::encode_evidence({{0, box, {box}, std::make_shared<Bytes>(3)}}),
                      camera::decode_evidence});
  decoders.push_back(
      {place_signature(mosaic().view()), [sought = SoughtPlace(mosaic().view())](ByteView bytes) {
         expect(std::isfinite(sought.likeness(bytes)));
       }});
  return decoders;
}

const std::vector<Decoder>& decoders() {
  static const std::vector<Decoder> all = all_decoders();
  return all;
}

}  // namespace

// Seeds the corpus, if the first argument is one.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (std::size_t i = 0; i < decoders().size(); ++i) {
    const auto& [valid, decode] = decoders()[i];
    decode(valid);
    if (*argc < 2 || !std::filesystem::is_directory((*argv)[1])) continue;
    std::ofstream(std::filesystem::path((*argv)[1]) / ("seed" + std::to_string(i)),
                  std::ios::binary)
        << static_cast<char>(i) << std::string(valid.begin(), valid.end());
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  refusable([&] { decoders()[data[0] % decoders().size()].decode({data + 1, size - 1}); });
  return 0;
}

}  // namespace changedet::fuzz
