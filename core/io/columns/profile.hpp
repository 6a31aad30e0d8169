// What all the cells of a column show. Profiles add up, so a file may come in pieces and processes.
#pragma once

#include <bary/io/columns/spelling.hpp>

namespace bary::io {

struct Profile {
  static constexpr std::size_t kMostValues = 200'000;   // that are told apart
  static constexpr std::size_t kLongValue = 200;        // in bytes
  static constexpr std::size_t kMostLongValues = 5000;  // after so many, a long one is not kept

  struct Sighting {
    std::string text;
    std::string place;
  };
  // The greatest of some numbers, with the weight of its rows, and the next below it.
  struct Peak {
    double value = -kInfinity;
    double mass = 0;
    double next = -kInfinity;

    void add(const Peak& other);
  };
  // Of the numbers, as one decimal mark reads them.
  struct Extent {
    double sum = 0;  // under the rows' weights
    Peak top;
    Peak bottom;  // of their negatives
    std::size_t fractions = 0;

    double least() const { return -bottom.value; }
    double most() const { return top.value; }
    void add(const Extent& other);
  };

  std::size_t numbers = 0;
  double mass = 0;  // of their rows
  std::size_t words = 0;
  std::size_t missing = 0;  // empty, NA and the like, and the user's codes
  Extent by_point;
  Extent by_comma;
  std::size_t points = 0;  // numbers that prove that mark
  std::size_t commas = 0;
  std::size_t hundreds = 0;  // whole numbers of three digits, beside which 1.234 looks like thousands
  Sighting first_word;
  Sighting first_ambiguous;

  // Of each row and the next.
  std::size_t pairs = 0;
  std::size_t changes = 0;
  std::size_t rises = 0;
  std::size_t steps = 0;  // of exactly 1

  Tally values;            // of the cells that are no numbers, or of all if that is asked for
  std::size_t untold = 0;  // cells for whose values it had no room

  std::size_t cells() const { return numbers + words + missing; }
  const Extent& under(sdk::Decimal mark) const { return mark == sdk::Decimal::comma ? by_comma : by_point; }
  void add(const Profile& later);

  template <class Archive>
  void transfer(Archive& archive) {
    for (Extent* extent : {&by_point, &by_comma}) {
      archive(extent->sum, extent->fractions);
      for (Peak* peak : {&extent->top, &extent->bottom}) archive(peak->value, peak->mass, peak->next);
    }
    for (Sighting* first : {&first_word, &first_ambiguous}) archive(first->text, first->place);
    archive(numbers, mass, words, missing, points, commas, hundreds, pairs, changes, rises, steps, values,
            untold);
  }
};

// How closely a column is looked at. Text is slow, so numbers are taken as parsed where that will do.
enum class Scrutiny : std::uint8_t { numbers, spellings, values };

// Adds the column positions[k] of the table to profiles[k].
void add_to_profiles(const Table& table, std::span<const std::size_t> positions,
                     std::span<const Scrutiny> scrutiny, const MissingCodes& codes,
                     std::span<Profile> profiles, RowWeights weights = {});

}  // namespace bary::io
