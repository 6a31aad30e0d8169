#include "session.hpp"

#include <deque>
#include <numeric>
#include <set>

#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

#include "runtime.hpp"

namespace bary::encoders {
namespace {

// The host has the threads, so the runtime starts none.
Ort::SessionOptions serial_options() {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  options.SetInterOpNumThreads(1);
  options.DisableMemPattern();  // which would keep a plan for each length of text
  return options;
}

}  // namespace

struct Session::Runtime {
  explicit Runtime(const std::filesystem::path& model)
      : session(environment, model.c_str(), serial_options()) {}

  Ort::Env environment{ORT_LOGGING_LEVEL_FATAL, "bary"};
  Ort::Session session;
  Ort::MemoryInfo memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  std::set<std::string> narrow_inputs;  // of 32-bit integers
};

Session::Session(const std::filesystem::path& model) {
  load_runtime();
  try {
    runtime_ = std::make_unique<Runtime>(model);
  } catch (const Ort::Exception& fault) {
    throw InputError(concat(model.string(), " cannot be loaded: ", fault.what()));
  }
  const Ort::Session& session = runtime_->session;
  const Ort::AllocatorWithDefaultOptions allocator;
  for (std::size_t k = 0; k < session.GetInputCount(); ++k) {
    const std::string name = session.GetInputNameAllocated(k, allocator).get();
    const Ort::TypeInfo type = session.GetInputTypeInfo(k);
    if (type.GetONNXType() != ONNX_TYPE_TENSOR)
      throw InputError(concat("the model's input '", name, "' is no tensor"));
    const auto tensor = type.GetTensorTypeAndShapeInfo();
    inputs_[name] = tensor.GetShape();
    if (tensor.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32) runtime_->narrow_inputs.insert(name);
  }
  for (std::size_t k = 0; k < session.GetOutputCount(); ++k)
    outputs_.emplace_back(session.GetOutputNameAllocated(k, allocator).get());
  if (inputs_.empty() || outputs_.empty()) throw InputError("the model has no input or no output");
}

Session::~Session() = default;

std::string Session::output_among(std::span<const char* const> names) const {
  const auto found = std::ranges::find_first_of(names, outputs_, std::equal_to());
  return found != names.end() ? *found : outputs_.front();
}

std::size_t Session::batch_size(std::size_t wanted) const {
  const Dimensions& shape = inputs_.begin()->second;
  return !shape.empty() && shape[0] == 1 ? 1 : std::max<std::size_t>(wanted, 1);
}

Tensor Session::run(std::map<std::string, Values>&& inputs, const Dimensions& shape,
                    const std::string& output) const {
  std::vector<const char*> names;
  std::vector<Ort::Value> values;
  std::deque<std::vector<std::int32_t>> narrowed;
  const auto add = [&](auto& numbers) {
    values.push_back(Ort::Value::CreateTensor(runtime_->memory, numbers.data(), numbers.size(), shape.data(),
                                              shape.size()));
  };
  try {
    for (auto& [name, given] : inputs) {
      names.push_back(name.c_str());
      const auto* whole = std::get_if<std::vector<std::int64_t>>(&given);
      if (whole != nullptr && runtime_->narrow_inputs.contains(name)) {
        add(narrowed.emplace_back(whole->begin(), whole->end()));
      } else {
        std::visit(add, given);
      }
    }
    const char* const wanted = output.c_str();
    const auto results = runtime_->session.Run({}, names.data(), values.data(), values.size(), &wanted, 1);
    const auto type = results[0].GetTensorTypeAndShapeInfo();
    if (type.GetElementType() != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT)
      throw InputError(concat("the model's output '", output, "' is not in single precision"));
    const auto* const first = results[0].GetTensorData<float>();
    Tensor result{type.GetShape(), {first, first + type.GetElementCount()}};
    if (result.shape.size() < 2 || result.shape[0] != shape[0] || result.values.empty())
      throw InputError(concat("the model's output '", output, "' has no vector for each input"));
    return result;
  } catch (const Ort::Exception& fault) {
    throw InputError(concat("the model cannot run: ", fault.what()));
  }
}

void normalise(std::span<float> vector) {
  const double length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
  for (float& x : vector) x = length > 0 ? static_cast<float>(x / length) : x;
}

}  // namespace bary::encoders
