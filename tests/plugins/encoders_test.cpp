#include <bary/encoder.hpp>
#include <bary/loader/encoder.hpp>
#include <bary/sdk/encoder_laws.hpp>

#include "support/spaces.hpp"

using namespace bary;

namespace {

enum class Slip { none, forgets_on_merging, numbers_by_arrival, counts_calls, wrong_width, not_finite };

// Indicators of the letters that training saw.
template <Slip Made>
class Letters {
 public:
  static constexpr sdk::EncoderAbout about{.name = "letters"};

  void observe(CellsView cell) { add(cell.text(0)); }
  void save(ByteWriter& state) const { state(seen_); }
  void merge(ByteReader& state) {
    if (Made == Slip::forgets_on_merging) seen_.clear();
    add(state.read<std::string>());
  }
  void freeze() {
    if (Made != Slip::numbers_by_arrival) std::ranges::sort(seen_);
  }
  std::vector<sdk::Block> blocks() const { return {{.width = seen_.size()}}; }
  std::vector<Features> encode(CellsView cell) const {
    Features row{.values = std::vector<float>(seen_.size() + (Made == Slip::wrong_width ? 1 : 0))};
    const std::size_t place = seen_.find(cell.text(0));
    if (place != std::string::npos) row.values[place] = Made == Slip::counts_calls ? ++calls_ : 1;
    if (Made == Slip::not_finite) row.values[0] = kNaN;
    return {row};
  }
  static Cells sample(Random& random) { return {std::string(1, static_cast<char>('A' + random.below(58)))}; }

 private:
  void add(const std::string& letters) {
    for (const char letter : letters) {
      if (seen_.find(letter) == std::string::npos) seen_ += letter;
    }
  }

  std::string seen_;
  mutable std::atomic<int> calls_ = 0;
};

std::vector<std::string> broken_laws(const EncoderPlugin& plugin, sdk::Content content = sdk::Content::cell) {
  const sdk::EncoderSubject subject([&] { return Encoder(plugin, content); });
  std::vector<std::string> broken;
  for (const sdk::EncoderLaw& law : sdk::kEncoderLaws) {
    try {
      law.check(subject);
    } catch (const Error&) {
      broken.emplace_back(law.name);
    }
  }
  return broken;
}

template <Slip Made>
std::string broken_by() {
  return join(broken_laws(EncoderPlugin(sdk::kEncoder<Letters<Made>>)), "; ");
}

}  // namespace

TEST_CASE("the bundled encoders obey the laws") {
  const Registry registry;
  for (const char* name : {"text", "date", "bag"}) CHECK(broken_laws(registry.find_encoder(name)).empty());
  CHECK(broken_laws(registry.find_encoder("pixels"), sdk::Content::picture).empty());
}

TEST_CASE("each slip of an encoder breaks its law") {
  CHECK(broken_by<Slip::none>().empty());
  CHECK(broken_by<Slip::forgets_on_merging>() == "merged equals observed");
  CHECK(broken_by<Slip::numbers_by_arrival>() == "merged equals observed; order does not matter");
  CHECK(broken_by<Slip::counts_calls>().starts_with("alone equals in company"));
  CHECK_FAILS_WITH(broken_by<Slip::wrong_width>(), "the plugin 'letters' failed: block 1 needs 1 dense row");
  CHECK_FAILS_WITH(broken_by<Slip::not_finite>(), "the plugin 'letters' returned NaN");
}

TEST_CASE("an encoder is refused what it does not take") {
  const EncoderPlugin text = Registry().find_encoder("text");
  CHECK_FAILS_WITH(Encoder(text, sdk::Content::picture), "does not take pictures");
  CHECK_FAILS_WITH(Encoder(text, sdk::Content::cell, {}, "folder"), "takes no folder");
  CHECK_FAILS_WITH(Encoder(text, sdk::Content::cell, {{"size", {"3", ""}}}), "has no option 'size'");
  CHECK_FAILS_WITH(Encoder(text, sdk::Content::cell).merge({2, ""}), "reads up to version 1");
}
