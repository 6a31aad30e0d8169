"""A slip in the class of a space or an encoder is a compile error, and the first error shows what is right.

The classes only declare their members. All go to the compiler in one unit, each after a marker.
"""

import re
import subprocess

import pytest
from conftest import ROOT, shell

SPACE = """
    static constexpr sdk::About about{.name = "whole"};
    Array read(CellsView target) const;
    Cells write(ArrayView output) const;
    double loss(ArrayView z, ArrayView y) const;"""
ENCODER = """
    static constexpr sdk::EncoderAbout about{.name = "whole"};
    std::vector<sdk::Block> blocks() const;
    std::vector<Features> encode(CellsView item) const;"""
OPTIONS = """
    static constexpr std::array options{sdk::number("cost", "1", "")};
    explicit Class(const sdk::Settings&);
    Class();"""
STATE = """
    void observe(CellsView target);
    void save(ByteWriter&) const;
    void merge(ByteReader&);"""
WEIGHTS = """
    Cache bind(std::span<const ArrayView> outputs) const;
    Decoded decode(const Cache&, std::span<const double> weights) const;"""
EMBEDDING = """
    std::optional<Layout> layout() const;
    double embed(ArrayView y, std::span<double> phi) const;
    Decoded decode(const Folded&) const;"""
PARTS = """
    PartList parts(CellsView input, ArrayView output) const;
    Features features(CellsView input, std::span<const std::size_t> parts) const;
    std::vector<Array> part_outputs(CellsView input, ArrayView output, std::span<const std::size_t> parts) const;"""
SCORES = """
    std::optional<Widths> widths() const;
    std::vector<Term> joint(ArrayView output) const;
    Decoded search(const sdk::Query&, const Goal&) const;"""
MARGINALS = """
    double expect(const sdk::Query&, std::span<const double> shared, Moments) const;
    Decoded least_risk(const sdk::Query&, std::span<const double> shared) const;"""
LABELS = """
    bool labels_are_exclusive() const;
    Cells label_names(CellsView target_names) const;
    Array labels_of(ArrayView output) const;
    Array label_evidence(const sdk::Query&, EvidenceSource, std::span<const double> shared) const;"""
QUANTITIES = """
    std::size_t quantities() const;
    Quantity quantity_of(ArrayView output, std::size_t target, double loss) const;"""
SPANS = """
    bool marks_spans() const;
    std::vector<Span> spans_of(ArrayView output, ArrayView probabilities) const;"""
CORRECTION = """
    bool corrects() const;
    std::size_t correction_counters() const;
    void count_held_out(const sdk::HeldOutExample&, std::span<double> totals) const;
    void save_corrected(std::span<const double> totals, ByteWriter&) const;"""
METRICS = """
    std::size_t counters() const;
    void count(ArrayView z, ArrayView y, std::span<double> totals) const;
    Metrics finish(std::span<const double> totals) const;"""
# A class may lack any one of these, so nothing shows that it has misspelt or hidden it.
LONERS = """
    void name_columns(CellsView names);
    void freeze();
    bool decodes_weights() const;
    std::size_t listed_outputs() const;
    Metrics ball(ArrayView centre, double radius) const;
    Drawing draw(ArrayView output) const;
    bool draws() const;
    Sample sample(Random&) const;
    Traits traits() const;"""
LATER_LONERS = """
    double folded_objective(const Folded&, ArrayView z) const;
    std::array<std::size_t, N> part_rows(CellsView input, std::size_t part) const;
    std::vector<std::size_t> cuts(CellsView input, ArrayView output) const;
    Cells predicted_columns(CellsView target_names) const;"""
ENCODER_STATE = """
    void save(ByteWriter&) const;
    void merge(ByteReader&);"""
ENCODER_LONERS = """
    void observe(CellsView item);
    void freeze();
    std::vector<std::vector<Features>> encode_all(std::span<const CellsView> items) const;
    Cells sample(Random&) const;"""

PRELUDE = """
#include <bary/encoder.hpp>
using namespace bary;
struct Cache {};
struct Other {};
constexpr std::size_t N = 2;
"""


def wrong(declaration):
    return f"bary: wrong signature; it must be `{declaration}"


def missing(declaration):
    return f"bary: this class also needs a public `{declaration}"


def changed(members, old, new):
    assert old in members
    return members.replace(old, new, 1)


def slips_in_each(group, others, needed=True):
    """Every method of a group, in a class that has those others too, with each of the common slips."""
    for line in re.findall(r"^ *(\w.*\(.*\)(?: const)?);$", group, re.MULTILINE):
        result, name, rest = re.fullmatch(r"(.*?) (\w+)(\(.*)", line).groups()
        slips = {f"{result} {name}(Other){' const' * rest.endswith('const')}": wrong}
        if rest.endswith("const"):
            slips[line.removesuffix(" const")] = wrong
        if result != "void":
            slips[f"void {name}{rest}"] = wrong
        if needed:
            slips[f"{result} {name}_{rest}"] = missing
        for slip, message in slips.items():
            yield others + changed(group, line, slip), message(line + "`")


def common_slips():
    """The members of each class, with its first error."""
    yield from slips_in_each(SPACE, "")
    for group in [STATE, WEIGHTS, EMBEDDING, PARTS, SCORES, LABELS, CORRECTION, METRICS]:
        yield from slips_in_each(group, SPACE)
    yield from slips_in_each(MARGINALS, SPACE + SCORES)
    yield from slips_in_each(QUANTITIES, SPACE + LABELS)
    yield from slips_in_each(SPANS, SPACE + LABELS)
    yield from slips_in_each(LONERS, SPACE + STATE + WEIGHTS, needed=False)
    yield from slips_in_each(LATER_LONERS, SPACE + EMBEDDING + PARTS + SCORES, needed=False)
    yield from slips_in_each(ENCODER, "")
    yield from slips_in_each(ENCODER_STATE, ENCODER)
    yield from slips_in_each(ENCODER_LONERS, ENCODER + ENCODER_STATE, needed=False)


def other_slips():
    """Likewise."""
    options = "bary: wrong declaration; it must be `static constexpr std::array options{"
    constructor = "bary: this class needs a public `explicit Class(const sdk::Settings&)`"
    about = "bary: this class needs a public `static constexpr sdk::About about{"
    for members, old, new, message in [
        (SPACE, "about{", "abuot{", about),
        (SPACE, "static constexpr sdk::About", "sdk::About", about),
        (SPACE, '.name = "whole"', '.summary = "whole"', about),
        (OPTIONS, "const sdk::Settings&", "sdk::Settings&", constructor),
        (OPTIONS, "const sdk::Settings&", "const sdk::Settings*", constructor),
        (OPTIONS, "explicit Class(const sdk::Settings&);", "", constructor),
        (
            OPTIONS,
            "explicit Class(const sdk::Settings&);",
            "private: explicit Class(const sdk::Settings&); public:",
            constructor,
        ),
        (OPTIONS, OPTIONS, "explicit Class(sdk::Settings&); Class();", constructor),
        (OPTIONS, "static constexpr std::array options", "std::array<bary_option, 1> options", options),
        (OPTIONS, "constexpr std::array options", "inline std::vector options", options),
        (OPTIONS, "std::array options", "bary_option options[]", options),
        (OPTIONS, "std::array options{", "auto options{", options),
        (OPTIONS, OPTIONS, "static std::vector<bary_option> options();", options),
        (
            STATE,
            "void save(ByteWriter&) const;",
            "private: void save(ByteWriter&) const; public:",
            missing("void save("),
        ),
        (STATE, "ByteWriter&) const", "ByteWriter&)", wrong("void save(ByteWriter&) const`")),
        (STATE, "ByteWriter&", "ByteWriter", wrong("void save(ByteWriter&) const`")),
        (STATE, "ByteWriter&", "const ByteWriter&", wrong("void save(ByteWriter&) const`")),
        (STATE, "ByteReader&", "ByteReader", wrong("void merge(ByteReader&)`")),
        (STATE, STATE, "void observe(CellsView target);", missing("void save(")),
        (STATE, STATE, "void name_columns(CellsView names);", missing("void observe(")),
        (STATE, STATE, "Sample sample(Random) const;", wrong("Sample sample(Random&) const`")),
        (WEIGHTS, "outputs) const", "outputs)", wrong("Cache bind(std::span<const ArrayView> outputs) const`")),
        (WEIGHTS, "Cache bind", "const Cache& bind", wrong("Cache bind(")),
        (WEIGHTS, "const Cache&", "Cache&", wrong("Decoded decode(const Cache&")),
        (WEIGHTS, "weights)", "weights, const sdk::Query&)", "(`const sdk::Query&` may replace the last argument)"),
        (WEIGHTS, WEIGHTS, WEIGHTS.replace(") const", ")"), wrong("Cache bind(")),
        (WEIGHTS, WEIGHTS, "Decoded decode(const Cache&, const sdk::Query&) const;", missing("Cache bind(")),
        (WEIGHTS + EMBEDDING, "bind", "bnid", missing("Cache bind(")),
        (EMBEDDING, "Folded&", "Folded&, const sdk::Query&", wrong("Decoded decode(const Folded&) const`")),
        (
            EMBEDDING,
            "std::optional<Layout> layout() const",
            "static constexpr Layout layout{}",
            missing("std::optional<Layout>"),
        ),
        (SCORES, "const Goal&", "Goal&", wrong("Decoded search(")),
        (SCORES + MARGINALS, "Moments", "Moments&", wrong("double expect(")),
        (SCORES + MARGINALS, SCORES, "", missing("std::optional<Widths> widths() const`")),
        (LABELS + SPANS, LABELS, "", missing("Array label_evidence(")),
        (METRICS, "std::span<const double>", "std::span<double>", wrong("Metrics finish(")),
        (METRICS, METRICS, "Traits traits(); Traits traits(int) const;", wrong("Traits traits() const`")),
        (METRICS, METRICS, "bool draws() const;", missing("Drawing draw(")),
        (
            METRICS,
            METRICS,
            "double folded_objective(const Folded&, ArrayView) const;",
            missing("std::optional<Layout>"),
        ),
        (QUANTITIES, "loss) const", "loss)", wrong("Quantity quantity_of(")),
        (QUANTITIES, "quantities", "quantites", missing("std::size_t quantities() const`")),
        (ENCODER, "EncoderAbout", "About", "`static constexpr sdk::EncoderAbout about{"),
        (ENCODER + OPTIONS, "const sdk::Settings&", "sdk::EncoderSettings&", "Class(const sdk::EncoderSettings&)`"),
        (ENCODER + OPTIONS, "static constexpr std::array", "std::array<bary_option, 1>", options),
        (ENCODER + ENCODER_STATE, "ByteWriter&", "ByteWriter", wrong("void save(ByteWriter&) const`")),
        (ENCODER + ENCODER_STATE, ENCODER_STATE, "void observe(CellsView item);", missing("void save(")),
    ]:
        yield ("" if "about" in members else SPACE) + changed(members, old, new), message


def first_errors(compiler, classes):
    """Of each class; None if it compiles."""
    source = PRELUDE
    for k, members in enumerate(classes):
        descriptor = "kEncoder" if "blocks" in members else "kPlugin"
        source += f'static_assert(false, "marker");\nnamespace case{k} {{\nstruct Class {{{members}\n}};\n'
        source += f"constexpr auto kDescriptor = sdk::{descriptor}<Class>;\n}}\n"
    command = [*compiler.split(), "-std=c++20", "-fsyntax-only", "-I", ROOT / "sdk/include", "-x", "c++", "-"]
    report = subprocess.run(command, input=source, capture_output=True, text=True, check=False).stderr
    errors = "\n".join(line for line in report.splitlines() if " error: " in line)
    before, *each = re.split(r".*marker.*", errors)
    assert before == ""
    return [text.strip().split("\n")[0] or None for text in each]


@pytest.mark.parametrize(("compiler", "step"), [("g++", 1), ("clang++ -ferror-limit=0", 7)])
def test_the_first_error_shows_the_right_declaration(compiler, step):
    common = list(common_slips())
    assert len(common) > 150
    slips = common[::step] + list(other_slips())
    errors = first_errors(compiler, [members for members, _ in slips])
    for (members, message), error in zip(slips, errors, strict=True):
        assert message in (error or ""), members


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_helpers_and_types_that_convert_are_no_slips(compiler):
    source = ROOT / "tests/end_to_end/plugins/namesakes.cpp"
    shell(compiler, "-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-I", ROOT / "sdk/include", source)
