// A file is read for training, read again as its own model would read it, and written back.
#include <bary/io/examples.hpp>
#include <bary/io/formats/pairing.hpp>
#include <bary/io/stream.hpp>
#include <bary/sdk/random.hpp>

#include "targets.hpp"

namespace bary::fuzz {
namespace {

using namespace std::string_literals;
using io::Format;

void round_trip(const MemoryFile& file, const io::ReadOptions& options) {
  const io::Examples training = io::read_training(file.path(), options);
  const auto write = [&](const io::Examples& examples) {
    if (examples.data.size() == training.data.size()) io::format_predictions(examples, training.data.targets);
  };
  io::read_in_pieces(file.path(), io::Schema::load(training.schema.save()), false, {.format = options.format},
                     write);
}

// In pieces of a few bytes too, since a piece may end anywhere.
auto table(Format format, const std::string& group = "", Form form = Form::table) {
  return [=](std::string_view bytes) {
    const MemoryFile file(bytes);
    try {
      io::TableReader reader(file.path(), {.format = format}, {}, bytes.size() / 5 + 1);
      while (const auto piece = reader.next())
        piece->cells(indices(piece->indexed ? 0 : std::min<std::size_t>(piece->width(), 50)));
    } catch (const InputError&) {
      // A short first piece may mislead where the whole file does not.
    }
    round_trip(file, {.form = form, .format = format, .group = group, .other_forms = {Form::queries}});
  };
}

auto sentences(Format format, Form form = Form::sequences) {
  return [=](std::string_view bytes) { round_trip(MemoryFile(bytes), {.form = form, .format = format}); };
}

// The inputs end at the first form feed, and the targets follow.
void two_files(std::string_view bytes) {
  const std::size_t cut = std::min(bytes.find('\f'), bytes.size());
  const MemoryFile inputs(bytes.substr(0, cut));
  const MemoryFile targets(bytes.substr(std::min(cut + 1, bytes.size())));
  const io::ReadOptions options{.outputs = targets.path(), .missing = std::vector<std::string>{"-9"}};
  try {
    io::PairedTables pieces(inputs.path(), options, {}, {}, 64, {});
    while (pieces.next()) continue;
  } catch (const InputError&) {
    // Without the counts, a header may be taken for a target.
  }
  io::read_examples(inputs.path(), io::read_training(inputs.path(), options).schema, true, options);
}

// A model of one table meets any other, in an encoding of several bytes too.
void later_table(std::string_view bytes) {
  static const io::Schema schema =
      io::read_training(MemoryFile("a;b;c;y\n1.037,5;x;1;p\n2,5;z;2;q\n").path()).schema;
  const MemoryFile file(bytes.substr(std::min<std::size_t>(bytes.size(), 1)));
  io::read_examples(file.path(), schema, bytes.starts_with('t'),
                    {.encoding = bytes.starts_with('u') ? "utf-16le" : ""});
}

// Detection meets any text here, and most of it is plain.
void text_for_a_tagger(std::string_view bytes) {
  const MemoryFile file(bytes);
  const io::Schema schema{.width = 2,
                          .features = {{}},
                          .targets = {1},
                          .form = Form::sequences,
                          .format = Format::conll,
                          .tags = {"DT", "NN"}};
  const io::Examples examples = io::read_examples(file.path(), schema, false);
  io::format_predictions(examples, examples.data.inputs);
}

void picture(std::string_view bytes) {
  const MemoryFile file(bytes);
  for (const auto meaning : {io::Meaning::light, io::Meaning::numbers}) {
    const io::Picture read = io::read_picture(file.path(), meaning, true);
    io::encode_picture(read.pixels, read.format, meaning);
    if (read.format.extension == ".jpg") return;  // which is never read as numbers
  }
}

std::vector<std::string> pictures() {
  std::vector<std::string> files{"P2\n# grey\n2 1\n9\n0 9\n", "P1\n2 1\n01", "P4\n3 1\n\xa0"};
  for (const std::size_t channels : {1, 3}) {
    Array pixels = Array::filled({3, 4, channels});
    std::iota(pixels.begin(), pixels.end(), 0);
    for (const char* extension : {".png", ".jpg", ".tif", ".bmp", ".pnm", ".npy"}) {
      for (const std::uint8_t each : {1, 2}) files.push_back(io::encode_picture(pixels, {extension, each}));
    }
    files.push_back(io::encode_picture(pixels, {".png", 1, "abcdefghi"}));
  }
  return files;
}

std::string npy(std::string_view type, std::string_view order, std::string_view shape, std::size_t bytes) {
  const std::string header =
      concat("{'descr': '", type, "', 'fortran_order': ", order, ", 'shape': ", shape, ", }\n");
  return concat("\x93NUMPY\x01\0"s, static_cast<char>(header.size()), '\0', header, std::string(bytes, '1'));
}

}  // namespace

Targets format_targets() {
  const std::string gzipped =
      "\x1f\x8b\x08\0\0\0\0\0\x02\x03\x4b\xd4\x49\xe2\x32\xd4\x31\xe2\x02\0\x7b\x07\x97\x0a\x08\0\0\0"s;
  const std::string titled =
      "Title\n\nid,day,town,size,y\n1,2024-01-02,\"a,\"\"b\"\"\",NA,1\n"
      "2,3 May 2024,c,$1200.5,2\n3,13/2/24,c,(4),3\nTotal,,,,6\n";
  const std::string european = "\ufeffa;b;y\r\n[m];[s];\r\n1.234,5;12%;x\r\n0,5;é;y\r\na;b;y\r\n";
  return {
      {"table",
       {table(Format::automatic),
        {titled, european, "# a b\n1 2\n3   4e2\n", "```\n| a | y |\n|---|---|\n| 1 | 2 |\n```\n", gzipped}}},
      {"pair", {two_files, {"a,b\n1,2\n,\n\n3,-9\n\fy\np\n\n\"\"\nq\n", "1\n2\n\f0\n1,5\n2\n"}}},
      {"later",
       {later_table,
        {"tc,a,b,y\n1,2.500,X,p\n,,,\n2,\"0,5\",z,\n", "p1.037\t\"x\t1\n2\tz\"\t2\n",
         "u1\0,\0x\0,\0002\0\n\0"s}}},
      {"groups", {table(Format::csv, "1", Form::sequences), {"g,x,y\na,1,0\nb,2,1\na,3,2\n"}}},
      {"libsvm",
       {table(Format::libsvm),
        {"1,2 1:0.5 7:-2 # c\n 2:1\n", "2 3 1\n1 0:1\n0 2:1\n", "2 qid:7 1:0.5\n1 qid:7 2:7\n"}}},
      {"arff",
       {table(Format::arff),
        {"% c\n@relation r\n@attribute 'a b' real\n@attribute s string\n@attribute d date\n@attribute c "
         "{x,'y\\tz'}\n"
         "@data\n1,'q',?,x\n{0 2, 3 'y\\tz'}, {2}\n"}}},
      {"jsonl",
       {table(Format::jsonl),
        {R"({"a": 1.5, "at": {"town": "\u00e9"}, "v": [0.5, 1], "y": ["p"]})"
         "\n"
         R"({"a": NaN, "at": null, "v": [2, 1e2], "y": []})"}}},
      {"npy",
       {table(Format::npy),
        {npy("<f4", "False", "(2, 3)", 24), npy(">i2", "True", "(2, 2, 2)", 16),
         npy("|S2", "False", "(2, 2)", 8)}}},
      {"idx", {table(Format::idx), {"\0\0\x08\x02\0\0\0\x02\0\0\0\x02wxyz"s}}},
      {"ratings",
       {[](std::string_view bytes) {
          round_trip(MemoryFile(bytes), {.form = Form::ratings, .format = Format::ratings});
        },
        {"user,item,rating\n1,a,5\n1,b,2\n2,a,3\n", "1::10::4::999\n1::11::2::999\n"}}},
      {"conll",
       {sentences(Format::conll), {"-DOCSTART- x O\n\n# note\nThe DT B-NP\n# # I-NP\n\nNew York\tNN\tO\n"}}},
      {"conllu",
       {sentences(Format::conllu),
        {"# text = a\n1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\ta\tDET\tDT\t_\t0\troot\t_\tX=1\n"}}},
      {"crfsuite", {sentences(Format::crfsuite), {"B\tw=a\tn:0.5\tt=1\\:2\nI\n\nO\tw=b\n"}}},
      {"penn",
       {sentences(Format::penn, Form::trees), {"*x* c\n( (S (NP (DT The) (-NONE- *))\n (VP (VB is))))\n"}}},
      {"plain", {text_for_a_tagger, {"The dog (a pug) barks.\n\"Go\", he said .\n", "The DT\ndog NN\n\n"}}},
      {"picture", {picture, pictures()}}};
}

}  // namespace bary::fuzz
