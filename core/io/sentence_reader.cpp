#include "sentence_reader.hpp"

#include <bary/io/columns.hpp>

namespace bary::io {
namespace {

void refuse_table_options(const ReadOptions& options) {
  for (const auto& [name, given] : {std::pair("--outputs", !options.outputs.empty()),
                                    {"--keep", !options.keep.empty()},
                                    {"--categorical", !options.categorical.empty()},
                                    {"--split-by", !options.split_by.empty()}}) {
    if (given) throw UsageError(concat(name, " applies to tables, and not to files of sentences"));
  }
}

// Plain text has no targets, so it is a candidate only if there is a model to `predict` with.
Format detect(std::string_view text, const std::string& extension, Form form, const Schema* predict) {
  if (extension == ".conllu" || looks_like_conllu(text)) return Format::conllu;
  if (extension == ".ptb" || extension == ".mrg" || looks_like_penn(text)) return Format::penn;
  if (extension == ".csv") return Format::csv;
  if (predict == nullptr) {
    if (form == Form::trees) return Format::penn;
    return extension == ".crfsuite" || looks_like_crfsuite(text) ? Format::crfsuite : Format::conll;
  }
  std::set<std::string, std::less<>> tags(predict->tags.begin(), predict->tags.end());
  for (const ColumnEncoding& feature : predict->features)
    tags.insert(feature.categories.begin(), feature.categories.end());
  return extension == ".conll" || looks_like_conll(text, tags) ? Format::conll : Format::plain;
}

bool repeats_header(std::string_view text, const Schema& schema) {
  const auto cells = split(text.substr(0, text.find('\n')), " \t");
  const auto is_name = [names = Names(schema.names)](std::string_view cell) { return names.has(cell); };
  return schema.format == Format::conll && !cells.empty() && std::all_of(cells.begin(), cells.end(), is_name);
}

// The length of the whole lines up to the end of the last sentence that is sure to be complete.
std::size_t complete_length(std::string_view text, Format format) {
  std::size_t length = 0;
  std::ptrdiff_t depth = 0;
  for_each_line(text, [&](std::string_view line, std::size_t /*number*/) {
    depth += std::count(line.begin(), line.end(), '(') - std::count(line.begin(), line.end(), ')');
    const bool ends = format == Format::plain || (format == Format::penn ? depth <= 0 : trim(line).empty());
    if (ends) length = line.data() + line.size() + 1 - text.data();
  });
  return length;
}

}  // namespace

SentenceReader::SentenceReader(const std::filesystem::path& path, const Schema* predict,
                               const ReadOptions& options, std::size_t piece_bytes, Monitor monitor)
    : input_(path),
      text_(input_, piece_bytes),
      predict_(predict),
      options_(options),
      monitor_(std::move(monitor)) {
  refuse_table_options(options);
}

void SentenceReader::parse(Sentences& file) const {
  switch (file.format) {
    case Format::conll:
      return read_conll(file, !begun_ && options_.header.value_or(predict_ != nullptr &&
                                                                  repeats_header(file.text, *predict_)));
    case Format::conllu:
      return read_conllu(file);
    case Format::crfsuite:
      return read_crfsuite(file);
    case Format::penn:
      return read_penn(file);
    case Format::plain:
      return read_plain(file);
    default:
      throw UsageError(concat(file.source, " is a table, and sentences are expected",
                              predict_ == nullptr && options_.form == Form::sequences
                                  ? "; name the column that joins its rows into sequences with --group"
                                  : ""));
  }
}

std::shared_ptr<const Sentences> SentenceReader::next() {
  while (text_.extend()) {
    const std::string_view text = text_.text();
    const Format format = options_.format != Format::automatic
                              ? options_.format
                              : detect(text, input_.extension(), options_.form, predict_);
    const std::size_t length = text_.is_last() ? text.size() : complete_length(text, format);
    const auto file = std::make_shared<Sentences>(input_.name(), std::string(text.substr(0, length)));
    file->lines_before = text_.source().lines_before;
    file->format = format;
    parse(*file);
    if (file->size() == 0) continue;
    text_.take(length);
    const std::string counts = concat(", ", file->size(), file->size() == 1 ? " sentence, " : " sentences, ",
                                      file->tokens(), file->tokens() == 1 ? " token" : " tokens");
    if (!std::exchange(begun_, true))
      monitor_.note(concat(file->source, ": ", name_of(format), text_.is_last() ? counts : ""));
    options_.format = format;
    return file;
  }
  if (!begun_) throw InputError(input_.name() + ": there are no sentences");
  return nullptr;
}

}  // namespace bary::io
