// Fills in html_page.mustache. All markup is in the template, and every value is escaped.
#include "reports/html/html.h"

#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>

#include "core/legible.h"
#include "reports/html/html_view.h"

namespace tilefuzz {
namespace {

namespace mustache = kainjow::mustache;

constexpr std::array kTemplateParts = {
#include "html_page.inc"
};

// Empty text is false, so that the template can omit its section.
mustache::data DataOf(const Json& json) {
  if (json.is_object()) {
    mustache::object object;
    for (const auto& [key, value] : json.items()) object.emplace(key, DataOf(value));
    return object;
  }
  if (json.is_array()) {
    mustache::data list(mustache::data::type::list);
    for (const Json& item : json) list.push_back(DataOf(item));
    return list;
  }
  if (json.is_number()) return json.dump();
  if (json.is_string() && !json.get_ref<const std::string&>().empty())
    return Legible(json.get<std::string>());
  return json.is_boolean() && json.get<bool>();
}

}  // namespace

std::string HtmlReport(const RunReport& run) {
  const auto [page, style] = kTemplateParts;
  mustache::data data = DataOf(HtmlViewOf(run));
  data.set("style", mustache::partial([style = style] { return std::string(style); }));
  return mustache::mustache(page).render(data);
}

}  // namespace tilefuzz
