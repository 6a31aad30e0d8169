// What a host gives a space: its services, its settings, and the queries to decode.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <bary/sdk/values.hpp>

namespace bary::sdk {

// Carries an exception around C code. Of several, it keeps that of the lowest item, so that threads report
// what a serial loop would.
class FirstFailure {
 public:
  template <class Work>
  bary_status attempt(std::size_t item, Work&& work) noexcept {
    if (item > item_) return BARY_FAILED;
    try {
      work();
      return BARY_OK;
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (item < item_) {
        item_ = item;
        exception_ = std::current_exception();
      }
      return BARY_FAILED;
    }
  }

  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::atomic<std::size_t> item_ = BARY_NO_ITEM;
  std::mutex mutex_;
  std::exception_ptr exception_;
};

// Cheap to copy, and valid as long as the space.
class Host {
 public:
  explicit Host(const bary_host* raw) : raw_(raw) {}

  std::uint64_t seed() const { return raw_->seed; }
  void note(const std::string& message) const { raw_->log(raw_->context, BARY_NOTE, message.c_str()); }
  void warn(const std::string& message) const { raw_->log(raw_->context, BARY_WARNING, message.c_str()); }
  void stop_if_cancelled() const {
    if (raw_->cancelled(raw_->context) != 0) throw Cancelled();
  }

  // body(i) for each i < count, on the host's threads. The body may throw.
  template <class Body>
  void parallel_for(std::size_t count, Body&& body) const {
    FirstFailure failure;
    auto guarded = [&](std::size_t i) { failure.attempt(i, [&] { body(i); }); };
    const auto run = [](void* task, std::size_t i) { (*static_cast<decltype(guarded)*>(task))(i); };
    raw_->parallel_for(raw_->context, count, run, &guarded);
    failure.rethrow();
  }

  const bary_host* raw() const { return raw_; }

 private:
  const bary_host* raw_;
};

// The values of a space's options, already checked against their types. Valid in the constructor only.
class Settings {
 public:
  Settings(const bary_plugin& plugin, const bary_host* host, const bary_setting* values)
      : Settings({plugin.options, plugin.option_count}, host, values) {}
  Settings(std::span<const bary_option> options, const bary_host* host, const bary_setting* values)
      : options_(options), values_(values), host_(host) {}

  bool has(std::string_view name) const { return !text(name).empty(); }
  // Of a file option, the contents.
  std::string_view text(std::string_view name) const { return values_[position(name)].text; }
  double number(std::string_view name) const { return values_[position(name)].number; }
  double positive(std::string_view name) const {
    if (number(name) > 0) return number(name);
    throw InputError(concat("the option ", name, " must be above 0, not '", text(name), "'"));
  }
  // The enumerators follow the order of the option's choices.
  template <class Enum>
  Enum choice(std::string_view name) const {
    const auto choices = split(options_[position(name)].values, "|");
    return static_cast<Enum>(std::find(choices.begin(), choices.end(), text(name)) - choices.begin());
  }

  // The space's state_version when that option was set, for a space that has since changed how it reads it.
  std::uint32_t version(std::string_view name) const {
    return host_.raw()->option_version(host_.raw()->context, options_[position(name)].name);
  }

  Host host() const { return host_; }

 private:
  std::size_t position(std::string_view name) const {
    for (std::size_t i = 0; i < options_.size(); ++i) {
      if (options_[i].name == name) return i;
    }
    throw Error(concat("the option ", name, " is not declared"));
  }

  std::span<const bary_option> options_;
  const bary_setting* values_;
  Host host_;
};

// One example to decode; see bary_query.
class Query {
 public:
  explicit Query(const bary_query& raw) : raw_(&raw) {}

  CellsView input() const { return raw_->input; }
  std::size_t width() const { return raw_->width; }
  std::size_t wanted() const { return raw_->wanted; }

  // One row of width() values for each of the parts.
  std::vector<double> pull(std::span<const std::size_t> parts) const {
    std::vector<double> values(parts.size() * width());
    const auto status = raw_->pull(raw_->context, parts.data(), parts.size(), values.data());
    if (status != BARY_OK) throw Error("the host could not evaluate the model");
    return values;
  }
  // The values of an example with one part.
  std::vector<double> pull() const {
    constexpr std::size_t kOnlyPart = 0;
    return pull({&kOnlyPart, 1});
  }

 private:
  const bary_query* raw_;
};

// What a model says of an example that it has not learned from, beside the truth. See bary_correction.
struct HeldOutExample {
  Query query;
  EvidenceSource source;
  std::span<const double> shared;
  ArrayView truth;
  double weight;
};

}  // namespace bary::sdk
