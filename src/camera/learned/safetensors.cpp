#include "camera/learned/safetensors.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace changedet::camera {
namespace {

constexpr std::uintmax_t kMostFileBytes = 400'000'000, kMostHeaderBytes = 1'000'000;

}  // namespace

TensorFile::TensorFile(std::string path) : path_(std::move(path)) {
  load();
  try {
    parse_header();
  } catch (const nlohmann::json::exception&) {
    refuse("is not a safetensors file, or its header is damaged");
  }
}

void TensorFile::load() {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path_, failure);
  if (failure) refuse("cannot be read: " + failure.message());
  if (size > kMostFileBytes) refuse("is over 400 MB, too large for the learned model's backbone");
  bytes_.resize(size);
  std::ifstream file(path_, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(bytes_.data()), static_cast<std::streamsize>(size))) {
    refuse("cannot be read");
  }
}

void TensorFile::parse_header() {
  std::uint64_t length = kMostHeaderBytes;
  if (bytes_.size() >= sizeof length) std::memcpy(&length, bytes_.data(), sizeof length);
  if (length >= kMostHeaderBytes) refuse("is not a safetensors file");
  const std::size_t start = sizeof length + length;
  if (start > bytes_.size()) refuse("is cut short");
  const auto header = nlohmann::json::parse(bytes_.data() + sizeof length, bytes_.data() + start);
  for (const auto& item : header.items()) {
    const nlohmann::json& entry = item.value();
    if (item.key() == "__metadata__" || entry.at("dtype") != "F32") continue;
    const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
    if (begin > end || end > bytes_.size() - start) refuse("is cut short");
    tensors_[item.key()] = {entry.at("shape").get<Shape>(), start + begin, start + end};
  }
}

const TensorFile::Tensor& TensorFile::find(const std::string& name) const {
  if (!has(name)) refuse("is not a DINOv2 model in float32: it has no " + name);
  return tensors_.at(name);
}

std::int64_t TensorFile::extent(const std::string& name, std::size_t axis) const {
  constexpr std::int64_t kLongestAxis = 1 << 13;
  const Shape& shape = find(name).shape;
  if (axis >= shape.size() || shape[axis] < 1 || shape[axis] > kLongestAxis) {
    refuse("has " + name + " in the wrong shape");
  }
  return shape[axis];
}

std::vector<float> TensorFile::read(const std::string& name, const Shape& shape) const {
  const Tensor& tensor = find(name);
  std::size_t count = 1;
  for (const std::int64_t side : shape) count *= side;
  if (tensor.shape != shape || tensor.end - tensor.begin != count * sizeof(float)) {
    refuse("has " + name + " in the wrong shape");
  }
  std::vector<float> values(count);
  std::memcpy(values.data(), &bytes_[tensor.begin], count * sizeof(float));
  if (!std::all_of(values.begin(), values.end(), [](float v) { return std::abs(v) < 1e4F; })) {
    refuse("is damaged: " + name + " has values that no weight has");
  }
  return values;
}

void TensorFile::refuse(const std::string& cause) const {
  throw Error(ErrorCode::bad_input, path_ + ": " + cause);
}

}  // namespace changedet::camera
