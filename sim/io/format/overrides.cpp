#include "io/format/overrides.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/format/graph_format.hpp"
#include "io/format/platform_format.hpp"
#include "io/limits.hpp"
#include "io/text/strings.hpp"

namespace mscsim {
namespace {

/// What a path calls an item of a list: its name or id, or "a-b" for a link or an edge.
std::string label_of(Node item) {
  const auto ends = item["between"].children();
  if (ends.size() == 2) return fmt::format("{}-{}", ends[0].text(), ends[1].text());
  if (item["from"]) return fmt::format("{}-{}", item["from"].text(), item["to"].text());
  if (item.is_scalar()) return std::string(item.text());
  return std::string((item["id"] ? item["id"] : item["name"]).text());
}

bool leads(std::string_view path, std::string_view step) {
  return !step.empty() && path.starts_with(step) && (path.size() == step.size() || path[step.size()] == '.');
}

class Setting {
 public:
  Setting(Node value, Reading& reading) : value_(value), reading_(reading), documents_(reading.documents) {}

  /// `node` is the value of `key`, and `path` is what remains below it.
  Node apply(Node node, std::string_view key, std::string_view path) {
    if (path.empty()) return value_;
    if (key == "platform") node = follow_platform(node, reading_);
    if (key == "workload") node = reading_.follow(node);
    if (key == "graph") node = follow_graph(node, reading_);
    if (key == "graphs" && node.is_scalar()) node = documents_.with({}, documents_.scalar("graph", node), node);
    if ((key == "engines" || key == "sites") && node.is_scalar())
      node = documents_.with({}, documents_.scalar("name", node), node);
    if (node.is_scalar())
      value_.fail(fmt::format("'{}' is {}, which has no {}; set it as a whole", key, node.describe(), in_quotes(path)));
    const bool list_key = key == "sites" || key == "links" || key == "events" || key == "failures" ||
                          key == "applications" || key == "arrivals";
    if (!node && (list_key || leads(path, "+"))) node = documents_.list({}, value_);
    return node.is_list() ? in_list(node, key, path) : in_map(node, key, path);
  }

 private:
  static std::string_view after(std::string_view path, std::string_view step) {
    return path.substr(std::min(path.size(), step.size() + 1));
  }

  Node in_map(Node map, std::string_view key, std::string_view path) {
    // Under `overrides` the step is an operator's id, which may hold dots.
    std::string_view step = path.substr(0, key == "overrides" ? path.rfind('.') : path.find('.'));
    if (const std::size_t rate = path.find(".rate."); key == "overrides" && rate != path.npos)
      step = path.substr(0, rate);
    for (int entry = 0; entry < map.entries(); ++entry) {
      if (map.key(entry).text().size() > step.size() && leads(path, map.key(entry).text()))
        step = map.key(entry).text();
    }
    if (step.empty()) value_.fail("the path has an empty step; write it as a.b=value");
    if ((step == "operators" || step == "edges") && map["graph"]) {
      return documents_.with(map, documents_.scalar("graph", value_), apply(map["graph"], "graph", path));
    }
    return documents_.with(map, documents_.scalar(step, value_), apply(map[step], step, after(path, step)));
  }

  Node in_list(Node list, std::string_view key, std::string_view path) {
    std::vector<Node> items(list.children().begin(), list.children().end());
    std::vector<std::string> labels;
    std::string_view step = path.substr(0, path.find('.'));
    for (const Node item : items) {
      labels.push_back(label_of(item));
      if (labels.back().size() > step.size() && leads(path, labels.back())) step = path.substr(0, labels.back().size());
    }
    std::vector<int> chosen;
    for (int i = 0; i < count_of(items); ++i) {
      if (matches_pattern(step, labels[i])) chosen.push_back(i);
    }
    const auto position = parse_number(step);
    if (chosen.empty() && position && *position >= 0 && *position < count_of(items))
      chosen.push_back(static_cast<int>(*position));
    if (chosen.empty() && step == "+") {
      chosen.push_back(count_of(items));
      items.emplace_back();
    }
    if (chosen.empty()) {
      std::erase(labels, "");
      value_.fail(fmt::format("'{}' has no item {}; {}", key, in_quotes(step),
                              labels.empty() || position
                                  ? fmt::format("it has {}, counted from 0, and '{}.+' appends one", items.size(), key)
                                  : suggest(step, labels)));
    }
    for (const int i : chosen) items[i] = apply(items[i], items[i] ? key : "", after(path, step));
    // An item that is set to nothing is removed.
    std::erase_if(items, [&](Node item) { return !item && &item.cell() == &value_.cell(); });
    return documents_.list(items, list);
  }

  Node value_;
  Reading& reading_;
  Documents& documents_;
};

}  // namespace

Change parse_setting(const std::string& setting, const std::string& folder, Documents& documents) {
  const std::size_t equals = setting.find('=');
  const Location where = Location::in("--set " + in_quotes(setting));
  if (equals == 0 || equals == std::string::npos)
    throw InputError(where, "expected key=value, as in controller.clustering=toc");
  const std::string_view text = setting;
  return {std::string(trim(text.substr(0, equals))),
          documents.parse(text.substr(equals + 1), Origin{where, folder, false})};
}

std::vector<Change> parse_settings(const Overrides& overrides, Documents& documents) {
  std::vector<Change> changes;
  changes.reserve(overrides.settings.size());
  for (const std::string& setting : overrides.settings)
    changes.push_back(parse_setting(setting, overrides.folder, documents));
  return changes;
}

Node apply_change(Node root, const Change& change, Reading& reading) {
  std::string path = change.path;
  limits::nesting.check(std::ranges::count(path, '.'), change.value.where());
  for (std::size_t open = 0; (open = path.find('[', open + 1)) != std::string::npos;) {
    // "sites[0]" is "sites.0". Other brackets are part of a name.
    const std::size_t close = path.find_first_not_of("0123456789", open + 1);
    if (close == open + 1 || close == std::string::npos || path[close] != ']' || path.find(".overrides.") < open)
      continue;
    path.erase(close, 1);
    path[open] = '.';
  }
  return Setting(change.value, reading).apply(root, "", path);
}

Node apply_setting(Node root, const std::string& setting, const std::string& folder, Reading& reading) {
  return apply_change(root, parse_setting(setting, folder, reading.documents), reading);
}

}  // namespace mscsim
