#include <bary/io/examples.hpp>
#include <bary/io/formats/table_reader.hpp>
#include <bary/sdk/random.hpp>

#include "support/spaces.hpp"

using namespace bary;

namespace {

const std::string kHeader =
    "@relation weather\n@attribute heat numeric\n@attribute sky {clear, 'light rain'}\n"
    "@attribute wet {0,1}\n@data\n";

struct Read {
  explicit Read(std::string_view text, const std::string& name = "data.arff") {
    const test::Scratch scratch;
    const Monitor monitor{.on_message = [&](Level, const std::string& message) { messages += message; }};
    table = io::read_table(scratch.write(name, text), {}, {}, monitor);
    for (const Cells& row : table.cells(indices(table.width()))) rows.push_back(join(io::texts_of(row), "|"));
  }

  double number(std::size_t row, std::size_t column) const {
    return table.cells(std::vector{column})[row].numbers()[0];
  }

  io::Table table;
  std::vector<std::string> rows;
  std::string messages;
};

using Texts = std::vector<std::string>;

}  // namespace

TEST_CASE("dense rows, with comments, quotes, any letter case and any file name") {
  const Read read(
      "\xEF\xBB\xBF% a comment, with 'a quote\r\n\r\n@RELATION 'a b'\r\n"
      "@Attribute 'air heat'\tREAL % in degrees\r\n"
      "@attribute sky{ clear , \"light, rain\",'50%'}\r\n"
      "@ATTRIBUTE note STRING\r\n@attribute day date \"yyyy-MM-dd\"\r\n@attribute count integer [0,9]\r\n"
      "@DATA\r\n% another\r\n"
      " -1.5e1 , clear, 'it\\'s {so}', 2020-01-02, 3 % trailing\r\n\r\n"
      "2,'light, rain',two words,\"2020-01-03\",'4'\r\n"
      "3\t'50%'\t'it''s'\t2020-01-04 5",
      "data.txt");
  CHECK(read.table.names == Texts{"air heat", "sky", "note", "day", "count"});
  CHECK(read.rows == Texts{"-1.5e1|clear|it's {so}|2020-01-02|3", "2|light, rain|two words|2020-01-03|4",
                           "3|50%|it's|2020-01-04|5"});
  CHECK(read.number(0, 0) == -15);
  CHECK(read.number(1, 4) == 4);
  CHECK(read.table.lines == std::vector<std::size_t>{11, 13, 14});
  CHECK(!read.table.numbers.sparse());
}

TEST_CASE("a missing value is empty, and a quoted question mark is not") {
  const Read read("@attribute a numeric\n@attribute b string\n@data\n?,?\nNaN,'?'\n0,\n");
  CHECK(read.rows == Texts{"|", "|?", "0|"});
  CHECK(std::isnan(read.number(0, 0)));
  CHECK(read.number(2, 0) == 0);
}

TEST_CASE("a sparse row omits zeros and first nominal values") {
  const Read read(kHeader + "{0 2.5, 1 'light rain', 2 1}\n{}\n{2 1,0 ?}\n7,clear,0\n");
  CHECK(read.rows == Texts{"2.5|light rain|1", "0|clear|0", "|clear|1", "7|clear|0"});
  CHECK(read.table.numbers.sparse());
  CHECK(read.number(1, 0) == 0);
  CHECK(std::isnan(read.number(1, 1)));
  CHECK(std::isnan(read.number(2, 0)));
  CHECK(Read("@attribute a {3,0}\n@data\n{}\n").number(0, 0) == 3);
}

TEST_CASE("dense and sparse files give the same examples") {
  const test::Scratch scratch;
  const auto features = [&](const std::string& rows) {
    const io::Examples examples = io::read_training(scratch.write("data.arff", kHeader + rows), {}, {});
    CHECK(examples.data.target_names == Texts{"wet"});
    CHECK(examples.data.features.sparse() == rows.starts_with('{'));
    std::vector<double> values;
    for (std::size_t i = 0; i < examples.data.size(); ++i) {
      const std::size_t first = values.size();
      values.resize(first + examples.data.features.width());
      examples.data.features.for_each(i, [&](std::size_t j, double x) { values[first + j] = x; });
      values.push_back(examples.data.targets[i].numbers()[0]);
    }
    return values;
  };
  const std::vector<double> expected{4, 1, 0, 0, 0, 0, 0, 1, 0, 1, 2, 1, 0, 1, 0};
  CHECK(features("4,clear,0\n0,'light rain',1\n?,clear,0\n") == expected);
  CHECK(features("{0 4}\n{1 'light rain',2 1}\n{0 ?}\n") == expected);
}

TEST_CASE("a row may end in its weight") {
  const Read weighted(kHeader + "1,clear,0,{5}\n{0 2}, {0.5}\n3,clear,1\n");
  CHECK(weighted.rows == Texts{"1|clear|0", "2|clear|0", "3|clear|1"});
  CHECK(weighted.table.weights == std::vector<double>{5, 0.5, 1});
  CHECK_FAILS_WITH(Read(kHeader + "1,clear,0,{-2}\n"), "data.arff:6:");
}

TEST_CASE("numeric codes of a nominal attribute are categories") {
  const test::Scratch scratch;
  const auto path =
      scratch.write("a.arff", "@attribute region {1,2,3}\n@attribute y real\n@data\n1,5\n2,6\n3,7\n");
  CHECK(io::read_training(path).data.features.width() == 3);
}

TEST_CASE("a fault is reported with its line") {
  CHECK_FAILS_WITH(Read(kHeader + "1,clear,0\n1,clear\n"), "data.arff:7: this row has 2 values for 3");
  CHECK_FAILS_WITH(Read(kHeader + "1,5,clear,0\n"), ":6: this row has 4 values");
  CHECK_FAILS_WITH(Read(kHeader + "warm,clear,0\n"), ":6: the attribute 'heat' is numeric");
  CHECK_FAILS_WITH(Read(kHeader + "1,fog,0\n"), ":6: 'fog' is not among");
  CHECK_FAILS_WITH(Read(kHeader + "1,'clear,0\n"), ":6: a quote opens");
  CHECK_FAILS_WITH(Read(kHeader + "1,clear,0}\n"), ":6: expected the end");
  CHECK_FAILS_WITH(Read(kHeader + "{3 1}\n"), "from 0 to 2");
  CHECK_FAILS_WITH(Read(kHeader + "{0 1, 0 2}\n"), "twice");
  CHECK_FAILS_WITH(Read(kHeader + "{0, 2 1}\n"), "no value");
  CHECK_FAILS_WITH(Read(kHeader + "{0 1\n"), "expected '}'");
  CHECK_FAILS_WITH(Read(kHeader), "no rows");
  CHECK_FAILS_WITH(Read("@attribute air heat numeric\n"), ":1: the attribute 'air' has the type 'heat'");
  CHECK_FAILS_WITH(Read("@attribute bag relational\n"), "flatten");
  CHECK_FAILS_WITH(Read("@attribute a numeric\n"), "no @data");
  CHECK_FAILS_WITH(Read("@relation r\n@data\n1\n"), "no @attribute");
  CHECK_FAILS_WITH(Read("a,b\n1,2\n"), ":1: expected @relation");
}

TEST_CASE("no cut or changed byte does worse than an error") {
  const std::string sound = kHeader + "1,'light rain',0,{2}\n{0 2, 1 clear}\n";
  for (std::size_t i = 0; i < sound.size(); ++i) {
    for (const std::string change : {"", "'", "{", "}", ",", "%", "\\", "\n"}) {
      const std::string text = sound.substr(0, i) + (change.empty() ? "" : change + sound.substr(i + 1));
      const std::string error = test::error_of([&] { static_cast<void>(Read(text)); });
      CHECK((error.empty() || error.find("data.arff") != std::string::npos));
    }
  }
}
