// The laws that every encoder obeys, checked on its own random items. `bary plugin check` runs them, and so
// can any test:
//
//     const bary::sdk::EncoderSubject subject(create);
//     for (const auto& law : bary::sdk::kEncoderLaws) law.check(subject);
#pragma once

#include <bary/sdk/encoder_instance.hpp>
#include <bary/sdk/random.hpp>

namespace bary::sdk {

// An encoder that has observed its first items, and is frozen. The others are new to it.
struct EncoderSubject {
  static constexpr std::size_t kItems = 96;
  static constexpr std::size_t kObserved = 64;

  // `create` returns a new encoder that has observed nothing.
  explicit EncoderSubject(std::function<EncoderInstance()> create, std::uint64_t seed = 1)
      : create(std::move(create)), encoder(this->create()), items(encoder.samples(seed, kItems)) {
    encoder.observe(observed());
    encoder.freeze();
    if (encoder.blocks().empty()) throw Error("its samples give it no blocks, so there is nothing to check");
    features = encoder.encode(items);
  }

  std::span<const Cells> observed() const { return std::span(items).first(kObserved); }

  // Sums may be taken in another order, so the values need only be close.
  void require_features(std::size_t item, const Encoded& found) const {
    const auto close = [](float a, float b) { return std::abs(a - b) <= 1e-4 * (0.1 + std::abs(a)); };
    const auto same = [&](const Features& a, const Features& b) {
      return a.starts == b.starts && a.indices == b.indices && std::ranges::equal(a.values, b.values, close);
    };
    if (std::ranges::equal(features[item], found, same)) return;
    const bool is_picture = encoder.content() == Content::picture;
    throw Error(concat("sample ", item + 1, is_picture ? "" : concat(", '", items[item].text(0), "',"),
                       " gets other features"));
  }

  void require_same(EncoderInstance other) const {
    other.freeze();
    if (other.blocks() != encoder.blocks()) throw Error("it lists other blocks");
    const auto found = other.encode(items);
    for (std::size_t i = 0; i < items.size(); ++i) require_features(i, found[i]);
  }

  std::function<EncoderInstance()> create;
  EncoderInstance encoder;
  std::vector<Cells> items;
  std::vector<Encoded> features;
};

namespace laws {

inline void alone_equals_in_company(const EncoderSubject& subject) {
  for (std::size_t i = subject.items.size(); i-- > 0;)
    subject.require_features(i, subject.encoder.encode({&subject.items[i], 1})[0]);
}

inline void threads_encode_alike(const EncoderSubject& subject) {
  constexpr std::size_t kRounds = 4;
  subject.encoder.host().parallel_for(kRounds * subject.items.size(), [&](std::size_t turn) {
    const std::size_t i = turn % subject.items.size();
    subject.require_features(i, subject.encoder.encode({&subject.items[i], 1})[0]);
  });
}

inline void loaded_equals_saved(const EncoderSubject& subject) {
  EncoderInstance loaded = subject.create();
  loaded.merge(subject.encoder.save());
  subject.require_same(loaded);
}

// One of the shares is empty, as is that of a process without a file.
inline void shares_merge_to_the_whole(const EncoderSubject& subject) {
  constexpr std::size_t kFirstShare = 20;
  const auto all = subject.observed();
  EncoderInstance merged = subject.create();
  for (const auto share : {all.subspan(kFirstShare), all.first(0), all.first(kFirstShare)}) {
    EncoderInstance part = subject.create();
    part.observe(share);
    merged.merge(part.save());
  }
  subject.require_same(merged);
}

inline void order_does_not_matter(const EncoderSubject& subject) {
  EncoderInstance other = subject.create();
  for (const std::size_t i : Random(0).permutation(subject.observed().size()))
    other.observe({&subject.items[i], 1});
  subject.require_same(other);
}

}  // namespace laws

struct EncoderLaw {
  const char* name;
  void (*check)(const EncoderSubject&);  // throws an Error that shows the case
  bool needs_state = false;              // so that it tests nothing of an encoder without
};

inline constexpr std::array<EncoderLaw, 5> kEncoderLaws{
    {{"alone equals in company", laws::alone_equals_in_company},
     {"threads equal single calls", laws::threads_encode_alike},
     {"loaded equals saved", laws::loaded_equals_saved},
     {"merged equals observed", laws::shares_merge_to_the_whole, /*needs_state=*/true},
     {"order does not matter", laws::order_does_not_matter, /*needs_state=*/true}}};

}  // namespace bary::sdk
