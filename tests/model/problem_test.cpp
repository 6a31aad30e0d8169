#include <bary/model/problem.hpp>

#include "support/scored.hpp"

using namespace bary;

TEST_CASE("a refused tag is placed at its row, if the data can locate rows") {
  Dataset data;
  data.targets.assign(30, test::rows_of("B-X E-X O S-Y"));
  data.targets[7] = test::rows_of("B-X E-X 0 S-Y");
  data.inputs = data.targets;
  const Space space = Registry().open("sequence", {});
  CHECK_FAILS_WITH(Problem::pose(space, data), "example 8: the tag '0'");

  data.locate_row = [](std::size_t example, std::size_t row) { return concat(example, "/", row); };
  CHECK_FAILS_WITH(Problem::pose(space, data), "7/2: the tag '0'");
  CHECK_FAILS_WITH(Problem::pose(space, data.select(indices(20, 5))), "7/2: the tag '0'");
}
