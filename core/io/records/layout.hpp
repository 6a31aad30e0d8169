// Finds the columns of a table among the fields of a record.
//
// A nested object has the columns `address.town`, and a list of features the columns `vector.1`, `vector.2`.
#pragma once

#include <bary/io/columns/names.hpp>
#include <bary/io/formats/formats.hpp>
#include <bary/io/value.hpp>

namespace bary::io {

class RecordLayout {
 public:
  struct Leaf {
    std::string name;
    const Value* value;
  };
  // It points into the record.
  struct Found {
    std::vector<const Value*> cells;  // by column; null where the record has no such field
    std::vector<Leaf> others;         // the fields that are no column
  };

  // There is a need for each name, or none at all.
  RecordLayout(std::vector<std::string> names, std::vector<Need> needs);

  const std::vector<std::string>& names() const { return names_; }
  Need need(std::size_t column) const { return needs_[column]; }

  // Throws InputError if a field comes twice, or one that is needed is absent.
  void find(const Record& record, Found& found) const;

 private:
  void place(const std::string& name, const Value& value, Found& found) const;
  bool place_parts(const std::string& name, const Value& value, Found& found) const;
  void require_needed(const Found& found) const;

  std::vector<std::string> names_;
  std::vector<Need> needs_;
  Names finder_;
  std::unordered_map<std::string, std::vector<std::size_t>> parts_;  // the columns NAME.*, by NAME
};

// Trimmed, as the cells of a file are. Throws InputError if it has a zero byte, at which a plugin would stop.
std::string cell_of(const Value& value);

}  // namespace bary::io
