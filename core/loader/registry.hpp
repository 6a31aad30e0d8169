// Finds plugins by name. The space NAME is the first NAME.so, and the encoder NAME the first NAME.encoder.so,
// in: the folders given, BARY_PLUGIN_PATH, the user's data folder, and the folder beside the library. The
// working directory is never searched.
#pragma once

#include <bary/loader/space.hpp>

namespace bary {

enum class PluginKind { space, encoder };

// A name may come from a model file, so it must not be able to spell a path.
bool is_plugin_name(std::string_view name);
std::string file_name_of(const std::string& name, PluginKind kind);

// That folder within the user's data folder; empty if the user has none.
std::filesystem::path user_folder(std::string_view name);

class Registry {
 public:
  explicit Registry(const std::vector<std::filesystem::path>& first_folders = {});

  // A plugin that is compiled into the host, such as sdk::kPlugin<Class> or sdk::kEncoder<Class>. It comes
  // before any file.
  void add(const bary_plugin& descriptor) { add(Plugin(descriptor)); }
  void add(const bary_encoder_plugin& descriptor) { add(EncoderPlugin(descriptor)); }
  void add(const Plugin& plugin) { spaces_.insert_or_assign(plugin.name(), plugin); }
  void add(const EncoderPlugin& plugin) { encoders_.insert_or_assign(plugin.name(), plugin); }

  const std::vector<std::filesystem::path>& folders() const { return folders_; }
  // Sorted. Loads nothing.
  std::vector<std::string> names(PluginKind kind = PluginKind::space) const;
  // The libraries of that name. The first is the one that is used, and shadows the others.
  std::vector<std::filesystem::path> files(const std::string& name,
                                           PluginKind kind = PluginKind::space) const;
  // Each loads that plugin alone.
  Plugin find(const std::string& name) const;
  EncoderPlugin find_encoder(const std::string& name) const;

  // A space that has observed nothing.
  Space open(const std::string& name, const Options& options = {}, const SpaceContext& context = {}) const;
  // A frozen space, as it was recorded.
  Space restore(const SpaceRecord& record, const SpaceContext& context = {}) const;

 private:
  template <class Loaded>
  Loaded load(const std::string& name, PluginKind kind) const;
  Space::Finder finder() const;

  std::vector<std::filesystem::path> folders_;
  std::map<std::string, Plugin> spaces_;
  std::map<std::string, EncoderPlugin> encoders_;
};

}  // namespace bary
