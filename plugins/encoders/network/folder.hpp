// The files of a network, laid out as the model hubs do.
#pragma once

#include <filesystem>
#include <span>

#include <nlohmann/json.hpp>

namespace bary::encoders {

using Json = nlohmann::json;

// onnx/model.onnx, or else model.onnx. Throws InputError if there is neither.
std::filesystem::path model_file(const std::filesystem::path& folder);

// An empty object if there is no such file.
Json read_json(const std::filesystem::path& path);

// In hexadecimal: the SHA-256 of the model, of its weights if they lie beside it, and of that file, one after
// the other.
std::string hash_of_files(const std::filesystem::path& model, const std::filesystem::path& companion);

}  // namespace bary::encoders
