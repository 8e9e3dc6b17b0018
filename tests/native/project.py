"""A small native problem in a folder, with kernels that serve either device."""

from pathlib import Path

from running import QUICK, kassay

PRELUDE = Path(__file__).with_name("prelude.hpp")

TENSORS = """
[inputs]
x = { dtype = "float32", shape = ["n"] }
r = { dtype = "float32", shape = ["n"] }

[outputs]
y = { dtype = "float32", shape = ["n"] }
"""

ARGUMENTS = """
  [[maybe_unused]] const auto* x = call.input<Real>("x");
  [[maybe_unused]] const auto* r = call.input<Real>("r");
  [[maybe_unused]] auto* y = call.output<Real>("y");
"""

RIGHT = "each(n, [=] DEVICE(Index i) { y[i] = 2 * x[i] + r[i]; });"

# How often a candidate is called before it is timed, in a case with every family: thrice on the problem's own inputs,
# once on each of the 8 other families, twice by the probe, and on the CPU twice beside guard pages.
CALLS_TO_QUALIFY = 15


def spin(us):
    return f"each(1, [=] DEVICE(Index) {{ spin_us({us}); }});"


class Project:
    """By default y = 2x + r. A kernel's body may use `n`, `each`, `Real`, and `calls`, which counts from 1."""

    def __init__(self, folder, device, includes=()):
        self.folder = folder
        self.device = device
        self.ending = ".cu" if device == "cuda" else ".cpp"
        self.arguments = ARGUMENTS
        self.includes = "".join(f'#include "{header}"\n' for header in (PRELUDE, *includes))
        self.problem = folder / "problem.toml"

    def kernel(self, name, body, *, real="float", ending=None):
        path = self.folder / (name + (ending or self.ending))
        path.write_text(
            f"{self.includes}using Real = {real};\n"
            "KASSAY_KERNEL(call) {\n"
            "  [[maybe_unused]] static Index calls = 0;\n  ++calls;\n"
            '  [[maybe_unused]] const Index n = call.axis("n");\n'
            "  [[maybe_unused]] const auto each = [&](Index size, auto body) { each_on(call.stream(), size, body); };\n"
            f"{self.arguments}\n  {body}\n}}\n"
        )
        return path

    def define(self, *, sizes=(1000,), oracle=RIGHT, baselines=None, tensors=TENSORS, oracle_ending=".cpp"):
        files = [self.kernel(name, body).name for name, body in (baselines or {"baseline": oracle}).items()]
        oracle_file = self.kernel("oracle", oracle, real="double", ending=oracle_ending).name
        cases = ", ".join(f"{{ n = {n} }}" for n in sizes)
        text = f'oracle = "{oracle_file}"\nbaselines = {files}\ncases = [{cases}]\n{tensors}\n'
        if self.device == "cuda":
            text += '[build]\nflags = ["--extended-lambda"]\n'
        if oracle_ending == ".cu":
            text += '[arms."oracle.cu"]\nflags = ["--extended-lambda"]\n'
        self.problem.write_text(text)
        return self

    def declare(self, line):
        """A top-level key must come before the first table."""
        self.problem.write_text(f"{line}\n{self.problem.read_text()}")
        return self

    def run(self, command, candidates, *options):
        """`candidates` maps names to bodies."""
        files = [self.kernel(name, body) for name, body in candidates.items()]
        return kassay(command, self.problem, *files, "--device", self.device, "--json", *options)

    def check(self, body, *options):
        return self.run("check", {"candidate": body}, *options)

    def compare(self, body, *options):
        return self.run("compare", {"candidate": body}, *(options or QUICK))
