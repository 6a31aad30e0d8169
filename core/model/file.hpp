// Model files; docs/model-format.md has the layout.
#pragma once

#include <bary/loader/registry.hpp>
#include <bary/model/model.hpp>

namespace bary {

inline constexpr std::uint32_t kModelFormat = 2;

// A failure leaves the file at `path` as it was.
void save_model(const Model& model, const std::filesystem::path& path);
Model load_model(const std::filesystem::path& path, const Registry& registry, const Monitor& monitor = {});

// The same, for a host that stores the file's bytes itself.
std::string encode_model(const Model& model);
Model decode_model(std::string_view bytes, const Registry& registry, const Monitor& monitor = {});

// Needs no plugin.
ModelRecord load_record(const std::filesystem::path& path);

}  // namespace bary
