#include <algorithm>
#include <cstdlib>
#include <set>

#include <bary/algebra/modules.hpp>
#include <bary/loader/registry.hpp>

namespace bary {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool is_plugin_name(std::string_view name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") ==
             std::string_view::npos;
}

std::string file_name_of(const std::string& name, PluginKind kind) {
  return name + (kind == PluginKind::space ? ".so" : ".encoder.so");
}

fs::path user_folder(std::string_view name) {
  if (const fs::path data = environment("XDG_DATA_HOME"); data.is_absolute()) return data / "bary" / name;
  const fs::path home = environment("HOME");
  return home.is_absolute() ? home / ".local/share/bary" / name : fs::path();
}

Registry::Registry(const std::vector<fs::path>& first_folders) : folders_(first_folders) {
  const std::string listed = environment("BARY_PLUGIN_PATH");
  for (const auto folder : split(listed, ":")) folders_.emplace_back(folder);
  if (const fs::path own = user_folder("plugins"); !own.empty()) folders_.push_back(own);
  folders_.push_back((library_folder() / "bary").lexically_normal());
}

std::vector<std::string> Registry::names(PluginKind kind) const {
  std::set<std::string> found;
  if (kind == PluginKind::space) {
    for (const auto& entry : spaces_) found.insert(entry.first);
  } else {
    for (const auto& entry : encoders_) found.insert(entry.first);
  }
  for (const fs::path& folder : folders_) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      const std::string file = entry.path().filename();
      const std::string name = file.substr(0, file.find('.'));
      if (is_plugin_name(name) && file == file_name_of(name, kind)) found.insert(name);
    }
  }
  return {found.begin(), found.end()};
}

std::vector<fs::path> Registry::files(const std::string& name, PluginKind kind) const {
  std::vector<fs::path> found;
  for (const fs::path& folder : folders_) {
    const fs::path file = folder / file_name_of(name, kind);
    std::error_code absent;
    const auto same = [&](const fs::path& earlier) { return fs::equivalent(earlier, file, absent); };
    if (is_plugin_name(name) && fs::exists(file, absent) && std::ranges::none_of(found, same))
      found.push_back(file);
  }
  return found;
}

template <class Loaded>
Loaded Registry::load(const std::string& name, PluginKind kind) const {
  const auto found = files(name, kind);
  if (found.empty()) {
    throw UsageError(concat("there is no ", kind == PluginKind::space ? "space" : "encoder", " '", name,
                            "'; there are ", join(names(kind), ", "),
                            ". Add the folder of another with --plugin-path or BARY_PLUGIN_PATH"));
  }
  Loaded plugin(found.front());
  if (plugin.name() == name) return plugin;
  throw Error(
      concat(found.front().string(), " is refused as a plugin: it calls itself '", plugin.name(), "'"));
}

Plugin Registry::find(const std::string& name) const {
  return spaces_.contains(name) ? spaces_.at(name) : load<Plugin>(name, PluginKind::space);
}

EncoderPlugin Registry::find_encoder(const std::string& name) const {
  return encoders_.contains(name) ? encoders_.at(name) : load<EncoderPlugin>(name, PluginKind::encoder);
}

Space Registry::open(const std::string& name, const Options& options, const SpaceContext& context) const {
  SpaceSettings settings;
  for (const auto& [key, value] : options) settings[key] = {value, "", true};
  return {name, std::move(settings), finder(), context};
}

Space::Finder Registry::finder() const {
  return [registry = *this](const std::string& name) { return registry.find(name); };
}

Space Registry::restore(const SpaceRecord& record, const SpaceContext& context) const {
  std::string installed;
  try {
    const Plugin plugin = find(record.name);
    installed = concat(" (version ", plugin.descriptor().version, " is installed)");
    Space space(record.name, record.settings, finder(), context);
    space.merge(record.state);
    space.freeze();
    return space;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& cause) {
    throw Error(concat("the model needs the space '", record.name, "', version ", record.version, installed,
                       ": ", cause.what()));
  }
}

}  // namespace bary
