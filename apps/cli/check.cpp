#include "check.hpp"

#include <bary/algebra/machine.hpp>
#include <bary/loader/encoder.hpp>
#include <bary/sdk/encoder_laws.hpp>
#include <bary/sdk/laws.hpp>
#include <bary/sdk/unused.hpp>

#include "child.hpp"
#include "console.hpp"

namespace bary::cli {
namespace {

struct BoundLaw {
  std::string name;
  std::function<void()> check;
};

// A line key=value for each other value of each choice that the user has left open.
std::string variations_of(std::span<const bary_option> options, const Options& given) {
  std::string lines;
  for (const bary_option& option : options) {
    if (option.type != BARY_OPTION_CHOICE || given.contains(option.name)) continue;
    for (const auto value : split(option.values, "|"))
      lines += value == option.fallback ? "" : concat(option.name, "=", value, "\n");
  }
  return lines;
}

// Its tables, and the members that the sdk passed over.
std::string inventory_of(const Space& space) {
  std::vector<std::string_view> names;
  for (const char* name : {BARY_CAPABILITIES, BARY_PART_ROWS}) {
    if (space.find<void>(name) != nullptr) names.emplace_back(name);
  }
  std::string lines = concat("  has     ", names.empty() ? "a loss alone" : join(names, ", "), "\n");
  const auto* unused = space.find<sdk::UnusedTable>(BARY_UNUSED);
  for (std::size_t k = 0; unused != nullptr && unused->declaration(k) != nullptr; ++k)
    lines += concat("  unused  a member has the name, but is no public `", unused->declaration(k), "`\n");
  return lines;
}

// Why it tested nothing; "" if it holds.
std::string run_law(const BoundLaw& law) {
  try {
    law.check();
    return "";
  } catch (const sdk::laws::Skipped& skipped) {
    return skipped.what();
  }
}

// Only child processes load the library.
class Check {
 public:
  Check(const Context& context, std::filesystem::path library)
      : context_(context),
        library_(std::move(library)),
        seconds_(context.arguments.number("time-limit").value_or(20)),
        kind_(kind_of(library_, seconds_)) {}

  void run() {
    const Outcome described = in_child([this] { return variations(); }, seconds_);
    if (!described.succeeded) throw Error(concat("cannot check ", library_.string(), ": ", described.text));
    check(given_, true);
    for (const auto line : split(described.text, "\n")) {
      Options varied = given_;
      varied[std::string(line.substr(0, line.find('=')))] = line.substr(line.find('=') + 1);
      if (broken_ == 0) check(varied, false);
    }
    if (broken_ > 0) throw Error(concat(library_.string(), " fails ", broken_, " of ", checked_, " checks"));
    if (skipped_ == 0) return print(concat("all ", checked_, " checks pass\n"));
    print(concat(checked_, " checks pass, and ", skipped_, skipped_ == 1 ? " is" : " are", " skipped\n"));
  }

 private:
  std::string variations() const {
    if (kind_ == PluginKind::space) return variations_of(Plugin(library_).options(), given_);
    return variations_of(EncoderPlugin(library_).options(), given_);
  }

  Space open(const Options& options) const {
    const Plugin plugin(library_);
    Registry registry = context_.registry;
    registry.add(plugin);
    return registry.open(plugin.name(), options, {.seed = seed_});
  }

  std::vector<BoundLaw> laws_of_space(const Options& options) const {
    if (open(options).find<bary_samples>(BARY_SAMPLES) == nullptr)
      throw Error("the laws run on the space's own random examples, and it has none; give it `sample`");
    const auto subject = std::make_shared<const sdk::laws::Subject>(
        [this, options] { return open(options); }, sdk::LawOptions{.seed = seed_, .patience = 0.3});
    std::vector<BoundLaw> laws;
    for (const sdk::Law& law : sdk::laws_of(subject->space))
      laws.push_back({law.name, [subject, check = law.check] { check(*subject); }});
    return laws;
  }

  // For each content that it takes with these options and this folder.
  std::vector<BoundLaw> laws_of_encoder(const Options& options) const {
    const EncoderPlugin plugin(library_);
    SpaceSettings settings;
    for (const auto& [key, value] : options) settings[key] = {value, "", true};
    std::vector<BoundLaw> laws;
    std::string refusal;
    for (const sdk::Content content : sdk::kContents) {
      if (!sdk::takes(plugin.descriptor(), content)) continue;
      const auto create = [plugin, content, settings, folder = context_.arguments.text("folder")] {
        return Encoder(plugin, content, settings, folder);
      };
      try {
        create();
      } catch (const UsageError& cause) {
        refusal = cause.what();
        continue;
      }
      for (const sdk::EncoderLaw& law : sdk::kEncoderLaws) {
        const bool is_idle = law.needs_state && plugin.descriptor().save == nullptr;
        const auto check = [create, law, is_idle, this] {
          if (is_idle) throw sdk::laws::Skipped("the encoder has no state");
          law.check(sdk::EncoderSubject(create, seed_));
        };
        laws.push_back({concat(law.name, ", for ", sdk::plural_of(content)), check});
      }
    }
    if (laws.empty()) throw UsageError(refusal);
    return laws;
  }

  std::vector<BoundLaw> laws_under(const Options& options) const {
    constexpr std::size_t kFewestThreads = 4;  // so that even one core interleaves them
    use_threads(std::max(available_threads(), kFewestThreads));
    return kind_ == PluginKind::space ? laws_of_space(options) : laws_of_encoder(options);
  }

  void check(const Options& options, bool must_open) {
    std::string title;
    for (const auto& [key, value] : options) title += concat(" ", key, "=", value);
    const Outcome listed = in_child(
        [&] {
          std::string names;
          try {
            for (const BoundLaw& law : laws_under(options)) names += law.name + "\n";
          } catch (const UsageError&) {
            if (must_open) throw;
          }
          return names;
        },
        seconds_);
    if (listed.succeeded && listed.text.empty()) return;  // the plugin refuses these options
    print(concat("with", title.empty() ? " the default options" : title, "\n"));
    if (kind_ == PluginKind::space) {
      const Outcome inventory = in_child([&] { return inventory_of(open(options)); }, seconds_);
      if (inventory.succeeded) print(inventory.text);
    }
    record(kind_ == PluginKind::space ? "samples are read" : "it opens", listed);
    const auto names = split(listed.succeeded ? std::string_view(listed.text) : "", "\n");
    for (std::size_t k = 0; k < names.size(); ++k) {
      const Outcome outcome = in_child([&] { return run_law(laws_under(options).at(k)); }, seconds_);
      if (outcome.succeeded && !outcome.text.empty()) {
        ++skipped_;
        print(concat("  skipped ", names[k], ": ", outcome.text, "\n"));
        continue;
      }
      record(names[k], outcome);
      if (outcome.text.starts_with("it timed out")) return;  // the rest would each wait as long
    }
  }

  void record(std::string_view law, const Outcome& outcome) {
    ++checked_;
    broken_ += !outcome.succeeded;
    print(outcome.succeeded ? concat("  ok      ", law, "\n")
                            : concat("  FAILED  ", law, ": ", outcome.text, "\n"));
  }

  const Context& context_;
  std::filesystem::path library_;
  double seconds_;
  PluginKind kind_;
  Options given_ = context_.arguments.pairs("set");
  std::uint64_t seed_ = context_.arguments.count("seed").value_or(1);
  std::size_t checked_ = 0;
  std::size_t broken_ = 0;
  std::size_t skipped_ = 0;
};

}  // namespace

PluginKind kind_of(const std::filesystem::path& library, double seconds) {
  const Outcome found =
      in_child([&] { return Library(library).exports(BARY_ENCODER_ENTRY_NAME) ? "yes" : ""; }, seconds);
  return found.succeeded && !found.text.empty() ? PluginKind::encoder : PluginKind::space;
}

void check_plugin(const Context& context, const std::filesystem::path& library) {
  Check(context, library).run();
}

}  // namespace bary::cli
