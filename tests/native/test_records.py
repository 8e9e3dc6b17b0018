"""What a record holds, `verify`, and `report` in each format."""

import csv
import hashlib
import io
import json
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from project import RIGHT, Project, spin
from running import KASSAY, ROOT, ROUGHLY, kassay

HOSTILE = "=1+1 <img src=x onerror=alert(1)> `|@someone \x1b[31m"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("made"), "cpu")
    project.define(sizes=(100, 200), baselines={"baseline": RIGHT + spin(500)})
    throwing = r'throw std::runtime_error("</pre><script>alert(1)</script>]]> \xff\x01");'
    run = project.run("compare", {HOSTILE: RIGHT, "throwing": throwing}, *ROUGHLY, "--out", project.folder / "record")
    assert list(run.verdicts.values()) == ["faster", "rejected"], run
    return project.folder / "record"


@pytest.fixture
def record(made, tmp_path):
    return shutil.copytree(made, tmp_path / "moved record")


def change(record, file, old, new, *, rehash=False):
    path = next(record.glob(file))
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    if rehash:
        manifest = json.loads((record / "manifest.json").read_text())
        manifest["sha256"][str(path.relative_to(record))] = hashlib.sha256(path.read_bytes()).hexdigest()
        (record / "manifest.json").write_text(json.dumps(manifest))


def test_a_record_holds_its_sources_and_their_code_fits_the_schema_and_verifies_elsewhere(made, record):
    kept = {path.name[9:]: path for path in (record / "sources").iterdir()}
    assert {"problem.toml", "oracle.cpp", "baseline.cpp", "throwing.cpp", "prelude.hpp"} < set(kept)
    assert len(kept) == 6
    assert kept["baseline.cpp"].read_bytes() == (made.parent / "baseline.cpp").read_bytes()
    assert "<kassay_kernel>:" in next(record.glob("artifacts/*-baseline.cpp.s")).read_text()
    schema = json.loads((ROOT / "docs" / "result.schema.json").read_text())
    jsonschema.validate(json.loads((record / "result.json").read_text()), schema)
    assert kassay("verify", record, "--json").result == {"schema": 1, "consistent": True, "faults": []}


@pytest.mark.parametrize(
    ("file", "old", "new", "rehash", "fault"),
    [
        ("sources/*-baseline.cpp", "500", "5", False, "baseline.cpp was changed"),
        ("sources/*-baseline.cpp", "500", "5", True, "baseline.cpp is not the file that the run used"),
        ("samples.csv", ",timed,3,", ",warm_up,3,", False, "samples.csv was changed"),
        ("samples.csv", ",witness,", ",warm_up,", True, "/witness"),
        ("samples.csv", ",timed,", ",handoff,", True, "samples.csv cannot be used"),
        ("samples.csv", ",timed,3,", ",timed,99999999999,", True, "is no row of this record"),
        ("result.json", '"rejected"', '"faster"', True, '"faster" at /candidates/1/verdict'),
        ("evidence.json", '"qualified": false', '"qualified": true', True, "do not fit together"),
        ("evidence.json", '"arms"', '"arms": ' + "[" * 100_000, True, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_verify_names_what_was_changed(record, file, old, new, rehash, fault):
    change(record, file, old, new, rehash=rehash)
    run = kassay("verify", record)
    assert run.code == 1, run
    assert fault in run.stdout
    assert kassay("report", record).code == 2


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (None, "is no record"),
        ('{"kassay_rec', "cut short"),
        ("[1]", "not kassay's"),
        ('{"kassay_record": 2}', "upgrade"),
    ],
)
def test_a_foreign_truncated_or_newer_record_is_refused_and_left_alone(record, manifest, message):
    (record / "manifest.json").unlink()
    if manifest:
        (record / "manifest.json").write_text(manifest)
    before = {path: path.stat().st_mtime_ns for path in record.rglob("*")}
    run = kassay("verify", record)
    assert run.code == 2
    assert message in run.stderr
    assert before == {path: path.stat().st_mtime_ns for path in record.rglob("*")}


def test_on_a_full_disk_no_part_of_a_record_appears(cpu_project):
    Path("small").mkdir()
    mount = "mount -t tmpfs -o size=20k none small"
    if subprocess.run(["unshare", "-Urm", "sh", "-c", mount], check=False).returncode != 0:
        pytest.skip("needs a user namespace to mount a small disk in")
    script = mount + ' && "$0" check problem.toml baseline.cpp --out small/record; echo $?; ls -A small'
    done = subprocess.run(["unshare", "-Urm", "sh", "-c", script, KASSAY], check=True, capture_output=True, text=True)
    assert done.stdout == "3\n"
    assert "No space left on device" in done.stderr


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def test_the_page_opens_with_the_decision_loads_nothing_and_keeps_names_as_text(record):
    assert kassay("report", record, "--out", "page.html").stdout == ""
    page = Page(Path("page.html").read_text())
    assert page.tags.count("svg") == 2 + 2 * 3
    assert not {"script", "img", "link", "a"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes
    assert page.text.index("<img src=x") < page.text.index("Use it for every case.") < page.text.index("n=100")
    assert "</pre><script>alert(1)</script>" in page.text


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_the_page_legibly_in_light_and_dark_and_on_a_narrow_screen(record, tmp_path):
    kassay("report", record, "--out", "page.html")
    inspector = shutil.copy(Path(__file__).with_name("inspect_page.html"), tmp_path)
    options = ["--headless", "--no-sandbox", "--allow-file-access-from-files", f"--user-data-dir={tmp_path}/profile"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = ["chromium", *options, *offline, "--dump-dom", Path(inspector).as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    views = json.loads(shown.partition('<pre id="faults">')[2].partition("</pre>")[0])
    assert views == [{"is_dark": is_dark, "plots": 8, "faults": []} for is_dark in (False, True, False, True)]


def test_the_other_formats_give_the_verdicts_and_keep_names_as_text(record):
    reports = {name: kassay("report", record, "--format", name).stdout for name in ("Markdown", "csv", "junit")}
    assert not any("\x1b" in text for text in reports.values())
    assert "### `=1+1 <img src=x onerror=alert(1)> '\\|@someone \\x1b[31m.cpp`: faster, " in reports["Markdown"]

    rows = list(csv.DictReader(io.StringIO(reports["csv"])))
    assert [(row["candidate"][:5], row["case"], row["verdict"]) for row in rows] == [
        ("'=1+1", "n=100", "faster"),
        ("'=1+1", "n=200", "faster"),
        ("throw", "", "rejected"),
    ]
    stored = json.loads((record / "result.json").read_text())["candidates"][0]["cases"][1]["speedup"]
    assert float(rows[1]["low"]) == stored["low"]

    suites = ElementTree.fromstring(reports["junit"])
    assert [(suite.get("tests"), suite.get("failures")) for suite in suites] == [("3", "0"), ("1", "1")]
    assert suites.find(".//failure").get("message") == "run.exception"


def test_a_report_never_replaces_a_part_of_its_record(record):
    assert kassay("report", record, "--out", record / "result.json").code == 2
    assert kassay("verify", record).code == 0
