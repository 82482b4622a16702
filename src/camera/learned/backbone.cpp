#include "camera/learned/backbone.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <utility>

#include "camera/learned/fingerprint.hpp"
#include "camera/learned/safetensors.hpp"

namespace changedet::camera {
namespace {

using learned::kPatchSide;

constexpr int kHeadSize = 64;
constexpr int kPatchValues = 3 * kPatchSide * kPatchSide;
constexpr int kTokensInChunk = 8 * kRowsInTile;  // A thread's share, which stays in its cache.

/// An affine layer as the file has it: a row of weights for each output.
struct FloatLayer {
  int inputs = 0;
  std::vector<float> weights, bias;

  /// Multiplies each output by its factor.
  FloatLayer scaled(const std::vector<float>& factors) && {
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] *= factors[i / inputs];
    for (std::size_t i = 0; i < bias.size(); ++i) bias[i] *= factors[i];
    return std::move(*this);
  }

  void append(const FloatLayer& other) {
    weights.insert(weights.end(), other.weights.begin(), other.weights.end());
    bias.insert(bias.end(), other.bias.begin(), other.bias.end());
  }

  Linear packed(Precision least) const {
    const auto outputs = static_cast<int>(bias.size());
    Linear layer = pack_linear(Matrix::of(weights.data(), outputs, inputs), outputs, least);
    std::copy(bias.begin(), bias.end(), layer.bias.begin());
    return layer;
  }
};

FloatLayer read_layer(const TensorFile& file, const std::string& name, int outputs, int inputs) {
  return {inputs, file.read(name + ".weight", {outputs, inputs}),
          file.read(name + ".bias", {outputs})};
}

LayerNorm read_norm(const TensorFile& file, const std::string& name, int width) {
  return {file.read(name + ".weight", {width}), file.read(name + ".bias", {width})};
}

Matrix operator*(const Linear& layer, Matrix in) {
  Matrix out(in.rows, layer.outputs);
  apply_linear(layer, in, out);
  return out;
}

Matrix operator*(const LayerNorm& norm, const Matrix& in) {
  Matrix out(in.rows, in.columns);
  apply_norm(norm, in, out);
  return out;
}

void operator+=(Matrix& sum, const Matrix& term) {
  std::transform(term.row(0), term.row(term.rows), sum.row(0), sum.row(0), std::plus<>());
}

/// Unlike `std::copy_n`, this is inlined.
void copy_head(const float* from, float* to) { std::memcpy(to, from, kHeadSize * sizeof(float)); }

/// Takes the mean of the first `count` rows from each of them.
void centre_rows(Matrix& matrix, int count) {
  std::array<float, kHeadSize> mean{};
  for (int row = 0; row < count; ++row) {
    for (int i = 0; i < kHeadSize; ++i) mean[i] += matrix.row(row)[i];
  }
  for (float& sum : mean) sum /= static_cast<float>(count);
  for (int row = 0; row < count; ++row) {
    for (int i = 0; i < kHeadSize; ++i) matrix.row(row)[i] -= mean[i];
  }
}

struct CubicTap {
  int source;
  float weight;
};

/// Keys's kernel with a = -0.75, as PyTorch resized the positions when the network was trained.
std::array<CubicTap, 4> cubic_taps(int index, int outputs, int inputs) {
  constexpr double kA = -0.75;
  const double centre = (index + 0.5) * inputs / outputs - 0.5;
  int source = static_cast<int>(std::floor(centre)) - 1;
  std::array<CubicTap, 4> taps{};
  for (CubicTap& tap : taps) {
    const double x = std::abs(source - centre);
    const double weight =
        x <= 1 ? ((kA + 2) * x - (kA + 3)) * x * x + 1 : kA * (((x - 5) * x + 8) * x - 4);
    tap = {std::clamp(source++, 0, inputs - 1), static_cast<float>(weight)};
  }
  return taps;
}

}  // namespace

Backbone::Backbone(const std::string& path, Precision least) : precision_(least) {
  const TensorFile file(path);
  fingerprint_ = fingerprint_of(file.bytes());
  width_ = static_cast<int>(file.extent("embeddings.position_embeddings", 2));
  trained_side_ = static_cast<int>(std::sqrt(file.extent("embeddings.position_embeddings", 1) - 1));
  if (width_ % kHeadSize != 0 || trained_side_ == 0 || file.has("embeddings.register_tokens")) {
    file.refuse("is a kind of DINOv2 that changedet does not run");
  }
  class_token_ = file.read("embeddings.cls_token", {1, 1, width_});
  positions_ = file.read("embeddings.position_embeddings", {1, 1 + square(trained_side_), width_});
  const std::string projection = "embeddings.patch_embeddings.projection";
  patch_embedding_ =
      FloatLayer{kPatchValues,
                 file.read(projection + ".weight", {width_, 3, kPatchSide, kPatchSide}),
                 file.read(projection + ".bias", {width_})}
          .packed(Precision::int16);
  const auto next_block = [&] { return "encoder.layer." + std::to_string(blocks_.size()) + "."; };
  do {
    blocks_.push_back(read_block(file, next_block()));
  } while (file.has(next_block() + "norm1.weight"));
  last_norm_ = read_norm(file, "layernorm", width_);
}

// The factor of the attention's logits and the two layer scales are folded into the weights.
Backbone::Block Backbone::read_block(const TensorFile& file, const std::string& prefix) const {
  const auto square_layer = [&](const char* name) {
    return read_layer(file, prefix + name, width_, width_);
  };
  const auto scale = [&](const char* name) { return file.read(prefix + name, {width_}); };
  FloatLayer attention = square_layer("attention.attention.query")
                             .scaled(std::vector<float>(width_, 1 / std::sqrt(float{kHeadSize})));
  attention.append(square_layer("attention.attention.key"));
  attention.append(square_layer("attention.attention.value"));
  const int hidden = static_cast<int>(file.extent(prefix + "mlp.fc1.weight", 0));
  return {read_norm(file, prefix + "norm1", width_),
          read_norm(file, prefix + "norm2", width_),
          attention.packed(precision_),
          square_layer("attention.output.dense")
              .scaled(scale("layer_scale1.lambda1"))
              .packed(precision_),
          read_layer(file, prefix + "mlp.fc1", hidden, width_).packed(precision_),
          read_layer(file, prefix + "mlp.fc2", width_, hidden)
              .scaled(scale("layer_scale2.lambda1"))
              .packed(precision_)};
}

learned::Tokens Backbone::tokens(const Channels& pixels, Workers& workers) const {
  const learned::PatchGrid grid = learned::grid_of(pixels);
  const int count = 1 + grid.size();  // The class token comes first.
  std::vector<Chunk> chunks(round_up(count, kTokensInChunk) / kTokensInChunk);
  workers.for_each(chunks.size(), 1, [&](int i) {
    const int first = i * kTokensInChunk, rows = std::min(kTokensInChunk, count - first);
    chunks[i] = {embed(pixels, first, rows), Matrix(rows, 3 * width_)};
  });
  for (const Block& block : blocks_) run_block(block, count, chunks, workers);
  for (Chunk& chunk : chunks) apply_norm(last_norm_, chunk.tokens, chunk.tokens);

  learned::Tokens result{grid, FloatImage(grid.size(), width_)};
  for (int token = 1; token < count; ++token) {
    const float* values = chunks[token / kTokensInChunk].tokens.row(token % kTokensInChunk);
    for (int i = 0; i < width_; ++i) result.matrix.at(token - 1, i) = values[i];
  }
  return result;
}

Matrix Backbone::embed(const Channels& pixels, int first, int count) const {
  const learned::PatchGrid grid = learned::grid_of(pixels);
  const int start = first == 0 ? 1 : 0;
  Matrix patches = Matrix::zeros(count, kPatchValues);
  for (int i = start; i < count; ++i) {
    const int patch = first + i - 1;
    const int left = patch % grid.columns * kPatchSide, top = patch / grid.columns * kPatchSide;
    float* out = patches.row(i);
    for (const FloatImage& channel : pixels) {
      for (int y = 0; y < kPatchSide; ++y)
        out = std::copy_n(channel.row(top + y) + left, kPatchSide, out);
    }
  }
  Matrix embedded = patch_embedding_ * std::move(patches);
  for (int i = start; i < count; ++i) add_position(grid, first + i - 1, embedded.row(i));
  if (first == 0) {
    std::transform(class_token_.begin(), class_token_.end(), positions_.begin(), embedded.row(0),
                   std::plus<>());
  }
  return embedded;
}

void Backbone::add_position(const learned::PatchGrid& grid, int patch, float* token) const {
  for (const CubicTap& down : cubic_taps(patch / grid.columns, grid.rows, trained_side_)) {
    for (const CubicTap& across : cubic_taps(patch % grid.columns, grid.columns, trained_side_)) {
      const float* position =
          &positions_[(1 + down.source * trained_side_ + across.source) * width_];
      for (int i = 0; i < width_; ++i) token[i] += down.weight * across.weight * position[i];
    }
  }
}

void Backbone::run_block(const Block& block, int count, std::vector<Chunk>& chunks,
                         Workers& workers) const {
  workers.for_each(chunks.size(), 1, [&](int i) {
    Matrix normalised = block.before_attention * chunks[i].tokens;
    apply_linear(block.query_key_value, normalised, chunks[i].projected);
  });
  std::vector<Head> heads(width_ / kHeadSize);
  workers.for_each(heads.size(), 1,
                   [&](int i) { heads[i] = pack_head(chunks, count, i * kHeadSize); });
  workers.for_each(chunks.size(), 1, [&](int i) {
    Matrix& tokens = chunks[i].tokens;
    tokens += block.attention_output * attend(chunks[i].projected, heads, count);
    Matrix hidden = block.widen * (block.before_mlp * tokens);
    apply_gelu(hidden);
    tokens += block.narrow * std::move(hidden);
  });
}

// What all keys share does not move the softmax, and would only use up their 8 bits.
Backbone::Head Backbone::pack_head(const std::vector<Chunk>& chunks, int count, int column) const {
  Matrix keys = Matrix::zeros(count, kHeadSize), values = Matrix::zeros(kHeadSize, count);
  for (int first = 0; first < count; first += kTokensInChunk) {
    const Matrix& projected = chunks[first / kTokensInChunk].projected;
    const int rows = std::min(kTokensInChunk, count - first);
    // Gathered first, since the rows of `projected` would evict each other from the cache.
    float gathered[kTokensInChunk][kHeadSize];
    for (int row = 0; row < rows; ++row) {
      copy_head(projected.row(row) + width_ + column, keys.row(first + row));
      copy_head(projected.row(row) + 2 * width_ + column, gathered[row]);
    }
    for (int i = 0; i < kHeadSize; ++i) {
      for (int row = 0; row < rows; ++row) values.row(i)[first + row] = gathered[row][i];
    }
  }
  centre_rows(keys, count);
  return {pack_linear(std::move(keys), count, precision_),
          pack_linear(std::move(values), kHeadSize, precision_)};
}

Matrix Backbone::attend(const Matrix& projected, const std::vector<Head>& heads, int count) const {
  Matrix result(projected.rows, width_);
  Matrix query(kRowsInTile, kHeadSize), weights(kRowsInTile, count), mixed(kRowsInTile, kHeadSize);
  for (int column = 0; column < width_; column += kHeadSize) {
    const Head& head = heads[column / kHeadSize];
    for (int first = 0; first < projected.rows; first += kRowsInTile) {
      for (int i = 0; i < kRowsInTile; ++i) {
        copy_head(projected.row(first + i) + column, query.row(i));
      }
      apply_linear(head.keys, query, weights);
      const std::array<float, kRowsInTile> sums = exponentiate(weights, count);
      apply_linear(head.values, weights, mixed);
      for (int i = 0; i < kRowsInTile; ++i) {
        std::transform(mixed.row(i), mixed.row(i + 1), result.row(first + i) + column,
                       [share = 1 / sums[i]](float value) { return value * share; });
      }
    }
  }
  return result;
}

}  // namespace changedet::camera
