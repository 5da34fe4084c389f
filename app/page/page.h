#pragma once

#include <string>
#include <string_view>

namespace shoal {

// The page as the daemon serves it, which asks the API for what it shows.
std::string live_page();

// The same page, showing the JSON of a PageStore and asking for nothing.
std::string page_holding(std::string_view store_json);

}  // namespace shoal
