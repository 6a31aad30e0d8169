// A frozen, pretrained network. It learns nothing: its state is the hash of its files, by which another is
// refused.
#include <bary/encoder.hpp>

#include "picture_network.hpp"
#include "text_network.hpp"

namespace bary::encoders {
namespace {

class Network {
 public:
  static constexpr sdk::EncoderAbout about{
      .name = "network",
      .summary = "a pretrained ONNX model: a vector for a text, for each word, or for a picture",
      .contents = BARY_CELL | BARY_PICTURE | BARY_SENTENCE,
      .needs_folder = true,
      .costly = true};
  static constexpr std::array options{sdk::integer(
      "window", "", "the most tokens in one run; by default as many as the network takes, up to 512")};

  explicit Network(const sdk::EncoderSettings& settings) : content_(settings.content()) {
    const std::filesystem::path folder = settings.folder();
    const bool of_pictures = content_ == sdk::Content::picture;
    const auto model = model_file(folder);
    const auto companion = folder / (of_pictures ? "preprocessor_config.json" : "tokenizer.json");
    if (!std::filesystem::is_regular_file(companion))
      throw InputError(concat(companion.string(), " is missing, which a network needs for ",
                              of_pictures ? "pictures" : "text"));
    try {
      if (of_pictures) {
        pictures_.emplace(folder, settings.host());
      } else {
        text_.emplace(folder, content_ == sdk::Content::sentence, settings.host());
      }
    } catch (const Json::exception& fault) {
      throw InputError(concat("a JSON file of ", folder.string(), " is not as expected: ", fault.what()));
    }
    if (text_ && settings.has("window"))
      text_->adopt({static_cast<std::size_t>(settings.positive("window")), text_->habits().pools_first});
    hash_ = hash_of_files(model, companion);

    // One run shows the width, and that the model works.
    const Cells probe = of_pictures ? Cells(Array::filled({1, 1})) : Cells{"a"};
    const CellsView view = probe;
    width_ = vectors_of({&view, 1})[0].size();
  }

  void save(ByteWriter& state) const {
    const TextNetwork::Habits habits = text_ ? text_->habits() : TextNetwork::Habits();
    state(hash_, habits.window, habits.pools_first);
  }
  void merge(ByteReader& state) {
    constexpr std::size_t kShown = 12;
    std::string hash;
    TextNetwork::Habits habits;
    state(hash, habits.window, habits.pools_first);
    if (hash != hash_) {
      throw InputError(concat("it is another network: the hash of its files begins ", hash_.substr(0, kShown),
                              ", and that of training ", hash.substr(0, kShown)));
    }
    if (text_) text_->adopt(habits);
  }

  std::vector<sdk::Block> blocks() const { return {{.width = width_}}; }

  std::vector<std::vector<Features>> encode_all(std::span<const CellsView> items) const {
    std::vector<std::vector<Features>> rows;
    for (std::vector<float>& vector : vectors_of(items)) rows.push_back({{.values = std::move(vector)}});
    return rows;
  }

  Cells sample(Random& random) const {
    if (content_ == sdk::Content::picture) return random_picture(random);
    constexpr std::array kWords{"Where", "is", "my", "unbelievable", "card", "café", "東京", "?"};
    std::vector<std::string> words(1 + random.below(6));
    for (std::string& word : words) word = kWords.at(random.below(kWords.size()));
    if (content_ == sdk::Content::cell) return {join(words, " ")};
    Cells sentence;
    for (const std::string& word : words) sentence.add(word);
    sentence.reshape({words.size(), 1});
    return sentence;
  }

 private:
  Vectors vectors_of(std::span<const CellsView> items) const {
    if (pictures_) return pictures_->of_pictures(items);
    return content_ == sdk::Content::cell ? text_.value().of_texts(items) : text_.value().of_words(items);
  }

  sdk::Content content_;
  std::optional<TextNetwork> text_;
  std::optional<PictureNetwork> pictures_;
  std::string hash_;
  std::size_t width_ = 0;
};

}  // namespace
}  // namespace bary::encoders

BARY_EXPORT_ENCODER(bary::encoders::Network)
