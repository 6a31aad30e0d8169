#include <list>
#include <mutex>
#include <set>

#include <bary/loader/lent_threads.hpp>
#include <bary/loader/space.hpp>
#include <bary/sdk/barrier.hpp>

namespace bary {

// The hosts of a space and of the children that it opens. They share one map of settings.
class Space::Hosts {
 public:
  struct Said {
    std::mutex mutex;
    std::set<std::string> messages;
  };
  struct Member {
    Hosts* hosts;
    Plugin plugin;
    std::string prefix;
    std::vector<bary_setting> settings{};
    bary_host host{};
  };

  Hosts(const std::string& name, SpaceSettings settings, Finder find, SpaceContext context)
      : settings(std::move(settings)), find(std::move(find)), context(std::move(context)) {
    add(name, "");
  }

  const Member& head() const { return members_.front(); }

  void require_roles_taken() const {
    for (const auto& setting : settings) {
      const std::string prefix = setting.first.substr(0, setting.first.rfind('.') + 1);
      if (std::any_of(members_.begin(), members_.end(), [&](const Member& m) { return m.prefix == prefix; }))
        continue;
      throw UsageError(concat("the space '", head().plugin.name(), "' has no option '", setting.first, "'"));
    }
  }

  SpaceSettings settings;
  const Finder find;
  const SpaceContext context;
  std::shared_ptr<Said> said = std::make_shared<Said>();

 private:
  static Hosts& of(void* member) { return *static_cast<Member*>(member)->hosts; }

  Member& add(const std::string& name, const std::string& prefix) {
    Member& member = members_.emplace_back(Member{this, find(name), prefix});
    member.settings = complete_settings({"space", name, member.plugin.options()}, prefix, settings);
    for (const bary_option& option : member.plugin.options()) {
      const auto setting = settings.find(prefix + option.name);
      if (setting != settings.end() && !setting->second.version)
        setting->second.version = member.plugin.descriptor().state_version;
    }
    member.host = {&member, context.seed, lend_threads, cancelled, log, open, option_version};
    return member;
  }

  // Whether a space would fold with these settings and need no grid, as far as it can tell before it has
  // observed anything.
  bool would_fold(const std::string& name, const SpaceSettings& own) const {
    try {
      const Space space(name, own, find, {});
      return space.folds() && !space.folds_on_grid();
    } catch (const UsageError&) {
      return false;
    }
  }

  void prefer_folding(const std::string& name, const std::string& prefix) {
    SpaceSettings own;
    for (const auto& [key, setting] : settings) {
      if (key.starts_with(prefix)) own[key.substr(prefix.size())] = setting;
    }
    if (would_fold(name, own)) return;
    const Plugin plugin = find(name);
    for (const bary_option& option : plugin.options()) {
      if (option.type != BARY_OPTION_CHOICE || own.contains(option.name)) continue;
      for (const auto value : split(option.values, "|")) {
        SpaceSettings changed = own;
        changed[option.name] = {std::string(value), ""};
        if (!would_fold(name, changed)) continue;
        settings[prefix + option.name] = changed[option.name];
        return;
      }
    }
  }

  static bary_status open(void* opener, const char* name, const char* role, int folding, bary_child* child,
                          bary_error* error) {
    return sdk::detail::guard(error, [&] {
      const std::string prefix = concat(static_cast<Member*>(opener)->prefix, role, ".");
      if (folding != 0) of(opener).prefer_folding(name, prefix);
      const Member& member = of(opener).add(name, prefix);
      *child = {&member.plugin.descriptor(), &member.host, member.settings.data()};
    });
  }

  static std::uint32_t option_version(void* member, const char* option) {
    const Member& self = *static_cast<Member*>(member);
    const std::uint32_t present = self.plugin.descriptor().state_version;
    const auto setting = self.hosts->settings.find(self.prefix + option);
    return setting == self.hosts->settings.end() ? present : setting->second.version.value_or(present);
  }

  static int cancelled(void* member) {
    const Monitor& monitor = of(member).context.monitor;
    return monitor.is_cancelled && monitor.is_cancelled();
  }

  static void log(void* member, bary_level level, const char* message) {
    Hosts& self = of(member);
    const std::scoped_lock lock(self.said->mutex);
    if (!self.said->messages.emplace(message).second) return;
    level == BARY_WARNING ? self.context.monitor.warn(message) : self.context.monitor.note(message);
  }

  std::list<Member> members_;
};

Space::Space(const std::string& name, SpaceSettings settings, Finder find, SpaceContext context)
    : Space(std::make_shared<Hosts>(name, std::move(settings), std::move(find), std::move(context))) {}

Space::Space(const std::shared_ptr<Hosts>& hosts)
    : Instance(hosts->head().plugin.descriptor(), &hosts->head().host, hosts->head().settings, hosts),
      hosts_(hosts) {
  hosts->require_roles_taken();
}

Space Space::reopened(SpaceSettings settings) const {
  Space space(name(), std::move(settings), hosts_->find, hosts_->context);
  space.hosts_->said = hosts_->said;
  return space;
}

Space Space::fresh() const { return reopened(settings()); }

Space Space::with(const Options& options) const {
  SpaceSettings changed = settings();
  for (const auto& [key, value] : options) changed[key] = {value, ""};
  Space space = reopened(std::move(changed));
  space.merge(save());
  space.freeze();
  return space;
}

Space Space::restored(const sdk::State& state) const {
  Space space = fresh();
  space.merge(state);
  space.freeze();
  return space;
}

Space Space::muted() const {
  return {name(), settings(), hosts_->find, {hosts_->context.monitor.muted(), hosts_->context.seed}};
}

const SpaceSettings& Space::settings() const { return hosts_->settings; }

SpaceRecord Space::record() const {
  return {name(), plugin().version, settings(), save(), hosts_->context.seed};
}

}  // namespace bary
