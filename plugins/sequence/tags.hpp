// The tags of the training data, and the chunks that tags such as B-NP, I-NP and O mark.
#pragma once

#include <map>

#include <bary/sdk/labels.hpp>
#include <bary/sdk/values.hpp>

namespace bary::sequence {

// How often one tag follows another. "" is the edge of a sequence.
using TagPairs = std::map<std::pair<std::string, std::string>, std::size_t>;

struct Chunk {
  std::size_t begin;
  std::size_t end;
  std::size_t type;

  auto operator<=>(const Chunk&) const = default;  // NOLINT(modernize-use-nullptr)
};

class Tags {
 public:
  enum class Role { outside, begin, inside, end, single, other };
  struct Mark {
    Role role = Role::outside;
    std::size_t type = 0;
  };
  static Mark mark_of(std::string_view name);

  Tags() = default;
  // If `constrained` and the tags mark chunks, only what their scheme allows is legal.
  Tags(const TagPairs& pairs, bool constrained);

  std::size_t size() const { return labels_.size(); }
  // A tag that training never saw gets a code from size() on, which keeps its place in a chunk.
  double code(const std::string& name) const;
  bool known(double code) const { return code >= 0 && code < size(); }
  const std::string& name(double code) const;
  Cells names() const { return labels_.cells(); }

  // (size() + 1)², from × to, the edge last: 0 for a legal step and −∞ for any other.
  const std::vector<double>& barriers() const { return barriers_; }
  // Likewise, but 0 also for the illegal steps that the training tags take.
  const std::vector<double>& lenient_barriers() const { return lenient_barriers_; }
  std::string_view scheme_name() const;
  std::size_t illegal_training_steps() const { return illegal_steps_; }

  bool mark_chunks() const { return mark_chunks_; }
  // As conlleval finds them, legal or not.
  std::vector<Chunk> chunks(ArrayView codes) const;
  // Of known tags; `before` may be the edge.
  bool begins_chunk(std::size_t before, std::size_t tag) const;
  bool continues_chunk(std::size_t before, std::size_t tag) const;
  // As "person" for B-person.
  std::string type_name(const Chunk& chunk) const;

 private:
  enum class Scheme { none, bio, iob1, bioes };

  Mark mark_at(double code) const;
  static bool continues(Mark before, Mark after);
  static bool allows(Scheme scheme, Mark before, Mark after);
  static std::size_t violations(Scheme scheme, const TagPairs& pairs);
  bool has(Role role) const;
  Scheme likeliest_scheme(const TagPairs& pairs) const;

  sdk::Labels labels_;
  std::vector<Mark> marks_;
  std::vector<double> barriers_;
  std::vector<double> lenient_barriers_;
  Scheme scheme_ = Scheme::none;
  std::size_t illegal_steps_ = 0;
  bool mark_chunks_ = false;
};

}  // namespace bary::sequence
