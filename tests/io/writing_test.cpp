#include <bary/io/stream.hpp>

#include "support/spaces.hpp"

using namespace bary;

TEST_CASE("kept cells stay under their names, however wide each prediction is") {
  const test::Scratch scratch;
  const io::Schema schema = io::read_training(scratch.write("train.csv", "x,y\n1,2\n3,5\n")).schema;
  io::Examples examples =
      io::read_examples(scratch.write("new.csv", "x,key\n1,p\n2,q\n"), schema, false, {.keep = "key"});
  CHECK(io::format_predictions(examples, {{"a"}, {"b", "c"}}) ==
        "prediction1,prediction2,key\na,,p\nb,c,q\n");
  examples.continues = true;
  CHECK(io::format_predictions(examples, {{"a"}, {"b", "c", "d"}}) == "a,,p\nb,c,q,d\n");
}
