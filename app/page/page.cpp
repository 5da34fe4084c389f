#include "app/page/page.h"

namespace shoal {
namespace {

constexpr char kPage[] =
#include "page.inc"
    ;
constexpr std::string_view kDataOpening = R"(<script id="data" type="application/json">)";

}  // namespace

std::string live_page() { return kPage; }

std::string page_holding(std::string_view store_json) {
  const std::string_view blank = kPage;
  const std::size_t place = blank.find(kDataOpening) + kDataOpening.size();
  std::string page(blank.substr(0, place));
  // Only "<" can end the element or change how it is parsed, and JSON has it only in strings.
  for (const char letter : store_json) {
    if (letter == '<') {
      page += "\\u003c";
    } else {
      page += letter;
    }
  }
  page += blank.substr(place);
  return page;
}

}  // namespace shoal
