// Checks on the saved state of a space, beyond the laws.
#pragma once

#include <bary/sdk/bound.hpp>

#include "support/spaces.hpp"

namespace bary::test {

// The state is the same when the lines come backwards, each observed by a space of its own.
inline void check_state_ignores_order(const std::string& name, const Options& options,
                                      const std::vector<std::string>& lines) {
  const Registry registry;
  Space merged = registry.open(name, options);
  merged.merge(registry.open(name, options).save());
  for (const std::string& line : std::vector(lines.rbegin(), lines.rend())) {
    Space shard = registry.open(name, options);
    shard.observe({}, {}, std::vector{cells_of(line)});
    merged.merge(shard.save());
  }
  merged.freeze();
  CHECK(merged.save().bytes == Trained(name, options, lines).space.save().bytes);
}

// A truncated state is refused. With any byte changed, it is refused or gives a space that does not crash.
inline void check_damage_is_survived(const std::string& name, const Options& options,
                                     const std::vector<std::string>& lines) {
  const Registry registry;
  const sdk::State sound = Trained(name, options, lines).space.save();
  const auto use = [&](const std::string& bytes) {
    Space space = registry.open(name, options);
    space.merge({sound.version, bytes});
    space.freeze();
    const sdk::Bound bound(space, space.read({}, std::vector{cells_of(lines.front())}));
    space.write({}, std::vector<Array>(1, bound.decode(std::vector{1.0}).output));
  };
  use(sound.bytes);
  for (std::size_t i = 0; i < sound.bytes.size(); ++i) {
    CHECK_FAILS_WITH(use(sound.bytes.substr(0, i)), "damaged");
    for (const char byte : {'\x00', '\x01', '\x7f', '\xff'}) {
      error_of([&] { use(std::string(sound.bytes).replace(i, 1, 1, byte)); });
    }
  }
}

}  // namespace bary::test
