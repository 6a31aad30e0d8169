#include "text_network.hpp"

namespace bary::encoders {
namespace {

constexpr std::array kTextOutputs{"sentence_embedding", "last_hidden_state", "token_embeddings"};
constexpr std::array kTextInputs{"input_ids", "attention_mask", "token_type_ids", "position_ids"};

// The longest that the network has positions for. Without a word on that, the length that its tokenizer cuts
// at.
std::size_t window_of(const std::filesystem::path& folder) {
  constexpr double kUsual = 512;
  const Json config = read_json(folder / "config.json");
  const double positions = config.value("max_position_embeddings", kInfinity);
  // RoBERTa and MPNet count their positions from 2.
  const double usable = std::fmod(positions, 8) == 2 ? positions - 2 : positions;
  const double stated =
      std::min(usable, read_json(folder / "tokenizer_config.json").value("model_max_length", kInfinity));
  const Json truncation = read_json(folder / "tokenizer.json").value("truncation", Json());
  const double cut = truncation.is_object() ? truncation.value("max_length", kUsual) : kUsual;
  return static_cast<std::size_t>(std::clamp(std::isinf(stated) ? cut : stated, 0.0, kUsual));
}

// sum ← sum + weight · the row of a token
void add_token(const Tensor& output, std::size_t token, float weight, std::span<float> sum) {
  for (std::size_t j = 0; j < sum.size(); ++j) sum[j] += weight * output.values[token * sum.size() + j];
}

}  // namespace

TextNetwork::TextNetwork(const std::filesystem::path& folder, bool of_words, sdk::Host host)
    : host_(host),
      tokenizer_(read_json(folder / "tokenizer.json")),
      session_(model_file(folder)),
      output_(session_.output_among(std::span(kTextOutputs).subspan(of_words ? 1 : 0))) {
  for (const auto& [name, shape] : session_.inputs()) {
    if (std::ranges::count(kTextInputs, name) == 0 || !session_.inputs().contains("input_ids"))
      throw InputError(
          concat("the model takes the input '", name, "', and bary gives ", join(kTextInputs, ", ")));
    if (shape.size() == 2 && shape[1] > 0) fixed_length_ = shape[1];
  }
  adopt({fixed_length_ > 0 ? fixed_length_ : window_of(folder),
         read_json(folder / "1_Pooling/config.json").value("pooling_mode_cls_token", false)});
}

void TextNetwork::adopt(Habits habits) {
  if (habits.window < tokenizer_.special_tokens() + 2 || (fixed_length_ > 0 && habits.window > fixed_length_))
    throw InputError(concat("the model cannot take a window of ", habits.window, " tokens"));
  habits_ = habits;
}

Tensor TextNetwork::run_batch(const std::vector<Ids>& windows, std::span<const std::size_t> chosen) const {
  const std::size_t length = std::max(windows[chosen[0]].size(), fixed_length_);
  std::map<std::string, Ids> all;
  for (const std::size_t w : chosen) {
    for (std::size_t t = 0; t < length; ++t) {
      const bool is_token = t < windows[w].size();
      all["input_ids"].push_back(is_token ? windows[w][t] : 0);
      all["attention_mask"].push_back(is_token ? 1 : 0);
      all["token_type_ids"].push_back(0);
      all["position_ids"].push_back(static_cast<std::int64_t>(t));
    }
  }
  std::map<std::string, Session::Values> inputs;
  for (const auto& [name, shape] : session_.inputs()) inputs[name] = std::move(all[name]);
  Tensor output =
      session_.run(std::move(inputs), {std::ssize(chosen), static_cast<std::int64_t>(length)}, output_);
  if (output.shape.size() > 3 || (output.shape.size() == 3 && std::cmp_not_equal(output.shape[1], length)))
    throw InputError(
        concat("the model's output '", output_, "' has a vector neither for each text nor for each token"));
  return output;
}

void TextNetwork::run(const std::vector<Ids>& windows, const Visit& visit) const {
  constexpr std::size_t kBatchTokens = 512;
  std::map<std::size_t, std::vector<std::size_t>, std::greater<>> by_length;
  for (std::size_t w = 0; w < windows.size(); ++w) by_length[windows[w].size()].push_back(w);
  std::vector<std::span<const std::size_t>> batches;
  for (const auto& [length, members] : by_length) {
    const std::size_t most = session_.batch_size(kBatchTokens / std::max(length, fixed_length_));
    for (std::size_t first = 0; first < members.size(); first += most)
      batches.push_back(std::span(members).subspan(first, std::min(most, members.size() - first)));
  }
  host_.parallel_for(batches.size(), [&](std::size_t b) {
    const Tensor output = run_batch(windows, batches[b]);
    const std::size_t each = output.values.size() / batches[b].size();
    for (std::size_t k = 0; k < batches[b].size(); ++k) {
      const float* const own = output.values.data() + k * each;
      visit(batches[b][k], {{output.shape.begin() + 1, output.shape.end()}, {own, own + each}});
    }
  });
}

Vectors TextNetwork::of_texts(std::span<const CellsView> texts) const {
  std::vector<Ids> windows;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    Ids ids = tokenizer_.encode(texts[i].text(0));
    if (ids.size() + tokenizer_.special_tokens() == 0) ids = {tokenizer_.unknown()};
    const std::size_t pieces = std::max<std::size_t>((ids.size() + capacity() - 1) / capacity(), 1);
    for (std::size_t p = 0; p < pieces; ++p) {
      const std::size_t first = p * ids.size() / pieces;
      windows.push_back(
          tokenizer_.framed(std::span(ids).subspan(first, (p + 1) * ids.size() / pieces - first)));
      owners.push_back(i);
    }
  }
  Vectors pooled(windows.size());
  run(windows, [&](std::size_t w, const Tensor& output) {
    const std::size_t tokens = output.shape.size() == 1 || habits_.pools_first ? 1 : windows[w].size();
    pooled[w].resize(output.shape.back());
    for (std::size_t t = 0; t < tokens; ++t) add_token(output, t, 1 / static_cast<float>(tokens), pooled[w]);
  });
  Vectors vectors(texts.size());
  for (std::size_t w = 0; w < windows.size(); ++w) {
    std::vector<float>& sum = vectors[owners[w]];
    sum.resize(pooled[w].size());
    std::ranges::transform(sum, pooled[w], sum.begin(), std::plus());
  }
  for (std::vector<float>& vector : vectors) normalise(vector);
  return vectors;
}

Vectors TextNetwork::of_words(std::span<const CellsView> sentences) const {
  // The pieces from `first` to `last` are taken from a window that begins at `start`.
  struct Share {
    std::size_t sentence, start, first, last;
  };
  std::vector<Ids> windows;
  std::vector<Share> shares;
  std::vector<std::vector<std::size_t>> words_of_pieces(sentences.size());
  for (std::size_t s = 0; s < sentences.size(); ++s) {
    Ids ids;
    for (std::size_t word = 0; word < sentences[s].size(); ++word) {
      Ids own = tokenizer_.encode(sentences[s].text(word));
      if (own.empty()) own = {tokenizer_.unknown()};
      ids.insert(ids.end(), own.begin(), own.end());
      words_of_pieces[s].resize(ids.size(), word);
    }
    const std::size_t length = std::min(capacity(), ids.size());
    for (std::size_t first = 0; first < ids.size(); first = shares.back().last) {
      const std::size_t start = std::min(first - std::min(first, length / 4), ids.size() - length);
      const bool is_last = start + length == ids.size();
      windows.push_back(tokenizer_.framed(std::span(ids).subspan(start, length)));
      shares.push_back({s, start, first, is_last ? ids.size() : start + length - length / 4});
    }
  }
  std::vector<Tensor> outputs(windows.size());
  run(windows, [&](std::size_t w, const Tensor& output) { outputs[w] = output; });

  Vectors vectors(sentences.size());
  for (std::size_t w = 0; w < windows.size(); ++w) {
    if (outputs[w].shape.size() != 2)
      throw InputError("the model gives a vector for a whole text, and none for its words");
    const auto [s, start, first, last] = shares[w];
    const auto width = static_cast<std::size_t>(outputs[w].shape[1]);
    const std::vector<std::size_t>& words = words_of_pieces[s];
    vectors[s].resize(sentences[s].size() * width);
    for (std::size_t piece = first; piece < last; ++piece) {
      const auto [begin, end] = std::equal_range(words.begin(), words.end(), words[piece]);
      const auto pieces = static_cast<float>(end - begin);
      add_token(outputs[w], tokenizer_.leading_tokens() + piece - start, 1 / pieces,
                std::span(vectors[s]).subspan(words[piece] * width, width));
    }
  }
  return vectors;
}

}  // namespace bary::encoders
