// The command for those who write a space or an encoder: plugin new, check and install.
#include <bary/algebra/modules.hpp>
#include <bary/data/files.hpp>

#include "check.hpp"
#include "child.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "template.hpp"

namespace bary::cli {
namespace {

namespace fs = std::filesystem;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

// As the shell reads one word.
std::string shell_word(const std::string& text) {
  return text.find_first_of(" \t\n'\"\\$&;|<>()*?[]#~`!{}") == std::string::npos
             ? text
             : concat("'", replaced(text, "'", "'\\''"), "'");
}

void require_name(const std::string& name) {
  if (!is_plugin_name(name) || name[0] == '-')
    throw UsageError(concat("'", name, "' cannot name a space or an encoder; use letters, digits, _ and -"));
}

void make_project(const fs::path& folder, PluginKind kind) {
  const std::string name = folder.filename();
  require_name(name);
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw Error(concat(folder.string(), " exists already; choose another name, or remove it"));
  fs::create_directories(folder);
  const bool is_space = kind == PluginKind::space;
  const std::string noun = is_space ? "space" : "encoder";
  for (const auto& [path, text] : kTemplate) {
    if (fs::path(path).parent_path() != noun) continue;
    replace_file(folder / replaced(fs::path(path).filename(), "my" + noun, name),
                 replaced(text, "my" + noun, name));
  }
  const fs::path package = fs::weakly_canonical(library_folder() / "cmake/bary");
  const std::string library = "build/" + file_name_of(name, kind);
  const std::string use = is_space ? "--space " + name : "--space classes --encoder colour=" + name;
  print(concat("Wrote ", (folder / name).string(), ".cpp. Put your ", is_space ? "loss" : "features",
               " there, or first try it as it is:\n\n", "  cd ", shell_word(folder), "\n",
               "  cmake -B build -DCMAKE_BUILD_TYPE=Release -Dbary_DIR=", shell_word(package), "\n",
               "  cmake --build build\n", "  bary plugin check ", library, "\n", "  bary train example.csv ",
               use, " --plugin-path build -m example.bary\n", "  bary plugin install ", library, "\n"));
}

// A folder stands for its one library, or for that of its folder `build`.
fs::path library_at(const fs::path& path) {
  if (!fs::is_directory(path)) return path;
  std::vector<fs::path> found;
  for (const auto& entry : fs::directory_iterator(path)) {
    if (entry.path().extension() == ".so") found.push_back(entry.path());
  }
  if (found.empty() && fs::is_directory(path / "build")) return library_at(path / "build");
  if (found.size() == 1) return found[0];
  throw UsageError(
      concat(path.string(), " holds ", found.size(), " libraries; build the plugin, and name its .so file"));
}

void install(const Context& context, const fs::path& library) {
  const PluginKind kind = kind_of(library, 20);
  const Outcome name = in_child(
      [&] { return kind == PluginKind::space ? Plugin(library).name() : EncoderPlugin(library).name(); }, 20);
  if (!name.succeeded) throw Error(concat("cannot install ", library.string(), ": ", name.text));
  require_name(name.text);
  const fs::path folder = user_folder("plugins");
  if (folder.empty()) throw Error("there is no data folder to install into; set HOME or XDG_DATA_HOME");
  fs::create_directories(folder);
  const fs::path installed = folder / file_name_of(name.text, kind);
  replace_file(installed, read_bytes(library));
  print(concat("installed ", installed.string(), "\n"));
  const auto files = context.registry.files(name.text, kind);
  for (std::size_t k = 1; k < files.size(); ++k)
    context.monitor.warn(concat(files[k].string(), " is shadowed by ", files[0].string()));
}

}  // namespace

void run_plugin(const Context& context) {
  const auto& words = context.arguments.operands();
  const PluginKind wanted = context.arguments.has("encoder") ? PluginKind::encoder : PluginKind::space;
  if (words.size() == 2 && words[0] == "new")
    return make_project((fs::path(words[1]) / "").parent_path(), wanted);
  if (words.size() == 2 && words[0] == "check") return check_plugin(context, library_at(words[1]));
  if (words.size() == 2 && words[0] == "install") return install(context, library_at(words[1]));
  throw UsageError("`bary plugin` takes new NAME, check PATH or install PATH");
}

}  // namespace bary::cli
