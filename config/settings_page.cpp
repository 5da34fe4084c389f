#include <fmt/core.h>

#include "config/setting.h"

namespace shoal {

std::string settings_page() {
  std::string page = R"(# Settings

<!-- Generated from config/settings.cpp by `shoal settings > docs/settings.md`. -->

Every command takes `--config FILE.yaml` and any number of `--set key.path=value`, which win over the file.
Values are YAML. [config/example.yaml](../config/example.yaml) is a file to start from.

```sh
shoal serve --config shoal.yaml --set window.size=500 --set 'input.topics=[east, west]'
shoal check --config shoal.yaml    # validates without touching the network
```

An unknown key or a bad value is refused by name, with exit status 2. `${VAR}` in a value is replaced from the
environment after parsing, so a password may hold any punctuation. An unset variable is an error, and `$${` is
a literal `${`.
)";
  Settings defaults;
  std::string_view section;
  for (const Setting& setting : declare_settings(defaults)) {
    const std::size_t dot = setting.key.find('.');
    const std::string_view own = dot == std::string_view::npos ? "General" : setting.key.substr(0, dot);
    if (own != section) {
      page += fmt::format("\n## {}\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n", own);
      section = own;
    }
    page +=
        fmt::format("| `{}` | {} | {} | {} |\n", setting.key, setting.initial, setting.values, setting.help);
  }
  return page;
}

}  // namespace shoal
