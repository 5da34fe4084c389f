#include <cmath>

#include "stream/decode/file_reader.h"
#include "stream/decode/json_decoder.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace shoal {
namespace {

using Record = std::vector<std::pair<std::string, Value>>;

std::vector<Record> read_all(const std::string& name, std::string_view content,
                             const Settings& settings = {}) {
  FileReader reader(testing::Scratch().write(name, content), settings);
  std::vector<Record> records;
  for (Snapshot snapshot; reader.next(snapshot);) {
    records.emplace_back();
    for (const Field& field : snapshot) records.back().emplace_back(field.name, field.value);
  }
  return records;
}

TEST_CASE("text is read as a number, a truth value, a blank or itself") {
  for (const char* one : {"1", "1.0", "+1", " 1e0 ", "true", "TRUE"})
    CHECK(Value::parse(one) == Value::number(1));
  for (const char* zero : {"0", "-0.0", "False"}) CHECK(Value::parse(zero) == Value::number(0));
  for (const char* blank : {"", " ", "NaN", "-inf", "null", "NA", "#N/A"})
    CHECK(Value::parse(blank).is_missing());
  for (const char* text : {"open", "none", "12 kg", "1.2.3", "-", "+"}) CHECK(Value::parse(text).is_text());
  CHECK_FALSE(Value::parse("open") == Value::parse("Open"));
  CHECK(Value::number(-2).sort_key() < Value::number(-1).sort_key());
  CHECK(Value::number(-1).sort_key() < Value::number(0.5).sort_key());
}

TEST_CASE("names sort naturally, and no two tie") {
  const std::vector<std::string> names{
      "", "2", "10", "v", "v01", "v1", "v1a", "v2", "v10", "v99999999999999999999999", "w"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (std::size_t j = 0; j < names.size(); ++j) CHECK(natural_less(names[i], names[j]) == (i < j));
  }
}

TEST_CASE("control characters are spelled out, and other text is kept") {
  CHECK(printable("a\033[2J\nb\xc2\x9b°é") == "a\\x1b[2J\\x0ab\\x9b°é");
  CHECK(in_quotes(std::string(59, 'a') + "éé") == '"' + std::string(59, 'a') + "...\"");
  CHECK(counted(1'002'003, "row") == "1,002,003 rows");
}

TEST_CASE("JSON that is no flat object is refused with its cause") {
  JsonDecoder decoder(64);
  Snapshot snapshot;
  const auto cause = [&](std::string_view message) {
    return decoder.decode(message, snapshot).value().cause;
  };
  for (const char* broken : {"", R"({"a": 1, "b)", R"({"a": 1} x)", R"({"a": NaN})", "{\"\xff\": 1}"}) {
    CHECK(cause(broken) == Cause::malformed);
  }
  for (const char* other : {"{}", "[1]", "3", R"({"a": {"b": 1}})", R"({"a": [1]})"}) {
    CHECK(cause(other) == Cause::unsupported);
  }
  CHECK(cause(R"({"a": ")" + std::string(60, 'x') + "\"}") == Cause::limit);
  CHECK_FALSE(decoder.decode(R"({"a": 1})", snapshot));
}

TEST_CASE("a table reads the same however it was saved") {
  const std::vector<Record> expected{
      {{"t °C", Value::number(341)}, {"valve", Value::text("half, open")}, {"alarm", Value::number(1)}},
      {{"t °C", Value::number(-0.5)}, {"valve", Value::text("shut")}, {"alarm", Value()}}};
  using File = std::pair<const char*, const char*>;
  for (const auto& [name, content] : {
           File{"plain.csv", "t °C,valve,alarm\n341.0,\"half, open\",true\n-0.5,shut,\n"},
           File{"windows.CSV", "\xef\xbb\xbft °C,valve,alarm\r\n341,\"half, open\",TRUE\r\n\r\n-.5,shut,NA"},
           File{"mac.csv", "t °C,valve,alarm,\r341,\"half, open\",1,\r-5e-1,shut,,\r"},
           File{"spaced.csv", "\n\"t °C\"; valve ; alarm\n\"341\"; half, open ;true\n-0.5;shut;\n\n"},
           File{"tabs.txt", "t °C\tvalve\talarm\n341\thalf, open\ttrue\n-0.5\tshut\t\n"},
           File{"unnamed",
                "\n{\"t °C\":341,\"valve\":\"half, open\",\"alarm\":true}\r\n\n"
                "{\"t \\u00b0C\":\"-0.5\",\"valve\":\"shut\",\"alarm\":null}"},
       }) {
    INFO(name);
    CHECK(read_all(name, content) == expected);
  }
  CHECK(read_all("long.csv", "a,b\n\"x\ny\",2\n").at(0).at(0).second == Value::text("x\ny"));
}

TEST_CASE("lines are counted rightly wherever a chunk ends") {
  for (std::size_t padding = 0; padding < 5; ++padding) {
    std::string content = "a,b" + std::string(padding, ' ') + "\r\n";
    for (int row = 0; row < 20'000; ++row) content += "1,2\r\n";
    CHECK_THROWS_WITH(read_all("x.csv", content + "3\r\n"), ContainsSubstring("line 20002: 1 cell,"));
  }
}

TEST_CASE("a file that could be misread is refused with the line and the cause") {
  using Case = std::pair<std::string, const char*>;
  for (const auto& [content, message] : {
           Case{"a,b\n1,2\n1,2,3\n", "line 3: 3 cells, but the header on line 1 has 2"},
           Case{"a;b\n1;2\n1,5;2\n", R"(line 3: cannot be sure of "1,5" in column "a")"},
           Case{"a,b\n(2.5),2\n", "line 2: cannot be sure"},
           Case{"a,b\n2.5-,2\n", "line 2: cannot be sure"},
           Case{"a,b\n−2.5,2\n", "line 2: cannot be sure"},
           Case{"Plant data,,\na,b,c\n", "line 2: column 2 has a value, but no name on line 1"},
           Case{"{\"a\":NaN}\n", "write null for NaN"},
           Case{"0.5,7\n1,2\n", "line 1: expected a header of names"},
           Case{"Plant data\na,b\n1,2\n", "line 1: expected a header of two or more names"},
           Case{"a,b,a\n1,2,3\n", R"(line 1: two columns are named "a")"},
           Case{"a,b\n\"1,2\n3,4\n", "line 2: a quote is never closed"},
           Case{"a,b\n1\"x,2\n", "line 2: a stray quote"},
           Case{"a,\xb0\n1,2\n", "line 1: the name of column 2 is not UTF-8"},
           Case{std::string("\xff\xfe"
                            "a\0,\0b\0\n\0",
                            10),
                "line 1: not UTF-8"},
           Case{"{\"a\":1}\n\n{\"a\":}\n", "line 3: not valid JSON"},
           Case{"{\n  \"a\": 1\n}\n", "line 1: expected JSON Lines"},
           Case{"a,b\n" + std::string(1'100'000, '1'), "line 2: longer than limits.message_bytes"},
       }) {
    CHECK_THROWS_WITH(read_all("data", content), ContainsSubstring(message));
  }
  CHECK_THROWS_WITH(FileReader(SHOAL_SOURCE_DIR "/absent.csv", {}), ContainsSubstring("No such file"));
}

}  // namespace
}  // namespace shoal
