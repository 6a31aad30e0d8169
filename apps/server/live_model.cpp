#include "live_model.hpp"

#include <sys/stat.h>

#include <bary/algebra/machine.hpp>

namespace bary::server {

LiveModel::LiveModel(std::vector<std::filesystem::path> files, Open open, Monitor monitor)
    : files_(std::move(files)), open_(std::move(open)), monitor_(std::move(monitor)) {
  const std::string first = stamp();
  current_ = load();
  watcher_ = std::jthread([this, first](const std::stop_token& stop) { watch(stop, first); });
}

std::shared_ptr<const Edition> LiveModel::current() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

std::pair<std::size_t, std::size_t> LiveModel::reloads() const {
  const std::scoped_lock lock(mutex_);
  return {taken_, refused_};
}

std::string LiveModel::stamp() const {
  std::string all;
  for (const std::filesystem::path& file : files_) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    all += concat(status.st_dev, " ", status.st_ino, " ", status.st_size, " ", status.st_ctim.tv_sec, ".",
                  status.st_ctim.tv_nsec, "\n");
  }
  return all;
}

// It answers a record first, so that no request waits for what a model prepares at its first use.
std::shared_ptr<const Edition> LiveModel::load() const {
  const auto edition = std::make_shared<Edition>();
  open_(*edition);
  const Record description = edition->answerer.value().describe();
  edition->answerer->answer_all({&description["example"], 1});
  edition->description = json_of(description);
  return edition;
}

// A file is read once it has stayed the same for an interval, since it may be in the middle of a copy.
void LiveModel::watch(const std::stop_token& stop, std::string seen) {
  constexpr std::chrono::milliseconds kInterval(250);
  use_threads(1);
  std::string tried = seen;
  std::mutex asleep;
  std::condition_variable_any alarm;
  std::unique_lock sleeping(asleep);
  while (!alarm.wait_for(sleeping, stop, kInterval, [&] { return stop.stop_requested(); })) {
    const std::string before = std::exchange(seen, stamp());
    if (seen != before || std::exchange(tried, seen) == seen) continue;
    try {
      std::shared_ptr<const Edition> other = load();
      std::unique_lock lock(mutex_);
      current_.swap(other);
      ++taken_;
      lock.unlock();
      other.reset();
      release_freed_memory();
      monitor_.note("took up the new model");
    } catch (const std::exception& fault) {
      monitor_.warn(concat("the old model stays in service: ", fault.what()));
      const std::scoped_lock lock(mutex_);
      ++refused_;
    }
  }
}

}  // namespace bary::server
