// DINOv2 (Oquab et al. 2023): a vision transformer that gives each patch of a photo a token.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "camera/learned/layers.hpp"
#include "camera/learned/linear.hpp"
#include "changedet/vision/learned/patches.hpp"
#include "kernels/workers.hpp"

namespace changedet::camera {

class TensorFile;

class Backbone {
 public:
  /// From the publisher's `model.safetensors`. Throws `bad_input`.
  explicit Backbone(const std::string& path, Precision least = Precision::int16);

  std::uint64_t fingerprint() const { return fingerprint_; }
  int token_size() const { return width_; }

  /// `pixels` is from `learned::network_input`. The threads do not change the result.
  learned::Tokens tokens(const Channels& pixels, Workers& workers) const;

 private:
  struct Block {
    LayerNorm before_attention, before_mlp;
    Linear query_key_value, attention_output, widen, narrow;
  };
  /// A run of tokens, and for each its queries, then its keys, then its values.
  struct Chunk {
    Matrix tokens, projected;
  };
  struct Head {
    Linear keys, values;
  };

  Block read_block(const TensorFile& file, const std::string& prefix) const;
  Matrix embed(const Channels& pixels, int first, int count) const;
  void add_position(const learned::PatchGrid& grid, int patch, float* token) const;
  void run_block(const Block& block, int count, std::vector<Chunk>& chunks, Workers& workers) const;
  Head pack_head(const std::vector<Chunk>& chunks, int count, int column) const;
  Matrix attend(const Matrix& projected, const std::vector<Head>& heads, int count) const;

  Precision precision_;
  std::uint64_t fingerprint_ = 0;
  int width_ = 0;
  int trained_side_ = 0;  // Of the square grid of `positions_`, which follows the class token's.
  std::vector<float> class_token_, positions_;
  Linear patch_embedding_;
  std::vector<Block> blocks_;
  LayerNorm last_norm_;
};

}  // namespace changedet::camera
