#include "stream/daemon/page_routes.h"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "stream/view/json.h"

namespace shoal {
namespace {

HttpReply json_reply(std::string body, unsigned status = 200) {
  return {.status = status, .body = std::move(body), .content_type = "application/json"};
}

HttpReply refusal(unsigned status, const std::string& why) { return json_reply(error_json(why), status); }

std::optional<std::string> parameter(std::string_view query, const std::string& name) {
  const std::size_t key = ('&' + std::string(query)).find('&' + name + '=');
  if (key == std::string::npos) return std::nullopt;
  query.remove_prefix(key + name.size() + 1);
  std::string value(query.substr(0, query.find('&')));
  std::ranges::replace(value, '+', ' ');
  int size = 0;
  const std::unique_ptr<char, void (*)(void*)> plain(curl_easy_unescape(nullptr, value.c_str(), 0, &size),
                                                     curl_free);
  if (!plain) throw std::bad_alloc();
  return std::string(plain.get(), size);
}

// Any web site can point a name of its own at this address, and then read from here through a visitor's
// browser.
bool could_be_rebound(std::string_view host_and_port, std::span<const std::string> trusted) {
  const std::string host(host_and_port.substr(0, host_and_port.find(':')));
  const auto is_host = [&](std::string_view name) { return equal_ignoring_case(host, name); };
  in_addr address{};
  return !host.empty() && !host.starts_with('[') && !is_host("localhost") &&
         std::ranges::none_of(trusted, is_host) && inet_pton(AF_INET, host.c_str(), &address) != 1;
}

}  // namespace

PageRoutes::PageRoutes(std::string page, PageStore& store, std::vector<std::string> hosts)
    : page_(std::move(page)), store_(store), hosts_(std::move(hosts)) {}

std::optional<HttpReply> PageRoutes::refusal_of_host(const HttpRequest& request) const {
  if (!could_be_rebound(request.host, hosts_)) return std::nullopt;
  return refusal(403, "use localhost or an IP address, or add this host's name to http.hosts");
}

HttpReply PageRoutes::answer(const HttpRequest& request, const DaemonStatus& status) const {
  const std::string_view path = request.path;
  if (path != "/" && !path.starts_with("/api/"))
    return {.status = 404,
            .body = "shoal serves its page at /, and /api/systems, /metrics, /healthz and /readyz\n"};
  if (std::optional<HttpReply> refused = refusal_of_host(request)) return std::move(*refused);
  if (path == "/") return {.body = page_, .content_type = "text/html; charset=utf-8"};
  if (path == "/api/systems") return systems(status);
  if (path == "/api/populations") {
    const WindowView::Text json = store_.populations();
    return json ? json_reply(*json) : refusal(404, "this process has no fleet view; see publish.fleet");
  }
  if (path != "/api/timeline" && path != "/api/window")
    return refusal(404, "the API has /api/systems, /api/timeline, /api/window and /api/populations");
  const std::optional<std::string> system = parameter(request.query, "system");
  if (!system) return refusal(400, "name a system, as in ?system=line-4");
  return path == "/api/timeline" ? timeline(*system) : window(*system, parameter(request.query, "last"));
}

HttpReply PageRoutes::systems(const DaemonStatus& status) const {
  std::map<std::string, Listing> by_name;
  for (Listing& listing : store_.listings()) by_name.emplace(listing.name, std::move(listing));
  for (const SystemStatus& system : status.listed) {
    const Listing unreported{.name = system.name,
                             .condition = system.warm_up < 1 ? Condition::warming_up : Condition::waiting,
                             .warm_up = system.warm_up};
    Listing& listing = by_name.try_emplace(system.name, unreported).first->second;
    if (system.behind && listing.condition != Condition::failing) listing.condition = Condition::behind;
  }
  Overview overview{.systems = {},
                    .unready = status.unready,
                    .started = started_,
                    .has_populations = store_.populations() != nullptr};
  for (auto& [name, listing] : by_name) overview.systems.push_back(std::move(listing));
  return json_reply(to_json(overview));
}

HttpReply PageRoutes::timeline(const std::string& system) const {
  const std::optional<History> history = store_.history(system);
  if (!history) return refusal(404, "this process has made no report on " + in_quotes(system));
  store_.watch(system);
  return json_reply(timeline_json(system, *history));
}

HttpReply PageRoutes::window(const std::string& system, const std::optional<std::string>& last) const {
  const History history = store_.history(system).value_or(History());
  const std::vector<WindowView>& views = history.views();
  const auto found = std::find_if(views.rbegin(), views.rend(), [&](const WindowView& view) {
    return view.detail && (!last || *last == std::to_string(view.window.last));
  });
  return found == views.rend() ? refusal(404, "the signals of that window are not kept")
                               : json_reply(detail_json(*found));
}

}  // namespace shoal
