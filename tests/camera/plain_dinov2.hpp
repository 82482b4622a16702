// DINOv2 as its publisher's code states it, in doubles and with no regard for speed, and a tiny
// random network in the publisher's file format.
#pragma once

#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "camera/learned/safetensors.hpp"
#include "changedet/core/random.hpp"
#include "changedet/vision/image/float_image.hpp"

namespace changedet::test {

class PlainDinov2 {
 public:
  using Row = std::vector<double>;
  using Rows = std::vector<Row>;

  explicit PlainDinov2(const std::string& path)
      : file_(path), width_(file_.extent("layernorm.bias", 0)) {}

  /// The class token, then the patches'.
  Rows tokens(const Channels& pixels) const {
    Rows x = embed(pixels);
    for (int i = 0; file_.has("encoder.layer." + std::to_string(i) + ".norm1.bias"); ++i) {
      const std::string block = "encoder.layer." + std::to_string(i) + ".";
      const Rows mixed = attend(normed(x, block + "norm1"), block + "attention.attention.");
      add_scaled(x, linear(mixed, block + "attention.output.dense"),
                 block + "layer_scale1.lambda1");
      Rows hidden = linear(normed(x, block + "norm2"), block + "mlp.fc1");
      for (Row& row : hidden) {
        for (double& value : row) value *= (1 + std::erf(value / std::sqrt(2))) / 2;
      }
      add_scaled(x, linear(hidden, block + "mlp.fc2"), block + "layer_scale2.lambda1");
    }
    return normed(x, "layernorm");
  }

 private:
  static double cubic(double distance) {
    const double x = std::abs(distance);
    if (x >= 2) return 0;
    return x <= 1 ? 1.25 * x * x * x - 2.25 * x * x + 1
                  : -0.75 * x * x * x + 3.75 * x * x - 6 * x + 3;
  }

  Rows embed(const Channels& pixels) const {
    const std::string name = "embeddings.patch_embeddings.projection",
                      table = "embeddings.position_embeddings";
    const auto kernel = file_.read(name + ".weight", {width_, 3, 14, 14}),
               bias = file_.read(name + ".bias", {width_});
    const auto positions = file_.read(table, {1, file_.extent(table, 1), width_});
    const auto first = file_.read("embeddings.cls_token", {1, 1, width_});
    const int side = static_cast<int>(std::sqrt(file_.extent(table, 1)));
    const int columns = pixels[0].width / 14, rows = pixels[0].height / 14;
    Rows x(1 + columns * rows, Row(width_));
    for (int c = 0; c < width_; ++c) x[0][c] = first[c] + positions[c];
    for (int patch = 0; patch < columns * rows; ++patch) {
      const int column = patch % columns, row = patch / columns;
      for (int c = 0; c < width_; ++c) {
        double& sum = x[1 + patch][c] = bias[c];
        for (int k = 0; k < 588; ++k) {
          sum += kernel[c * 588 + k] *
                 pixels[k / 196].at(14 * column + k % 14, 14 * row + k / 14 % 14);
        }
        const double u = (column + 0.5) * side / columns - 0.5, v = (row + 0.5) * side / rows - 0.5;
        for (int k = 0; k < 36; ++k) {
          const int i = static_cast<int>(u) - 2 + k % 6, j = static_cast<int>(v) - 2 + k / 6;
          const int source = 1 + std::clamp(j, 0, side - 1) * side + std::clamp(i, 0, side - 1);
          sum += cubic(i - u) * cubic(j - v) * positions[source * width_ + c];
        }
      }
    }
    return x;
  }

  Rows linear(const Rows& in, const std::string& name) const {
    const auto outputs = file_.extent(name + ".bias", 0),
               inputs = static_cast<std::int64_t>(in[0].size());
    const auto weights = file_.read(name + ".weight", {outputs, inputs}),
               bias = file_.read(name + ".bias", {outputs});
    Rows out(in.size(), Row(outputs));
    for (std::size_t i = 0; i < in.size(); ++i) {
      for (int o = 0; o < outputs; ++o) {
        out[i][o] =
            std::inner_product(in[i].begin(), in[i].end(), &weights[o * inputs], double{bias[o]});
      }
    }
    return out;
  }

  Rows normed(Rows x, const std::string& name) const {
    const auto gain = file_.read(name + ".weight", {width_}),
               bias = file_.read(name + ".bias", {width_});
    for (Row& row : x) {
      const double centre = std::accumulate(row.begin(), row.end(), 0.0) / width_;
      for (double& value : row) value -= centre;
      const double variance = std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / width_;
      for (int c = 0; c < width_; ++c)
        row[c] = row[c] / std::sqrt(variance + 1e-6) * gain[c] + bias[c];
    }
    return x;
  }

  Rows attend(const Rows& x, const std::string& name) const {
    const Rows q = linear(x, name + "query"), k = linear(x, name + "key"),
               v = linear(x, name + "value");
    Rows out(x.size(), Row(width_));
    for (int head = 0; head < width_; head += 64) {
      for (std::size_t i = 0; i < x.size(); ++i) {
        double total = 0;
        for (std::size_t j = 0; j < x.size(); ++j) {
          const double weight =
              std::exp(std::inner_product(&q[i][head], &q[i][head] + 64, &k[j][head], 0.0) / 8);
          for (int c = head; c < head + 64; ++c) out[i][c] += weight * v[j][c];
          total += weight;
        }
        for (int c = head; c < head + 64; ++c) out[i][c] /= total;
      }
    }
    return out;
  }

  void add_scaled(Rows& x, const Rows& term, const std::string& name) const {
    const auto scale = file_.read(name, {width_});
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (int c = 0; c < width_; ++c) x[i][c] += scale[c] * term[i][c];
    }
  }

  camera::TensorFile file_;
  std::int64_t width_;
};

inline constexpr int kTinyWidth = 128;

/// Two blocks of two heads.
inline std::string tiny_dinov2(std::uint64_t seed) {
  Random random(seed);
  std::string header, data;
  const auto add = [&](const std::string& name, const std::vector<int>& shape, double centre,
                       double spread) {
    header += (header.empty() ? "{\"" : ",\"") + name + R"(":{"dtype":"F32","shape":)";
    int count = 1;
    char separator = '[';
    for (const int side : shape) {
      header += std::exchange(separator, ',') + std::to_string(side);
      count *= side;
    }
    header += R"(],"data_offsets":[)" + std::to_string(data.size()) + ",";
    for (int i = 0; i < count; ++i) {
      const auto value = static_cast<float>(centre + random.uniform(-spread, spread));
      data.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    header += std::to_string(data.size()) + "]}";
  };
  const auto layer = [&](const std::string& name, const std::vector<int>& shape,
                         double centre = 0) {
    add(name + ".weight", shape, centre, 0.2);
    add(name + ".bias", {shape[0]}, 0, 0.2);
  };
  add("embeddings.cls_token", {1, 1, kTinyWidth}, 0, 1);
  add("embeddings.position_embeddings", {1, 1 + 5 * 5, kTinyWidth}, 0, 0.3);
  layer("embeddings.patch_embeddings.projection", {kTinyWidth, 3, 14, 14});
  for (const std::string block : {"encoder.layer.0.", "encoder.layer.1."}) {
    for (const char* part :
         {"attention.query", "attention.key", "attention.value", "output.dense"}) {
      layer(block + "attention." + part, {kTinyWidth, kTinyWidth});
    }
    layer(block + "mlp.fc1", {80, kTinyWidth});
    layer(block + "mlp.fc2", {kTinyWidth, 80});
    for (const char* part : {"norm1", "norm2"}) layer(block + part, {kTinyWidth}, 1);
    for (const char* part : {"layer_scale1.lambda1", "layer_scale2.lambda1"})
      add(block + part, {kTinyWidth}, 0.3, 0.2);
  }
  layer("layernorm", {kTinyWidth}, 1);
  header += "}";
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + data;
}

}  // namespace changedet::test
