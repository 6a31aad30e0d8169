// What a record costs beside its prediction, on one thread. It prints the median microseconds as JSON.
//
//     bary_records MODEL FILE RECORDS.jsonl
//
// The file has the same rows as the records, in a format of tables.
#include <chrono>
#include <fstream>
#include <iostream>

#include <bary/bary.hpp>

namespace {

using namespace bary;

// work(k) for each k < count, several times over.
template <class Work>
double median_microseconds(std::size_t count, Work work) {
  constexpr std::size_t kRounds = 5;
  std::vector<double> times(kRounds * count);
  for (std::size_t k = 0; k < times.size(); ++k) {
    const auto began = std::chrono::steady_clock::now();
    work(k % count);
    times[k] = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main(int count, char** words) try {
  if (count != 4) throw UsageError("usage: bary_records MODEL FILE RECORDS.jsonl");
  use_threads(1);
  const Model model = load_model(words[1], Registry());
  const Answerer answerer(model);
  const Rows rows = io::read_examples(words[2], answerer.schema(), false).data.features;
  std::vector<Value> records;
  std::vector<std::string> requests;
  std::ifstream file(words[3]);
  for (std::string line; std::getline(file, line);) {
    records.push_back(parse_json(line));
    requests.push_back(concat(R"({"instances":[)", line, "]}"));
  }
  const auto predict = [&](std::size_t k) { model.predict({.features = rows.slice(k, 1)}); };
  const auto answer = [&](std::size_t k) { answerer.answer(records[k]); };
  const auto reply = [&](std::size_t k) { answer_request(answerer, requests[k]); };
  std::cout << json_of(Record{{"prediction", median_microseconds(records.size(), predict)},
                              {"record", median_microseconds(records.size(), answer)},
                              {"request", median_microseconds(records.size(), reply)}})
            << "\n";
} catch (const std::exception& fault) {
  std::cerr << fault.what() << "\n";
  return 1;
}
