#include <mutex>
#include <set>

#include <bary/loader/encoder.hpp>
#include <bary/loader/lent_threads.hpp>

namespace bary {

// An encoder may outlive the call that opened it, and so that call's monitor. Its messages wait for `tell`,
// and its batches are short enough not to be cancelled.
struct Encoder::Services {
  Services(const EncoderPlugin& plugin, sdk::Content content, SpaceSettings given, std::string folder)
      : plugin(plugin), content(content), settings(std::move(given)), folder(std::move(folder)) {
    values = complete_settings({"encoder", plugin.name(), plugin.options()}, "", settings);
    const bool needs_folder = plugin.descriptor().needs_folder != 0;
    if (needs_folder != this->folder.empty()) return;
    throw UsageError(
        concat("the encoder '", plugin.name(), needs_folder ? "' needs a folder" : "' takes no folder"));
  }

  static void log(void* context, bary_level level, const char* message) {
    Services& self = *static_cast<Services*>(context);
    const std::scoped_lock lock(self.mutex);
    if (self.said.emplace(message).second) self.waiting.emplace_back(level, message);
  }

  EncoderPlugin plugin;
  sdk::Content content;
  SpaceSettings settings;
  std::string folder;
  std::vector<bary_setting> values;
  bary_host host{this, 0, lend_threads, [](void* /*context*/) { return 0; }, log, nullptr, nullptr};

  std::mutex mutex;
  std::set<std::string> said;
  std::vector<std::pair<bary_level, std::string>> waiting;
};

Encoder::Encoder(const EncoderPlugin& plugin, sdk::Content content, SpaceSettings settings,
                 const std::filesystem::path& folder)
    : Encoder(std::make_shared<Services>(plugin, content, std::move(settings), folder)) {}

Encoder::Encoder(const std::shared_ptr<Services>& services)
    : EncoderInstance(services->plugin.descriptor(),
                      {&services->host, services->values.data(), static_cast<bary_content>(services->content),
                       services->folder.c_str()},
                      services),
      services_(services) {}

Encoder Encoder::fresh() const {
  return {services_->plugin, content(), services_->settings, services_->folder};
}

EncoderRecord Encoder::record() const {
  EncoderRecord record{name(), plugin().version, content(), services_->settings, "", save()};
  if (services_->folder.empty()) return record;
  const auto with_slash = (std::filesystem::absolute(services_->folder) / "").lexically_normal();
  record.folder = with_slash.parent_path().filename();
  return record;
}

void Encoder::tell(const Monitor& monitor, std::string_view subject) const {
  const std::scoped_lock lock(services_->mutex);
  for (const auto& [level, message] : std::exchange(services_->waiting, {})) {
    const std::string text = concat(subject, ": ", message);
    level == BARY_WARNING ? monitor.warn(text) : monitor.note(text);
  }
}

}  // namespace bary
