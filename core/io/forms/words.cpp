#include <bary/io/columns/encoded_blocks.hpp>
#include <bary/io/columns/encoder_choices.hpp>
#include <bary/io/forms/words.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

using SavedEncoders = std::vector<std::shared_ptr<SavedEncoder>>;

std::shared_ptr<SavedEncoder> taught(Encoder encoder, const Items& items, const Monitor& monitor) {
  observe(encoder, items, monitor);
  return frozen(encoder, {}, items.title, monitor);
}

EncodedBlocks blocks_of(const SavedEncoder& saved, const Dataset& data, const Monitor& monitor) {
  return encode_items(saved, Items::of_sentences(data, indices(data.size())), "words", monitor);
}

// Each example gets a slice of the rows.
void share_out(const std::vector<EncodedBlocks>& by_encoder, Dataset& data) {
  EncodedBlocks blocks;
  for (const EncodedBlocks& own : by_encoder) std::ranges::copy(own, std::back_inserter(blocks));
  if (blocks.empty()) return;
  const Encoding all = side_by_side(blocks);
  data.blocks = all.blocks;
  data.encoded.clear();
  std::size_t first = 0;
  for (const Cells& input : data.inputs) {
    data.encoded.push_back(all.rows.slice(first, input.shape().rows));
    first += input.shape().rows;
  }
}

}  // namespace

void learn_words(Examples& examples, const ReadOptions& options, const Monitor& monitor) {
  if (options.encoders.empty() && options.encoder_options.empty()) return;
  Dataset& data = examples.data;
  Schema& schema = examples.schema;
  if (schema.features.empty()) {  // of sentences in memory
    schema.features.push_back({.position = 0, .spelling = Spelling::verbatim});
    schema.width = 1;
  }
  const std::size_t word = schema.features[0].position;
  EncoderChoices choices(options,
                         {"the sentences", schema.format, schema.names, Matrix<double>(0, schema.width)});
  const auto encoders = choices.open(word, sdk::Content::sentence, "", true);
  choices.require_all_used();

  SavedEncoders& saved = schema.features[0].encoders;
  std::vector<EncodedBlocks> blocks;
  for (const Encoder& encoder : encoders) {
    saved.push_back(taught(encoder, Items::of_sentences(data, indices(data.size())), monitor));
    blocks.push_back(blocks_of(*saved.back(), data, monitor));
  }
  share_out(blocks, data);
  if (std::ranges::none_of(encoders, &Encoder::observes)) return;
  data.encode_anew = [encoders, blocks](std::span<const std::size_t> observed, Dataset& all) {
    const Items items = Items::of_sentences(all, {observed.begin(), observed.end()});
    std::vector<EncodedBlocks> anew = blocks;
    for (std::size_t k = 0; k < encoders.size(); ++k) {
      if (encoders[k].observes()) anew[k] = blocks_of(*taught(encoders[k].fresh(), items, {}), all, {});
    }
    share_out(anew, all);
  };
}

void encode_words(Dataset& data, const Schema& schema, const Monitor& monitor) {
  if (!schema.has_encoders()) return;
  std::vector<EncodedBlocks> blocks;
  for (const auto& saved : schema.features[0].encoders) blocks.push_back(blocks_of(*saved, data, monitor));
  share_out(blocks, data);
}

}  // namespace bary::io
