#!/usr/bin/python3
"""The schemas accept what shoal reads and writes, and refuse what it does not."""

import json
import os
import random
import tempfile
import unittest
from pathlib import Path
from typing import Any

import jsonschema
import yaml
from support import (DEPLOY, EVENT_TYPES, ROOT, SCHEMAS, SHOAL, eventful_snapshots, json_lines, load, run,
                     sets, validator)


def analyze(snapshots: str, settings: dict[str, Any]) -> list[Any]:
    return json_lines(run(SHOAL, "analyze", "-", *sets(settings), input=snapshots))


def without(document: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in document.items() if name != key}


class Settings(unittest.TestCase):
    def verdicts(self, text: str) -> tuple[bool, bool]:
        """The schema's and the loader's."""
        valid = validator("settings").is_valid(yaml.safe_load(text))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "shoal.yaml")
            path.write_text(text)
            try:
                run(SHOAL, "settings", "--config", path, env=os.environ | {"SIZE": "500"})
            except AssertionError:
                return valid, False
        return valid, True

    def test_the_schemas_are_schemas(self) -> None:
        for path in SCHEMAS.iterdir():
            jsonschema.Draft202012Validator.check_schema(load(path))

    def test_every_shipped_file_is_valid(self) -> None:
        files = [ROOT / "config/example.yaml", *DEPLOY.rglob("shoal.yaml")]
        self.assertGreaterEqual(len(files), 4)
        for path in files:
            validator("settings").validate(load(path))
            run(SHOAL, "check", "--config", path)

    def test_schema_and_loader_accept(self) -> None:
        for text in (
            "", "flow:", "threads: null", "seed: 18446744073709551615", "window: {size: '${SIZE}'}",
            "input: {topics: plant, time: null, exclude: [], csv: {header: false}}",
            "input: {interval: 1.5s, lateness: 0}", "limits: {memory: 3GiB, message_bytes: 2048}",
            "kafka: {group: 7, properties: {linger.ms: 5, enable.ssl.certificate.verification: true}}",
            "coding: {variables: {a: symbols, b.c: {method: quantile, bins: 5}}}",
            "structure: {alpha: 0.2, known: {boiler: [a, 2]}}", "http: {listen: '[::1]:0'}",
        ):
            self.assertEqual(self.verdicts(text), (True, True), text)

    def test_schema_and_loader_refuse(self) -> None:
        for text in (
            "[seed]", "windows: {size: 5}", "window: {sise: 5}", "window: 5", "window: {size: 1}",
            "window: {size: 10.5}", "seed: null", "backend: gpu", "flow: {enabled: 1}", "kafka: {group: ''}",
            "input: {topics: []}", "input: {topics: [a b]}", "input: {interval: 5}", "http: {listen: 9464}",
            "input: {registry: registry}", "input: {csv: {decimal: dot}}", "limits: {memory: 4GB}",
            "limits: {memory: 5}", "structure: {alpha: 0.5}", "structure: {known: {boiler: [a]}}",
            "coding: {variables: {a: {bins: 1}}}", "coding: {variables: {a: thirds}}", "kafka: {properties: x}",
        ):
            self.assertEqual(self.verdicts(text), (False, False), text)

    def test_the_telegraf_settings_find_each_hosts_group(self) -> None:
        noise = random.Random(1).gauss
        lines, switches = [], 0
        for second in range(1_700_000_000, 1_700_000_610):
            busy = noise(0, 1)
            switches += round(5000 + 900 * busy + noise(0, 200))
            for host in "east", "west":
                user = 40 + 8 * (busy if host == "east" else noise(0, 1))
                lines += [f"cpu,cpu=cpu-total,host={host} usage_user={user} {second}000000000\n",
                          f"kernel,host={host} context_switches={switches}i {second}000000000\n"]
        reports = json_lines(
            run(SHOAL, "analyze", "-", "--config", DEPLOY / "telegraf/shoal.yaml", input="".join(lines)))
        self.assertEqual(
            {report["system"]: [group["variables"] for group in report["groups"]] for report in reports},
            {"east": [["cpu.usage_user{cpu=cpu-total}", "kernel.context_switches"]], "west": []})


class Output(unittest.TestCase):
    snapshots: str
    reports: list[Any]

    @classmethod
    def setUpClass(cls) -> None:
        cls.snapshots = eventful_snapshots()
        known = {"trio": ["a", "b", "c"], "gone": ["a", "absent"]}
        cls.reports = analyze(cls.snapshots, {"window.size": 500, "window.hop": 250, "structure.known": known})

    def every(self, field: str) -> list[Any]:
        return [item for report in self.reports for item in report[field]]

    def test_reports_are_valid(self) -> None:
        for report in self.reports:
            validator("report").validate(report)
        self.assertEqual({event["type"] for event in self.every("events")}, EVENT_TYPES)
        self.assertLessEqual({"edges", "counter", "period"}, {key for c in self.every("coding") for key in c})

    def test_reports_of_other_settings_and_of_nothing_are_valid(self) -> None:
        start = "".join(self.snapshots.splitlines(keepends=True)[:300])
        cases: list[tuple[str, dict[str, Any]]] = [
            (start, {"structure.stop": "threshold", "structure.index": "ri", "coding.method": "trend"}),
            (start, {"structure.search": "hyress", "structure.index": "zi", "input.ordered": False}),
            (start, {"structure.search": "exhaustive", "input.include": ["a", "b"]}),
            ('{"a": 1, "b": 2}\n' * 20, {"window.size": 10, "window.hop": 10}),
        ]
        for snapshots, settings in cases:
            validator("report").validate(analyze(snapshots, settings)[0])

    def test_wrong_reports_are_refused(self) -> None:
        report = self.reports[0]
        wrong = [without(report, key) for key in report]
        wrong += [report | change for change in (
            {"schema": "shoal.report/2"}, {"window": {"first": -1, "last": 5}},
            {"groups": [report["groups"][0] | {"p": 2}]},
            {"window": report["window"] | {"last_at": "noon"}}, {"flows": [report["flows"][0] | {"delay": 0}]},
            {"events": [{"type": "appeared"}]})]
        for field in "groups", "flows", "subsets", "known", "set_aside":
            wrong += [report | {field: [without(item, key)]} for item in report[field][-1:] for key in item]
        schema = validator("report")
        for document in wrong:
            self.assertFalse(schema.is_valid(document), json.dumps(document))

    def test_fields_of_later_releases_are_accepted(self) -> None:
        def extended(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: extended(inner) for key, inner in value.items()} | {"extra": 1}
            return [extended(item) for item in value] if isinstance(value, list) else value

        for report in self.reports:
            validator("report").validate(extended(report))

    def test_wrong_events_are_refused(self) -> None:
        schema = validator("event")
        heading = {"schema": "shoal.event/1", "system": "s", "window": self.reports[0]["window"]}
        for listed in self.every("events"):
            event = heading | listed
            schema.validate(event)
            # Only the watcher's `shifted` names an incident.
            optional = {"incident", "began", "began_at"} if event["type"] == "shifted" else set()
            wrong = [without(event, key) for key in event.keys() - optional]
            wrong += [event | {key: "other"} for key in
                      event.keys() & {"type", "measure", "before", "variables", "time", "severity", "began"}]
            for document in wrong:
                self.assertFalse(schema.is_valid(document), json.dumps(document))


if __name__ == "__main__":
    unittest.main()
