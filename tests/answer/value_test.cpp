#include <bary/io/value.hpp>
#include <bary/sdk/random.hpp>

#include "support/spaces.hpp"

using namespace bary;

TEST_CASE("JSON comes back as it was spelled") {
  constexpr std::string_view kText =
      R"({"a":[1.50,-0,1E2,12345678901234567890,null,true],"é":{"":"\"\\\n\u001b\u009b"}})";
  CHECK(json_of(parse_json(kText)) == kText);
  CHECK(parse_json(R"("\ud83d\ude42")").text() == "🙂");
  CHECK(json_of(parse_json("[NaN, -Infinity]")) == "[null,null]");
  CHECK(json_of("a\xff") == "\"a\ufffd\"");
}

TEST_CASE("every finite number reads back as itself") {
  Random random(1);
  for (int trial = 0; trial < 10'000; ++trial) {
    const double number = random.normal() * std::pow(10, random.uniform(-300, 300));
    REQUIRE(parse_json(json_of(number)).number() == number);
  }
  CHECK(json_of(0.1 + 0.2) == "0.30000000000000004");
  CHECK(json_of(0.3) == "0.3");
  CHECK(json_of(INT64_MAX) == "9223372036854775807");
}

TEST_CASE("what is no JSON, or too much of it, is refused") {
  using namespace std::string_view_literals;
  for (const auto text : {""sv, "{'a': 1}"sv, "[1,]"sv, "1 2"sv, "1\0 2"sv, "01"sv, "\"\xc3\""sv, "Nope"sv})
    CHECK_FAILS_WITH(parse_json(text), "not JSON");
  CHECK(parse_json(std::string(32, '[') + std::string(32, ']')).is_list());
  CHECK_FAILS_WITH(parse_json(std::string(33, '[') + std::string(33, ']')), "nested deeper");
  CHECK_THROWS_AS(parse_json("[1,2,3]", 3), LimitError);
  CHECK_FAILS_WITH(parse_json("[]").number("'size'"), "'size' must be a number, not a list");
}
