// An output space that the host has opened: sdk::Instance, plus what a model needs to open it again.
#pragma once

#include <bary/data/monitor.hpp>
#include <bary/loader/settings.hpp>
#include <bary/sdk/instance.hpp>

namespace bary {

// Never a path: a model file cannot choose the library that is loaded.
struct SpaceRecord {
  std::string name;
  std::string version;
  SpaceSettings settings;
  sdk::State state;
  std::uint64_t seed = 0;
};

// What the host lends a space for as long as it lives.
struct SpaceContext {
  Monitor monitor{};
  std::uint64_t seed = 0;
};

class Space : public sdk::Instance {
 public:
  using Finder = std::function<Plugin(const std::string& name)>;

  // A space that has observed nothing. `find` gives its plugin, and those of its children.
  Space(const std::string& name, SpaceSettings settings, Finder find, SpaceContext context);

  // This frozen space with other values for options that list candidates.
  Space with(const Options& options) const;
  // A frozen one with these settings and that state.
  Space restored(const sdk::State& state) const;

  // One with these settings that has observed nothing.
  Space fresh() const;
  // Likewise, for a part of the data. It shows no messages.
  Space muted() const;

  const SpaceSettings& settings() const;
  SpaceRecord record() const;

 private:
  class Hosts;
  explicit Space(const std::shared_ptr<Hosts>& hosts);
  Space reopened(SpaceSettings settings) const;

  std::shared_ptr<Hosts> hosts_;
};

}  // namespace bary
