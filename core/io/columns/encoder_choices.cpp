#include <bary/io/columns/encoder_choices.hpp>
#include <bary/io/columns/names.hpp>

namespace bary::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNetwork = "network";

Registry registry_of(const ReadOptions& options) {
  return options.registry != nullptr ? *options.registry : Registry();
}

bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

// Empty if there is none of that name.
fs::path installed_folder(const std::string& name) {
  const fs::path all = user_folder("networks");
  return !all.empty() && !name.empty() && is_folder(all / name) ? all / name : fs::path();
}

// Tries the folders that were given, and then the one that is installed.
void open_with_folder(SavedEncoder& saved, const EncoderPlugin& plugin, std::span<const EncoderChoice> given,
                      std::set<std::string>& used) {
  const std::string& name = saved.record().folder;
  std::vector<EncoderChoice> choices(given.begin(), given.end());
  std::erase_if(choices, [](const EncoderChoice& choice) { return choice.folder.empty(); });
  if (const fs::path own = installed_folder(name); !own.empty())
    choices.push_back({.text = "", .folder = own});
  std::string refusal;
  for (const EncoderChoice& choice : choices) {
    try {
      saved.open(plugin, choice.folder);
      used.insert(choice.text);
      return;
    } catch (const Error& cause) {
      if (refusal.empty()) refusal = concat(choice.folder.string(), " is refused: ", cause.what());
    }
  }
  if (!refusal.empty()) throw Error(concat("the model needs the network ", quote(name), ", and ", refusal));
  throw Error(concat("the model needs the network ", quote(name),
                     "; name its folder with --encoder, or put it in ", user_folder("networks").string()));
}

EncoderPlugin plugin_for(const EncoderRecord& record, const Registry& registry) {
  try {
    return registry.find_encoder(record.name);
  } catch (const Error& cause) {
    throw Error(concat("the model needs the encoder ", quote(record.name), ", version ", record.version, ": ",
                       cause.what()));
  }
}

}  // namespace

EncoderChoice EncoderChoice::parse(const std::string& text, const Registry& registry) {
  EncoderChoice choice{text};
  std::string rest = text;
  if (const auto equals = text.find('='); equals != std::string::npos && !is_folder(text)) {
    choice.columns = text.substr(0, equals);
    rest = text.substr(equals + 1);
  }
  const auto known = registry.names(PluginKind::encoder);
  const auto colon = rest.find(':');
  if (std::ranges::count(known, rest.substr(0, colon)) > 0) {
    choice.name = rest.substr(0, colon);
    if (colon == std::string::npos) return choice;
    rest.erase(0, colon + 1);
  }
  choice.folder = is_folder(rest) ? fs::path(rest) : installed_folder(rest);
  if (choice.folder.empty()) {
    throw UsageError(
        concat("--encoder: '", rest, "' is neither a folder nor an encoder; there are ", join(known, ", ")));
  }
  if (choice.name.empty() && std::ranges::count(known, kNetwork) == 0)
    throw Error("this bary was built without networks; run apps/networks.sh, and build it again");
  if (choice.name.empty()) choice.name = kNetwork;
  return choice;
}

EncoderChoices::EncoderChoices(const ReadOptions& options, const Table& heading)
    : registry_(registry_of(options)) {
  for (const std::string& text : options.encoders) {
    Choice& choice = choices_.emplace_back(Choice{EncoderChoice::parse(text, registry_)});
    choice.positions = select_columns(heading, choice.columns, "--encoder");
  }
  for (const auto& [text, value] : options.encoder_options) {
    const auto dot = text.rfind('.');
    const std::string columns = dot == std::string::npos ? "" : text.substr(0, dot);
    options_.push_back(
        {text, select_columns(heading, columns, "--encoder-set"), text.substr(dot + 1), value});
  }
  // So that an option for one column overrules that for all.
  std::stable_partition(options_.begin(), options_.end(),
                        [](const Option& option) { return option.positions.empty(); });
}

std::set<std::size_t> EncoderChoices::named_columns() const {
  std::set<std::size_t> columns;
  for (const Choice& choice : choices_) columns.insert(choice.positions.begin(), choice.positions.end());
  return columns;
}

Encoder EncoderChoices::open_one(std::size_t column, sdk::Content content, const EncoderChoice& choice) {
  const EncoderPlugin plugin = registry_.find_encoder(choice.name);
  SpaceSettings settings;
  for (Option& option : options_) {
    const bool is_for_column = option.positions.empty() || std::ranges::count(option.positions, column) > 0;
    const auto is_key = [&](const bary_option& known) { return option.key == known.name; };
    if (!is_for_column || std::ranges::none_of(plugin.options(), is_key)) continue;
    settings[option.key] = {option.value, "", true};
    option.used = true;
  }
  return {plugin, content, std::move(settings), choice.folder};
}

std::vector<Encoder> EncoderChoices::open(std::size_t column, sdk::Content content, const std::string& usual,
                                          bool is_open) {
  std::vector<Encoder> encoders;
  bool keeps_usual = !usual.empty();
  for (Choice& choice : choices_) {
    const bool is_named = std::ranges::count(choice.positions, column) > 0;
    if (!is_named && !(is_open && choice.positions.empty())) continue;
    try {
      encoders.push_back(open_one(column, content, choice));
      choice.used = true;
      keeps_usual = keeps_usual && !choice.folder.empty();
    } catch (const UsageError& refusal) {
      if (is_named) throw;
      choice.refusal = refusal.what();
    }
  }
  if (keeps_usual) encoders.insert(encoders.begin(), open_one(column, content, {.text = "", .name = usual}));
  if (encoders.size() > Column::kMostEncoders)
    throw UsageError(concat("a column may have ", Column::kMostEncoders, " encoders at most"));
  return encoders;
}

void EncoderChoices::require_all_used() const {
  for (const Choice& choice : choices_) {
    if (choice.used) continue;
    if (!choice.refusal.empty()) throw UsageError(concat("--encoder ", choice.text, ": ", choice.refusal));
    throw UsageError(
        concat("--encoder ", choice.text,
               choice.positions.empty()
                   ? " finds no column of text or pictures; name one, as in --encoder COL=" + choice.text
                   : " names a column that is no input"));
  }
  for (const Option& option : options_) {
    if (option.used) continue;
    throw UsageError(concat("--encoder-set ", option.text,
                            ": no encoder in use has that option; `bary encoders NAME` lists those of one"));
  }
}

void open_encoders(const Schema& schema, const ReadOptions& options) {
  std::vector<std::shared_ptr<SavedEncoder>> closed;
  for (const Column& column : schema.features) std::ranges::copy(column.encoders, std::back_inserter(closed));
  std::erase_if(closed, [](const auto& saved) { return saved->is_open(); });
  if (closed.empty() && (schema.has_encoders() || options.encoders.empty())) return;

  const Registry registry = registry_of(options);
  std::vector<EncoderChoice> given;
  for (const std::string& text : options.encoders) given.push_back(EncoderChoice::parse(text, registry));
  std::set<std::string> used;
  for (const auto& saved : closed) {
    const EncoderPlugin plugin = plugin_for(saved->record(), registry);
    saved->record().folder.empty() ? saved->open(plugin, {}) : open_with_folder(*saved, plugin, given, used);
    for (const EncoderChoice& choice : given) {
      if (choice.folder.empty() && choice.name == plugin.name()) used.insert(choice.text);
    }
  }
  for (const EncoderChoice& choice : given) {
    if (!used.contains(choice.text))
      throw UsageError(concat("--encoder ", choice.text, " is not one that the model was trained with"));
  }
}

}  // namespace bary::io
