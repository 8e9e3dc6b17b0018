"""The judge's JSON as typed objects. Nothing is decided here."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Verdict = Literal["faster", "slower", "equivalent", "mixed", "inconclusive", "qualified", "rejected"]


@dataclass(frozen=True)
class Speedup:
    """The baseline's time over the candidate's, with its 95% interval."""

    estimate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.estimate:.3f}× [{self.low:.3f}, {self.high:.3f}]"


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Literal["error", "warning", "note"]
    observed: str
    remedy: str


@dataclass(frozen=True)
class Baseline:
    """One baseline in one case. `speedup` is the candidate's over it."""

    name: str
    speedup: Speedup
    time_us: float
    call_time_us: float
    peak_bytes: int | None


@dataclass(frozen=True)
class Case:
    """One candidate in one case. After `check`, the times and the speedup are None."""

    name: str
    axes: dict[str, int]
    verdict: Verdict
    speedup: Speedup | None
    time_us: float | None
    call_time_us: float | None
    peak_bytes: int | None
    baselines: dict[str, Baseline]


@dataclass(frozen=True)
class Candidate:
    name: str
    verdict: Verdict
    speedup: Speedup | None
    """The geometric mean over the cases, against each one's fastest baseline."""
    decision: str | None
    findings: tuple[Finding, ...]
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class JobResult:
    """One line of a batch's results.jsonl."""

    id: str | int | None
    """None for a job that has no id of its own."""
    verdict: Verdict | Literal["error"]
    speedup: Speedup | None
    reward: float | None
    """The lower bound of the speedup; 0 for a rejected candidate, and None after an error."""
    error: str | None
    """Why the job has no verdict."""
    findings: tuple[Finding, ...]
    cases: tuple[Case, ...]
    device: str | None
    record: Path | None
    json: dict[str, Any] = field(compare=False, repr=False)


@dataclass(frozen=True, repr=False)
class Result:
    """Prints as the terminal report. With several candidates, index it by name."""

    candidates: tuple[Candidate, ...]
    record: Path
    report: str
    json: dict[str, Any] = field(compare=False)

    def __repr__(self) -> str:
        return self.report.rstrip()

    def __getitem__(self, name: str) -> Candidate:
        return {candidate.name: candidate for candidate in self.candidates}[name]

    @property
    def candidate(self) -> Candidate:
        if len(self.candidates) != 1:
            raise ValueError(f"there are several candidates; ask for one, as in result[{self.candidates[0].name!r}]")
        return self.candidates[0]

    @property
    def verdict(self) -> Verdict:
        return self.candidate.verdict

    @property
    def speedup(self) -> Speedup | None:
        return self.candidate.speedup

    @property
    def cases(self) -> tuple[Case, ...]:
        return self.candidate.cases

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.candidate.findings

    def assert_qualified(self) -> None:
        """No candidate was rejected."""
        __tracebackhide__ = True
        self._expect("to qualify", [one for one in self.candidates if one.verdict == "rejected"])

    def assert_faster(self, by: float = 1.0) -> None:
        """Every candidate is `faster`, and its whole interval is at least `by`."""
        __tracebackhide__ = True
        short = [one for one in self.candidates if one.verdict != "faster" or not one.speedup or one.speedup.low < by]
        self._expect("to be faster" if by == 1 else f"to be at least {by:g}× as fast", short)

    def assert_not_slower(self) -> None:
        """Every candidate is `faster` or `equivalent`. An inconclusive run fails: it has shown neither."""
        __tracebackhide__ = True
        self._expect(
            "not to be slower", [one for one in self.candidates if one.verdict not in ("faster", "equivalent")]
        )

    def _expect(self, what: str, failed: list[Candidate]) -> None:
        __tracebackhide__ = True
        if failed:
            raise AssertionError(f"expected {', '.join(one.name for one in failed)} {what}\n\n{self}")


def _speedup(json: dict[str, float] | None) -> Speedup | None:
    return Speedup(**json) if json else None


def _case(json: dict[str, Any]) -> Case:
    def costs(arm: dict[str, Any]) -> dict[str, Any]:
        return {key: arm[key] for key in ("time_us", "call_time_us", "peak_bytes")}

    baselines = {
        one["name"]: Baseline(one["name"], Speedup(**one["speedup"]), **costs(one)) for one in json["baselines"]
    }
    return Case(
        json["name"], json["axes"], json["verdict"], _speedup(json["speedup"]), **costs(json), baselines=baselines
    )


def read_result(json: dict[str, Any]) -> Result:
    record = Path(json["record"]).absolute()
    candidates = tuple(
        Candidate(
            name=one["name"],
            verdict=one["verdict"],
            speedup=_speedup(one["speedup"]),
            decision=one["decision"],
            findings=tuple(Finding(**finding) for finding in one["findings"]),
            cases=tuple(map(_case, one["cases"])),
        )
        for one in json["candidates"]
    )
    return Result(candidates, record, (record / "report.txt").read_text(encoding="utf-8", errors="replace"), json)


def read_job_result(json: dict[str, Any]) -> JobResult:
    return JobResult(
        id=json["id"],
        verdict=json["verdict"],
        speedup=_speedup(json["speedup"]),
        reward=json["reward"],
        error=json.get("error"),
        findings=tuple(Finding(**finding) for finding in json["findings"]),
        cases=tuple(map(_case, json["cases"])),
        device=json["device"],
        record=Path(json["record"]) if json["record"] else None,
        json=json,
    )
