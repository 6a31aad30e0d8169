// A record for a tagger or a parser: raw text, or the tokens of one sentence.
#include <bary/io/forms/words.hpp>
#include <bary/io/records/layout.hpp>
#include <bary/io/records/record_form.hpp>
#include <bary/io/text/unicode.hpp>

namespace bary::io {
namespace {

// As BARY_SEQUENCES spells them: a number is the attribute's value, and anything else part of its name.
std::string attributes_of(const Record& token) {
  std::string list;
  for (const auto& [name, value] : token) {
    if (value.is_null()) continue;
    const double weight = value.is_truth()    ? (value.truth() ? 1 : 0)
                          : value.is_number() ? value.number()
                                              : kNaN;
    const std::string item =
        std::isnan(weight) ? concat(name, "=", cell_of(value), ":1") : concat(name, ":", spell(weight));
    if (item.find('\t') != std::string::npos)
      throw InputError(concat("the attribute ", quote(item), " has a tab"));
    list += "\t" + item;
  }
  return list.empty() ? "\t" : list;
}

class SentenceRecords final : public RecordForm {
 public:
  explicit SentenceRecords(const RecordContext& context)
      : context_(context), schema_(context.schema), columns_(schema_.features.size()) {
    if (columns_ > 0) words_alone_.features.push_back({.spelling = schema_.features[0].spelling});
    for (const std::string_view name : split(schema_.token_columns.targets, ","))
      targets_.push_back(lower_case(name));
  }

  Reading read(std::span<const Value> records, const Monitor& monitor) const override {
    const Value& record = records.front();
    const Value* text = record.is_text() ? &record : given_field(record, "text");
    const Value* tokens = record.is_list() ? &record : given_field(record, "tokens");
    if (text == nullptr && tokens == nullptr)
      throw InputError("a record must have a 'text', or a list of 'tokens'");
    Reading reading;
    if (tokens != nullptr) {
      reading.data.inputs.push_back(sentence_of(tokens->list("'tokens'")));
    } else {
      reading.passages = passages_in(text->text("'text'"));
      reading.data = reading.passages->sentences;
    }
    if (reading.data.inputs.empty()) return reading;
    for (const Cells& sentence : reading.data.inputs) {
      if (sentence.shape().rows > context_.limits.tokens)
        throw LimitError(concat("a sentence has more tokens than the limit, ", context_.limits.tokens));
    }
    if (context_.tag && reading.data.inputs[0].shape().columns == 1) add_tags(reading.data.inputs);
    require_columns(reading.data.inputs[0].shape().columns);
    encode_words(reading.data, schema_, monitor);
    return reading;
  }

  Record echo(CellsView input) const override {
    if (!input.has_text() || input.size() == 0 || input.text(0).starts_with('\t')) return {};
    Value::List words;
    for (std::size_t t = 0; t < input.shape().rows; ++t)
      words.emplace_back(input.text(input.shape().index(t, 0)));
    return {{"tokens", std::move(words)}};
  }

  Record write(CellsView prediction) const override {
    if (schema_.form == Form::trees) return {{"tree", prediction.text(0)}};
    const std::size_t each = schema_.token_columns.target_count;
    Record fields;
    for (std::size_t k = 0; k < each; ++k) {
      Value::List values;
      for (std::size_t cell = k; cell < prediction.size(); cell += each)
        values.push_back(context_.value_of(prediction, cell, k));
      const std::string name = targets_.size() == each ? targets_[k] : concat("tags", k + 1);
      fields.add(each == 1 ? "tags" : name, std::move(values));
    }
    return fields;
  }

  Record describe() const override {
    const bool takes_text = (columns_ <= 1 && !has_attributes()) || context_.tag;
    const char* const name = takes_text ? "text" : "tokens";
    Record example;
    if (takes_text) example.add(name, "Ada Lovelace wrote to London.");
    if (!takes_text) example.add(name, Value::List(1, example_token()));
    return {{"inputs", Value::List(1, input_field(name, takes_text ? "text" : "list", true))},
            {"example", example}};
  }

 private:
  bool has_attributes() const { return schema_.format == Format::crfsuite; }

  Value example_token() const {
    if (has_attributes()) return Record{{"w", "word"}};
    Value::List token(1, "word");
    for (std::size_t k = 1; k < columns_; ++k) {
      const std::vector<std::string>& values = schema_.features[k].categories;
      token.emplace_back(values.empty() ? "_" : values.back());
    }
    return token;
  }

  Passages passages_in(const std::string& text) const {
    if (has_attributes())
      throw InputError("the model takes 'tokens', each an object of attributes, and no text");
    context_.require_short(text);
    if (text.find('\0') != std::string::npos) throw InputError("the text has a zero byte");
    return passages_of({text}, words_alone_);
  }

  // A token is a word, a list of a word and its tags, or an object of attributes.
  Cells sentence_of(const Value::List& tokens) const {
    if (tokens.empty()) throw InputError("'tokens' is empty");
    const bool verbatim = columns_ == 0 || schema_.features[0].spelling == Spelling::verbatim;
    const auto width_of = [](const Value& token) { return token.is_list() ? token.list().size() : 1; };
    Cells cells;
    for (const Value& token : tokens) {
      if (width_of(token) == 0 || width_of(token) != width_of(tokens[0]))
        throw InputError("each token needs as many values as the first, and at least one");
      if (columns_ > 0 && token.is_record() != has_attributes())
        throw InputError(has_attributes() ? "a token must be an object of attributes"
                                          : "a token must be a word, or a list of it and its tags");
      for (const Value& value : token.is_list() ? std::span(token.list()) : std::span(&token, 1)) {
        const std::string text = token.is_record() ? attributes_of(token.record()) : cell_of(value);
        if (text.empty()) throw InputError("a token is empty");
        context_.require_short(text);
        cells.add(verbatim ? text : with_accents_composed(text), to_number(text));
      }
    }
    cells.reshape({tokens.size(), width_of(tokens[0])});
    return cells;
  }

  void add_tags(std::vector<Cells>& sentences) const {
    const std::vector<Cells> tags = context_.tag(sentences);
    for (std::size_t s = 0; s < sentences.size(); ++s) {
      Cells tagged;
      for (std::size_t t = 0; t < sentences[s].size(); ++t) {
        tagged.add(sentences[s].text(t));
        tagged.add(tags[s].text(t));
      }
      tagged.reshape({sentences[s].size(), 2});
      sentences[s] = std::move(tagged);
    }
  }

  // A model that was trained on no file leaves this to its space.
  void require_columns(std::size_t given) const {
    if (columns_ == 0 || given == columns_) return;
    if (columns_ == 1) throw InputError("the model takes words alone, so each token must be one string");
    throw InputError(concat("the model takes ", columns_,
                            " values for each token, a word and its tags; give ", "'tokens' as lists of them",
                            columns_ == 2 ? ", or let a --tagger add the tags" : ""));
  }

  const RecordContext& context_;
  const Schema& schema_;
  std::size_t columns_;  // of a token; 0 if they are unknown
  Schema words_alone_;
  std::vector<std::string> targets_;
};

}  // namespace

std::unique_ptr<RecordForm> open_sentence_records(const RecordContext& context) {
  if (!context.schema.group.empty()) return open_group_records(context);
  return std::make_unique<SentenceRecords>(context);
}

}  // namespace bary::io
