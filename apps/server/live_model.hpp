// The model in service, which follows its file. A request keeps the one that it began with.
#pragma once

#include <condition_variable>
#include <thread>

#include <bary/answer/answerer.hpp>

namespace bary::server {

// A model that is ready to answer, with any tagger that it needs.
struct Edition {
  std::optional<Model> tagger_model;
  std::optional<Answerer> tagger;
  std::optional<Model> model;
  std::optional<Answerer> answerer;
  std::string description;  // as JSON
};

class LiveModel {
 public:
  // open(edition) loads the files, and gives it its answerer. Throws if that fails the first time.
  using Open = std::function<void(Edition&)>;
  LiveModel(std::vector<std::filesystem::path> files, Open open, Monitor monitor);

  std::shared_ptr<const Edition> current() const;
  // How often a changed file was taken up, and refused.
  std::pair<std::size_t, std::size_t> reloads() const;

 private:
  // It changes whenever one of the files is written or replaced.
  std::string stamp() const;
  std::shared_ptr<const Edition> load() const;
  void watch(const std::stop_token& stop, std::string seen);

  std::vector<std::filesystem::path> files_;
  Open open_;
  Monitor monitor_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Edition> current_;
  std::size_t taken_ = 0;
  std::size_t refused_ = 0;
  std::jthread watcher_;  // last, so that it ends first
};

}  // namespace bary::server
