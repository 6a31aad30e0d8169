// What is known of the users: their ratings, and their side features.
#pragma once

#include <bary/io/columns/spelling.hpp>
#include <bary/sdk/ratings.hpp>

namespace bary::io {

// A row of a file. The rating is NaN if there is none. The names belong to the list of the rows.
struct Rating {
  std::string_view user;
  std::string_view item;
  double value = kNaN;
};

class Raters {
 public:
  Raters() = default;
  explicit Raters(std::string_view saved);
  std::string save() const;

  // Those of the rows that have a rating. Returns how many replace an earlier one.
  std::size_t add(std::span<const Rating> rows);
  // From a file with the user first. The first such file decides what the columns mean.
  void describe(const ReadOptions& options, const Vocabulary& roster, const Monitor& monitor);

  std::vector<std::string> users() const;
  const std::vector<std::string>& items() const { return items_; }
  bool has_features() const { return !columns_.features.empty(); }

  // The user's side features and known ratings.
  sdk::User profile(const std::string& user) const;

 private:
  std::vector<std::string> items_;
  std::unordered_map<std::string, std::uint32_t> numbers_;                        // of the items
  std::map<std::string, std::vector<std::pair<std::uint32_t, double>>> ratings_;  // by rising item
  std::map<std::string, std::vector<double>> features_;
  Schema columns_;  // of the side features
};

}  // namespace bary::io
