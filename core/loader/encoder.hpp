// An encoder that the host has opened: sdk::EncoderInstance, plus what a model needs to open it again.
#pragma once

#include <bary/data/monitor.hpp>
#include <bary/loader/settings.hpp>
#include <bary/sdk/encoder_instance.hpp>

namespace bary {

// Never a path: a model file cannot choose what is loaded.
struct EncoderRecord {
  std::string name;
  std::string version;
  sdk::Content content = sdk::Content::cell;
  SpaceSettings settings{};
  std::string folder{};  // the name of the one that it needs, if any
  sdk::State state{};
};

class Encoder : public sdk::EncoderInstance {
 public:
  // One that has observed nothing. Throws UsageError.
  Encoder(const EncoderPlugin& plugin, sdk::Content content, SpaceSettings settings = {},
          const std::filesystem::path& folder = {});

  // Another with these settings.
  Encoder fresh() const;
  EncoderRecord record() const;
  // Passes on what the plugin has logged since the last call, with `subject` in front.
  void tell(const Monitor& monitor, std::string_view subject) const;

 private:
  struct Services;
  explicit Encoder(const std::shared_ptr<Services>& services);

  std::shared_ptr<Services> services_;
};

}  // namespace bary
