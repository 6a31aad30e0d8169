#include "options.hpp"

namespace bary::ranking {
namespace {

constexpr std::size_t kMostExactItems = 20;  // a million subsets

bool is_changed(const sdk::Settings& settings, std::string_view name) {
  const auto* option =
      std::find_if(kOptions.begin(), kOptions.end(), [&](auto& o) { return o.name == name; });
  return settings.text(name) != option->fallback && settings.number(name) != parse_number(option->fallback);
}

// A host that sets no form gets the one that the loss is for.
Form form_of(const sdk::Settings& settings) {
  constexpr std::array kForms{Form::table, Form::queries, Form::ratings};
  if (settings.has("form")) return kForms.at(settings.choice<std::size_t>("form"));
  if (settings.has("features")) return Form::ratings;
  if (settings.has("loss"))
    return settings.choice<Loss>("loss") < Loss::pairwise ? Form::table : Form::queries;
  return is_changed(settings, "embedding") ? Form::queries : Form::table;
}

Loss chosen_loss(const sdk::Settings& settings, Form form) {
  if (!settings.has("loss"))
    return form == Form::table ? Loss::kendall : form == Form::queries ? Loss::ndcg : Loss::pairwise;
  const auto loss = settings.choice<Loss>("loss");
  const auto require = [&](bool suits, std::string_view losses) {
    if (suits) return;
    throw InputError(concat("loss=", settings.text("loss"), " is not for the form '", name_of(form),
                            "', which takes ", losses));
  };
  require(form != Form::table || loss < Loss::pairwise, "kendall, hamming, lehmer, footrule or spearman");
  require(form != Form::queries || loss >= Loss::pairwise, "pairwise, ndcg, precision or average-precision");
  require(form != Form::ratings || loss == Loss::pairwise, "pairwise");
  return loss;
}

double share(const sdk::Settings& settings, std::string_view name) {
  if (settings.number(name) >= 0 && settings.number(name) <= 1) return settings.number(name);
  throw InputError(concat("the option ", name, " must be from 0 to 1, not '", settings.text(name), "'"));
}

}  // namespace

Options::Options(const sdk::Settings& settings)
    : form(form_of(settings)),
      loss(chosen_loss(settings, form)),
      encoding(settings.has("encoding") ? settings.choice<Encoding>("encoding") : Encoding::text),
      exact(static_cast<std::size_t>(settings.positive("exact"))),
      k(static_cast<std::size_t>(settings.positive("k"))),
      relevant(settings.number("relevant")),
      calibrated(settings.text("embedding") == "calibrated"),
      plain_ratings(settings.text("features") == "ratings"),
      for_kernel(settings.text("features") == "likeness"),
      centring(plain_ratings ? 1 : share(settings, "centring")),
      implicit(share(settings, "implicit")),
      audience(share(settings, "audience")),
      prior(settings.positive("prior")),
      side(settings.positive("side")),
      sets_side(is_changed(settings, "side")),
      sets_k(is_changed(settings, "k")) {
  for (const char* name : {"loss", "centring", "implicit", "prior"}) {
    if (is_changed(settings, name)) for_grades = name;
  }
  if (plain_ratings) for_grades = "features";
  for (const char* name : {"centring", "implicit", "audience", "prior", "side"}) {
    if (!is_changed(settings, name)) continue;
    for_kernel = true;
    if (plain_ratings)
      throw InputError(
          concat("the option ", name,
                 " has no effect under features=ratings, which the learner factors reads; leave it out"));
  }
  if (exact > kMostExactItems) {
    throw InputError(concat("the option exact can be at most ", kMostExactItems,
                            ", since each further item doubles the time and memory"));
  }
  const auto only_for = [&](Form own, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (form == own || !is_changed(settings, name)) continue;
      throw InputError(
          concat("the option ", name, " is for the form '", name_of(own), "', not '", name_of(form), "'"));
    }
  };
  only_for(Form::table, {"encoding", "exact"});
  if (form != Form::ratings) only_for(Form::queries, {"k"});
  only_for(Form::queries, {"relevant", "embedding"});
  only_for(Form::ratings, {"features", "centring", "implicit", "audience", "prior", "side"});
}

}  // namespace bary::ranking
