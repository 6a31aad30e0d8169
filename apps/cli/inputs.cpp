#include "inputs.hpp"

#include <sys/stat.h>

#include <bary/io/columns/encoder_choices.hpp>
#include <bary/io/stream.hpp>

namespace bary::cli {
namespace {

namespace fs = std::filesystem;

// None for a device or a pipe, which may well be both read and written.
std::optional<std::pair<dev_t, ino_t>> identity_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

InputFiles::InputFiles(const Context& context, const std::string& output) {
  const Arguments& arguments = context.arguments;
  for (const fs::path& path : context.data_files()) add_data(path);
  for (const fs::path& path : io::expand(arguments.text("outputs"))) add_data(path);
  for (const char* name : {"validation", "validation-outputs"}) add_data(arguments.text(name));
  for (const char* name :
       {"model", "settings-from", "users", "history", "candidates", "tagger", "token-file"}) {
    if (name != output) add_file(arguments.text(name));
  }
  for (const auto& [key, value] : arguments.pairs("set")) add_file(value);
  for (const PluginKind kind : {PluginKind::space, PluginKind::encoder}) {
    for (const std::string& name : context.registry.names(kind)) {
      for (const fs::path& library : context.registry.files(name, kind)) add_file(library);
    }
  }
  for (const std::string& encoder : arguments.all("encoder")) {
    const fs::path folder = io::EncoderChoice::parse(encoder, context.registry).folder;
    for (const char* name : {"model.onnx", "onnx/model.onnx", "tokenizer.json", "preprocessor_config.json"}) {
      if (!folder.empty()) add_file(folder / name);
    }
  }
}

std::string InputFiles::name_of(const fs::path& path) const {
  const auto identity = identity_of(path);
  return identity && names_.contains(*identity) ? names_.at(*identity) : "";
}

void InputFiles::add_file(const fs::path& path) {
  if (const auto identity = identity_of(path == "-" ? "/dev/stdin" : path)) names_.emplace(*identity, path);
}

// Of a folder of pictures only those are read, so a model or a report may lie among them. Of any other
// folder, all files count.
void InputFiles::add_data(const fs::path& path) {
  add_file(path);
  add_file(path.string() + ".query");  // LightGBM keeps the sizes of its queries there
  std::error_code no_folder;
  bool pictures = false;
  for (const auto& entry : fs::directory_iterator(path, no_folder)) {
    if (!io::is_picture_extension(entry.path())) continue;
    add_file(entry.path());
    pictures = true;
  }
  if (pictures) return;
  constexpr auto kLenient = fs::directory_options::skip_permission_denied;
  std::vector<fs::path> below;
  for (const auto& entry : fs::recursive_directory_iterator(path, kLenient, no_folder))
    below.push_back(entry);
  if (std::ranges::any_of(below, io::is_picture_extension))
    std::erase_if(below, std::not_fn(io::is_picture_extension));
  for (const fs::path& file : below) add_file(file);
}

}  // namespace bary::cli
