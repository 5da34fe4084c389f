#include <nlohmann/json.hpp>

#include "tests/end_to_end/outside.h"
#include "tests/support/boiler.h"
#include "tests/support/catch.h"

namespace shoal::testing {
namespace {

using nlohmann::json;

std::vector<json> printed_by(const Words& arguments, const std::string& input) {
  Process shoal(arguments, input);
  REQUIRE(shoal.wait() == 0);
  std::vector<json> documents;
  for (const std::string& line : lines_of(shoal.output())) documents.push_back(json::parse(line));
  return documents;
}

TEST_CASE("watch and analyze tell of the same incidents, even after the last window") {
  const std::string input = Boiler{.fault_from = GENERATE(500U, 850U)}.lines(950);
  std::vector<json> watched = printed_by({"watch", "-"}, input);
  REQUIRE(watched.size() >= 2);
  CHECK(watched.front()["variables"][0] == "pressure");
  CHECK(watched.back()["type"] == "incident_closed");
  for (json& event : watched) {
    for (const char* field : {"schema", "system", "window"}) event.erase(field);
  }
  std::vector<json> listed;
  for (const json& report : printed_by({"analyze", "-", "--set", "window={size: 400, hop: 200}"}, input))
    listed.insert(listed.end(), report["events"].begin(), report["events"].end());
  CHECK(listed == watched);
}

TEST_CASE("a gap in a file's times is a silence") {
  const std::vector<json> events = printed_by({"watch", "-"}, Boiler{.gap_before = 600}.lines(700));
  REQUIRE(events.size() == 2);
  CHECK(events[0]["message"] == "The system sent nothing for 1 h.");
  CHECK(events[0]["began"] == 599);
  CHECK(events[1]["ended"] == 600);
}

TEST_CASE("the pause between two runs is no silence, but a switch named run is watched") {
  const auto with_run = [](const std::function<int(std::size_t row)>& run) {
    std::string text;
    for (std::size_t row = 0; const std::string& fields : Boiler{.gap_before = 600}.rows(1200))
      text += fmt::format("{{\"run\":{},{}\n", run(row++), fields.substr(1));
    return printed_by({"watch", "-"}, text);
  };
  CHECK(with_run([](std::size_t row) { return row < 600 ? 1 : 2; }).empty());
  const std::vector<json> events = with_run([](std::size_t row) { return row < 1100 ? row / 7 % 2 : 99; });
  CHECK(events.at(2)["snapshot"] == 1100);
  CHECK(events[2]["suspects"][0]["variable"] == "run");
}

TEST_CASE("a few hundred healthy rows and five faulty ones name the suspect") {
  const Scratch scratch;
  const auto normal = [&](const std::string& text) {
    return Words{"watch", "-", "--set", "watch.normal=[" + scratch.write("good.jsonl", text) + "]"};
  };
  const std::string during = Boiler{.fault_from = 0}.lines(5);
  CHECK(printed_by(normal(Boiler{2}.lines(300)), during).at(0)["suspects"][0]["variable"] == "pressure");

  Process renamed(normal(Boiler{2}.lines(300)), "fuel,Pressure\n1,82\n");
  CHECK(renamed.wait() == 0);
  CHECK_THAT(renamed.errors(), ContainsSubstring(R"(lacks 1 signal, such as "Pressure")"));
  Process too_few(normal(Boiler{2}.lines(10)), during);
  CHECK(too_few.wait() == 1);
  CHECK_THAT(too_few.errors(), ContainsSubstring("too few to learn from"));
  Process other_names(normal(Boiler{2}.lines(300)), "x,y\n1,2\n");
  CHECK(other_names.wait() == 1);
  CHECK_THAT(other_names.errors(), ContainsSubstring("none of the input's signals"));
}

TEST_CASE("watch writes a score for each snapshot and a page, but never over other data") {
  const Scratch scratch;
  const std::string lines = Boiler{.fault_from = 500}.lines(600);
  const std::string input = scratch.write("boiler.jsonl", lines);
  const std::string scores = scratch.write("scores.csv", "");
  const std::string page = scratch.write("page.html", "");
  REQUIRE(Process({"watch", input, "--scores", scores, "--html", page}).wait() == 0);
  const Words rows = lines_of(read_file(scores));
  REQUIRE(rows.size() == 601);
  CHECK(rows[1] == "0,2023-11-14T22:13:20Z,");
  const auto score_at = [&](std::size_t row) {
    return std::stod(rows[row + 1].substr(rows[row + 1].rfind(',') + 1));
  };
  CHECK(score_at(505) > 3 * score_at(499));
  CHECK_THAT(read_file(page), ContainsSubstring("incident_opened"));

  for (const std::string& precious : {input, scratch.write("other.csv", "a,b\n1,2\n")}) {
    const std::string before = read_file(precious);
    CHECK(Process({"watch", input, "--scores", precious}).wait() != 0);
    CHECK(read_file(precious) == before);
  }
}

}  // namespace
}  // namespace shoal::testing
