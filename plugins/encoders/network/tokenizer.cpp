#include "tokenizer.hpp"

#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

#include "../unicode.hpp"

namespace bary::encoders {
namespace {

std::string kind_of(const Json& part) { return part.is_object() ? part.value("type", "") : "none"; }

InputError unsupported(std::string_view part, const std::string& kind, std::string_view known) {
  return InputError(concat("tokenizer.json has the ", part, " '", kind, "', and bary supports ", known));
}

// Older files do not name it.
std::string kind_of_model(const Json& model) {
  if (model.contains("type")) return kind_of(model);
  if (model.contains("merges")) return "BPE";
  if (model.at("vocab").is_array()) return "Unigram";
  return model.contains("continuing_subword_prefix") ? "WordPiece" : "WordLevel";
}

bool is_control(char32_t point) {
  const utf8proc_category_t category = category_of(point);
  const bool is_other = category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
                        category == UTF8PROC_CATEGORY_CO;
  return is_other && point != '\t' && point != '\n' && point != '\r';
}

bool is_ideograph(char32_t point) {
  constexpr std::array<std::pair<char32_t, char32_t>, 7> kRanges{{{0x3400, 0x4dbf},
                                                                  {0x4e00, 0x9fff},
                                                                  {0xf900, 0xfaff},
                                                                  {0x20000, 0x2a6df},
                                                                  {0x2a700, 0x2b81f},
                                                                  {0x2b920, 0x2ceaf},
                                                                  {0x2f800, 0x2fa1f}}};
  return std::ranges::any_of(
      kRanges, [&](const auto& range) { return point >= range.first && point <= range.second; });
}

// To BERT, every sign of ASCII is punctuation.
bool is_punctuation(char32_t point) {
  const utf8proc_category_t category = category_of(point);
  const bool is_symbol = category >= UTF8PROC_CATEGORY_SM && category <= UTF8PROC_CATEGORY_SO;
  return (category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO) ||
         (is_symbol && point < 0x80);
}

bool is_alphanumeric(char32_t point) {
  return point == '_' ||
         (category_of(point) >= UTF8PROC_CATEGORY_LU && category_of(point) <= UTF8PROC_CATEGORY_NO);
}

std::u32string cleaned(const std::u32string& text) {
  std::u32string clean;
  for (const char32_t point : text) {
    if (point != U'\ufffd' && !is_control(point)) clean += is_blank(point) ? U' ' : point;
  }
  return clean;
}

std::u32string with_ideographs_apart(const std::u32string& text) {
  std::u32string spaced;
  for (const char32_t point : text)
    spaced += is_ideograph(point) ? std::u32string{' ', point, ' '} : std::u32string{point};
  return spaced;
}

std::u32string without_accents(const std::u32string& text) {
  std::u32string bare = normal_form(text, UTF8PROC_DECOMPOSE);
  std::erase_if(bare, [](char32_t point) { return category_of(point) == UTF8PROC_CATEGORY_MN; });
  return bare;
}

std::u32string without_marks(std::u32string text) {
  std::erase_if(text, [](char32_t point) {
    return category_of(point) >= UTF8PROC_CATEGORY_MN && category_of(point) <= UTF8PROC_CATEGORY_ME;
  });
  return text;
}

// Only İ becomes two code points.
std::u32string in_small_letters(const std::u32string& text) {
  std::u32string small;
  for (const char32_t point : text) {
    small += static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(point)));
    if (point == U'İ') small += U'\u0307';
  }
  return small;
}

}  // namespace

Tokenizer::Tokenizer(const Json& file) {
  read_model(file.at("model"));
  read_normalizer(file.value("normalizer", Json()));
  const std::string splitter = kind_of(file.value("pre_tokenizer", Json()));
  if (splitter != "BertPreTokenizer" && splitter != "WhitespaceSplit")
    throw unsupported("pre-tokenizer", splitter, "BertPreTokenizer and WhitespaceSplit");
  splits_punctuation_ = splitter == "BertPreTokenizer";
  read_frame(file.value("post_processor", Json()));
  for (const Json& token : file.value("added_tokens", Json::array())) {
    const bool is_normalised = token.value("normalized", false);
    std::u32string content = code_points(token.at("content").get<std::string>());
    if (is_normalised) content = normalised(content);
    if (content.empty()) continue;
    (is_normalised ? added_normalised_ : added_)
        .push_back({content, token.at("id"), token.value("single_word", false)});
  }
  for (auto* added : {&added_, &added_normalised_})
    std::ranges::stable_sort(*added, std::greater(), [](const Added& token) { return token.content.size(); });
}

void Tokenizer::read_model(const Json& model) {
  if (kind_of_model(model) != "WordPiece") throw unsupported("model", kind_of_model(model), "WordPiece");
  for (const auto& entry : model.at("vocab").items()) vocabulary_[code_points(entry.key())] = entry.value();
  continuation_ = code_points(model.value("continuing_subword_prefix", "##"));
  longest_word_ = model.value("max_input_chars_per_word", 100U);
  unknown_ = model.at("vocab").at(model.value("unk_token", "[UNK]"));
}

void Tokenizer::read_normalizer(const Json& normalizer) {
  const std::map<std::string, int> forms{{"NFC", UTF8PROC_COMPOSE},
                                         {"NFD", UTF8PROC_DECOMPOSE},
                                         {"NFKC", UTF8PROC_COMPOSE | UTF8PROC_COMPAT},
                                         {"NFKD", UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT}};
  const std::string kind = kind_of(normalizer);
  if (kind == "BertNormalizer") {
    const bool lowercase = normalizer.value("lowercase", true);
    const Json strips = normalizer.value("strip_accents", Json());
    if (normalizer.value("clean_text", true)) steps_.emplace_back(cleaned);
    if (normalizer.value("handle_chinese_chars", true)) steps_.emplace_back(with_ideographs_apart);
    if (strips.is_null() ? lowercase : strips.get<bool>()) steps_.emplace_back(without_accents);
    if (lowercase) steps_.emplace_back(in_small_letters);
  } else if (kind == "Sequence") {
    for (const Json& step : normalizer.at("normalizers")) read_normalizer(step);
  } else if (forms.contains(kind)) {
    steps_.emplace_back([options = forms.at(kind) | UTF8PROC_STABLE](const std::u32string& text) {
      return normal_form(text, options);
    });
  } else if (kind == "Lowercase") {
    steps_.emplace_back(in_small_letters);
  } else if (kind == "StripAccents") {
    steps_.emplace_back(without_marks);
  } else if (kind != "none") {
    throw unsupported("normalizer", kind, "BertNormalizer, Lowercase, StripAccents and the forms of Unicode");
  }
}

void Tokenizer::read_frame(const Json& processor) {
  const std::string kind = kind_of(processor);
  if (kind == "BertProcessing" || kind == "RobertaProcessing") {
    leading_.push_back(processor.at("cls").at(1));
    trailing_.push_back(processor.at("sep").at(1));
  } else if (kind == "TemplateProcessing") {
    Ids* side = &leading_;
    for (const Json& piece : processor.at("single")) {
      if (piece.contains("Sequence")) {
        side = &trailing_;
        continue;
      }
      const std::string name = piece.at("SpecialToken").at("id");
      for (const Json& id : processor.at("special_tokens").at(name).at("ids")) side->push_back(id);
    }
  } else if (kind != "none") {
    throw unsupported("post-processor", kind, "TemplateProcessing, BertProcessing and RobertaProcessing");
  }
}

std::u32string Tokenizer::normalised(std::u32string text) const {
  for (const Step& step : steps_) text = step(std::move(text));
  return text;
}

void Tokenizer::split_at(std::span<const Added> added, std::u32string_view text, Ids& ids,
                         const std::function<void(std::u32string_view)>& visit) {
  std::size_t done = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto token = std::ranges::find_if(
        added, [&](const Added& one) { return text.substr(at).starts_with(one.content); });
    const std::size_t end = at + (token == added.end() ? 1 : token->content.size());
    const bool is_within_word =
        (at > 0 && is_alphanumeric(text[at - 1])) || (end < text.size() && is_alphanumeric(text[end]));
    if (token != added.end() && !(token->single_word && is_within_word)) {
      visit(text.substr(done, at - done));
      ids.push_back(token->id);
      done = end;
    }
    at = end;
  }
  visit(text.substr(done));
}

void Tokenizer::add_words(std::u32string_view text, Ids& ids) const {
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool stands_alone = splits_punctuation_ && is_punctuation(text[at]);
    if (!stands_alone && !is_blank(text[at])) continue;
    add_pieces(text.substr(start, at - start), ids);
    if (stands_alone) add_pieces(text.substr(at, 1), ids);
    start = at + 1;
  }
  add_pieces(text.substr(start), ids);
}

// The longest piece first. A word that cannot be covered is unknown as a whole.
void Tokenizer::add_pieces(std::u32string_view word, Ids& ids) const {
  const std::size_t before = ids.size();
  for (std::size_t start = 0; start < word.size();) {
    const std::size_t marked = start == 0 ? 0 : continuation_.size();
    std::u32string piece = continuation_.substr(0, marked);
    if (word.size() <= longest_word_) piece += word.substr(start);
    while (piece.size() > marked && !vocabulary_.contains(piece)) piece.pop_back();
    if (piece.size() == marked) {
      ids.resize(before);
      ids.push_back(unknown_);
      return;
    }
    ids.push_back(vocabulary_.at(piece));
    start += piece.size() - marked;
  }
}

Ids Tokenizer::encode(std::string_view text) const {
  Ids ids;
  split_at(added_, code_points(text), ids, [&](std::u32string_view raw) {
    split_at(added_normalised_, normalised(std::u32string(raw)), ids,
             [&](std::u32string_view plain) { add_words(plain, ids); });
  });
  return ids;
}

Ids Tokenizer::framed(std::span<const std::int64_t> ids) const {
  Ids all = leading_;
  all.insert(all.end(), ids.begin(), ids.end());
  all.insert(all.end(), trailing_.begin(), trailing_.end());
  return all;
}

}  // namespace bary::encoders
