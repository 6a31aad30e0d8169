// An ONNX model, as ONNX Runtime runs it. Each run takes one thread, and several may go on at once.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <variant>
#include <vector>

namespace bary::encoders {

using Dimensions = std::vector<std::int64_t>;  // −1 where a model leaves one open

struct Tensor {
  Dimensions shape;
  std::vector<float> values;
};

class Session {
 public:
  // Whole numbers are converted to the type that the model takes.
  using Values = std::variant<std::vector<std::int64_t>, std::vector<float>>;

  // Throws InputError if the file is no model.
  explicit Session(const std::filesystem::path& model);
  Session(const Session&) = delete;
  ~Session();

  const std::map<std::string, Dimensions>& inputs() const { return inputs_; }
  // The first of those that the model has, or else its first.
  std::string output_among(std::span<const char* const> names) const;
  // Of items that it takes in one run: `wanted`, unless it has fixed their number at 1.
  std::size_t batch_size(std::size_t wanted) const;

  // All the inputs have that shape. The runtime makes no tensor of numbers that are const.
  Tensor run(std::map<std::string, Values>&& inputs, const Dimensions& shape,
             const std::string& output) const;

 private:
  struct Runtime;

  std::unique_ptr<Runtime> runtime_;
  std::map<std::string, Dimensions> inputs_;
  std::vector<std::string> outputs_;
};

// To length 1, unless it is zero.
void normalise(std::span<float> vector);

}  // namespace bary::encoders
