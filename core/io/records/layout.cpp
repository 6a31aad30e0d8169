#include <bary/io/records/layout.hpp>

namespace bary::io {

RecordLayout::RecordLayout(std::vector<std::string> names, std::vector<Need> needs)
    : names_(std::move(names)), needs_(std::move(needs)), finder_(names_) {
  needs_.resize(names_.size(), Need::none);
  for (std::size_t j = 0; j < names_.size(); ++j) {
    const std::string& name = names_[j];
    for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1))
      parts_[name.substr(0, dot)].push_back(j);
  }
}

void RecordLayout::find(const Record& record, Found& found) const {
  found.cells.assign(names_.size(), nullptr);
  found.others.clear();
  std::size_t j = 0;
  for (const Field& field : record) {
    // Most records have the order of the training file.
    const bool is_next = j < names_.size() && names_[j] == field.name && found.cells[j] == nullptr;
    if (is_next && !field.value.is_record()) {
      found.cells[j] = &field.value;
    } else {
      place(field.name, field.value, found);
    }
    ++j;
  }
  require_needed(found);
}

void RecordLayout::place(const std::string& name, const Value& value, Found& found) const {
  if (value.is_record()) {
    for (const Field& part : value.record()) place(concat(name, ".", part.name), part.value, found);
    return;
  }
  if (!finder_.has_exactly(name) && place_parts(name, value, found)) return;
  std::optional<std::size_t> column = finder_.find(name);
  if (!column) return found.others.push_back({name, &value});
  // Training may have had the name twice too.
  for (std::size_t skip = 1; column && found.cells[*column] != nullptr; ++skip)
    column = finder_.find(name, skip);
  if (!column) throw InputError(concat("the record has ", quote(name), " twice"));
  found.cells[*column] = &value;
}

// False unless the value stands for several columns.
bool RecordLayout::place_parts(const std::string& name, const Value& value, Found& found) const {
  const auto parts = parts_.find(name);
  if (parts == parts_.end()) return false;
  const std::vector<std::size_t>& columns = parts->second;
  if (value.is_null()) {
    for (const std::size_t j : columns) {
      if (found.cells[j] == nullptr) found.cells[j] = &value;
    }
    return true;
  }
  if (!value.is_list() || names_[columns[0]] != name + ".1") return false;
  const Value::List& items = value.list();
  if (items.size() != columns.size())
    throw InputError(
        concat(quote(name), " has ", items.size(), " values, and training had ", columns.size()));
  for (std::size_t k = 0; k < items.size(); ++k) found.cells[columns[k]] = &items[k];
  return true;
}

// Many writers leave out what is null. But an absent field may as well be forgotten or misspelt.
void RecordLayout::require_needed(const Found& found) const {
  for (std::size_t j = 0; j < names_.size(); ++j) {
    if (found.cells[j] != nullptr || needs_[j] == Need::none) continue;
    if (needs_[j] == Need::optional && found.others.empty()) continue;
    const std::string stranger =
        found.others.empty() ? ""
                             : concat(", and has ", quote(found.others[0].name), ", which training had not");
    throw InputError(
        concat("the record lacks ", quote(names_[j]), stranger, "; give null for an unknown value"));
  }
}

std::string cell_of(const Value& value) {
  std::string cell = value.is_text() ? std::string(trim(value.text())) : value.cell();
  if (cell.find('\0') != std::string::npos) throw InputError(quote(cell) + " has a zero byte");
  return cell;
}

}  // namespace bary::io
