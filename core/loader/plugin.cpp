#include <bary/loader/plugin.hpp>
#include <bary/sdk/text.hpp>

namespace bary {
namespace {

struct Interface {
  std::string_view name;
  std::string_view kind;
  const char* entry;
  std::uint32_t major;
  std::uint32_t minor;
  std::size_t first_size;  // of the descriptor, in the first minor version
};

Interface interface_of(const bary_plugin* /*descriptor*/) {
  return {.name = "plugin",
          .kind = "space",
          .entry = BARY_ENTRY_NAME,
          .major = BARY_INTERFACE_MAJOR,
          .minor = BARY_INTERFACE_MINOR,
          .first_size = offsetof(bary_plugin, capability) + sizeof(bary_plugin::capability)};
}

Interface interface_of(const bary_encoder_plugin* /*descriptor*/) {
  return {.name = "encoder",
          .kind = "encoder",
          .entry = BARY_ENCODER_ENTRY_NAME,
          .major = BARY_ENCODER_MAJOR,
          .minor = BARY_ENCODER_MINOR,
          .first_size = offsetof(bary_encoder_plugin, sample) + sizeof(bary_encoder_plugin::sample)};
}

void require_routines(const bary_plugin& plugin) {
  if (!plugin.create || !plugin.destroy || !plugin.read || !plugin.write || !plugin.loss)
    throw Error("its descriptor lacks one of create, destroy, read, write and loss");
}

void require_routines(const bary_encoder_plugin& plugin) {
  if (!plugin.create || !plugin.destroy || !plugin.blocks || !plugin.encode)
    throw Error("its descriptor lacks one of create, destroy, blocks and encode");
  if ((plugin.observe && !plugin.save) || (plugin.save && !plugin.merge))
    throw Error("it has a state, and lacks save or merge");
  if (plugin.contents == 0) throw Error("its descriptor names no contents that it takes");
}

template <class Descriptor>
void require_sound(const Descriptor& plugin) {
  const Interface known = interface_of(&plugin);
  if (plugin.major != known.major || plugin.minor > known.minor) {
    throw Error(concat("it was built for the ", known.name, " interface ", plugin.major, ".", plugin.minor,
                       ", and this bary has ", known.major, ".", known.minor));
  }
  if (plugin.size < known.first_size) throw Error("its descriptor is too short");
  if (!plugin.name || !plugin.version || !plugin.summary)
    throw Error("its descriptor lacks a name, a version or a summary");
  require_routines(plugin);
  for (const bary_option& option : std::span(plugin.options, plugin.option_count)) {
    if (!option.name || !option.fallback || !option.values || !option.help || !option.candidates)
      throw Error("one of its options has a null field");
  }
}

}  // namespace

template <class Descriptor>
BasicPlugin<Descriptor>::BasicPlugin(const Descriptor& compiled_in) : descriptor_(&compiled_in) {
  try {
    require_sound(compiled_in);
  } catch (const Error& reason) {
    throw Error(concat("cannot use a compiled-in ", interface_of(descriptor_).kind, ": ", reason.what()));
  }
}

template <class Descriptor>
BasicPlugin<Descriptor>::BasicPlugin(const std::filesystem::path& library) {
  try {
    library_ = Library(library);
    descriptor_ = library_.descriptor<Descriptor>(interface_of(descriptor_).entry);
    require_sound(*descriptor_);
  } catch (const Error& reason) {
    throw Error(concat(absolute(library).string(), " is refused as a plugin: ", reason.what()));
  }
}

template class BasicPlugin<bary_plugin>;
template class BasicPlugin<bary_encoder_plugin>;

std::vector<std::string> capabilities_of(const Plugin& plugin) {
  const bary_plugin& descriptor = plugin.descriptor();
  std::vector<std::string> names;
  for (const char* name : {BARY_CAPABILITIES, BARY_PART_ROWS}) {
    if (descriptor.capability && descriptor.capability(&descriptor, nullptr, name)) names.emplace_back(name);
  }
  return names;
}

}  // namespace bary
