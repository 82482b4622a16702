// Reads float tensors from a safetensors file: a u64 length, a JSON header of that length that
// gives each tensor's type, shape and byte range, and the bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "changedet/core/bytes.hpp"

namespace changedet::camera {

/// Every failure throws `bad_input`, and names the file.
class TensorFile {
 public:
  using Shape = std::vector<std::int64_t>;

  explicit TensorFile(std::string path);

  ByteView bytes() const { return bytes_; }
  bool has(const std::string& name) const { return tensors_.count(name) > 0; }
  std::int64_t extent(const std::string& name, std::size_t axis) const;

  /// It has this shape, and only finite values.
  std::vector<float> read(const std::string& name, const Shape& shape) const;

  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  struct Tensor {
    Shape shape;
    std::size_t begin = 0, end = 0;  // In the file.
  };

  void load();
  void parse_header();
  const Tensor& find(const std::string& name) const;

  std::string path_;
  Bytes bytes_;
  std::map<std::string, Tensor> tensors_;
};

}  // namespace changedet::camera
