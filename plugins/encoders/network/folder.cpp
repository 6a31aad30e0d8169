#include "folder.hpp"

#include <fstream>

#include <openssl/evp.h>

#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary::encoders {

namespace fs = std::filesystem;

fs::path model_file(const fs::path& folder) {
  for (const char* name : {"onnx/model.onnx", "model.onnx"}) {
    if (fs::is_regular_file(folder / name)) return folder / name;
  }
  throw InputError(concat(folder.string(), " holds neither onnx/model.onnx nor model.onnx"));
}

Json read_json(const fs::path& path) {
  if (!fs::exists(path)) return Json::object();
  Json json = Json::parse(std::ifstream(path), nullptr, false);
  if (!json.is_object()) throw InputError(concat(path.string(), " is not a JSON object; download it again"));
  return json;
}

std::string hash_of_files(const fs::path& model, const fs::path& companion) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!context || EVP_DigestInit(context.get(), EVP_sha256()) != 1) throw Error("SHA-256 is not available");
  std::vector<char> buffer(1 << 20);
  for (const fs::path& path : {model, fs::path(model) += "_data", fs::path(model) += ".data", companion}) {
    std::ifstream file(path, std::ios::binary);
    while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0)
      EVP_DigestUpdate(context.get(), buffer.data(), file.gcount());
  }
  std::array<unsigned char, 32> digest{};
  EVP_DigestFinal(context.get(), digest.data(), nullptr);
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : digest) text += {kDigits[byte / 16], kDigits[byte % 16]};
  return text;
}

}  // namespace bary::encoders
