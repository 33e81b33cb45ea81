"""The report as JUnit XML: a test case for each finding, which fails if the finding blocks."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from packaging.utils import canonicalize_name

from wheelgate.model import Report
from wheelgate.plaintext import log_line
from wheelgate.report import phrases, records
from wheelgate.report.grouping import SharedFinding, distinct_findings
from wheelgate.report.releases import releases_of, title_of

# The only characters that XML forbids and `log_line` lets through.
_NONCHARACTERS = str.maketrans({"\ufffe": r"\ufffe", "\uffff": r"\uffff"})
_COUNTED = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}


def render_junit(report: Report, locate: records.Locate | None = None) -> str:
    root = Element("testsuites", name="wheelgate")
    suite = SubElement(root, "testsuite", name="wheelgate")
    suite.append(_run_case(report))
    findings = distinct_findings(report)
    names = Counter((each.project, each.finding.rule, each.finding.subject) for each in findings)
    for shared in findings:
        # GitLab drops a case whose name it has seen.
        is_repeated = names[shared.project, shared.finding.rule, shared.finding.subject] > 1
        name = shared.finding.subject + (f" ({shared.wheels[0].filename})" if is_repeated else "")
        suite.append(_finding_case(shared, name, report, locate))
    for attribute, path in _COUNTED.items():
        root.attrib[attribute] = suite.attrib[attribute] = str(len(suite.findall(path)))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _run_case(report: Report) -> Element:
    """Whether the check could be made. It is always there, since CI systems refuse a report without tests."""
    projects = dict.fromkeys(canonicalize_name(each.candidate.name) for each in report.comparisons)
    name = f"compare {', '.join(projects) or 'the wheels'} with the baseline"
    case = Element("testcase", classname="wheelgate", name=_text(name), time="0")
    if report.error:
        SubElement(case, "error", message=_text(report.error)).text = _text(report.error)
    compared = [line for each in releases_of(report) for line in (title_of(each, report), each.baseline)]
    remarks = phrases.remarks(report)
    SubElement(case, "system-out").text = _text(f"wheelgate {phrases.headline(report)}", *compared, *remarks)
    return case


def _finding_case(shared: SharedFinding, name: str, report: Report, locate: records.Locate | None) -> Element:
    finding = shared.finding
    case = Element(
        "testcase",
        classname=_text(f"wheelgate.{shared.project}.{finding.rule}"),
        name=_text(name),
        file=_text(records.place(finding, locate)[0]),
        time="0",
    )
    statement, *rest = records.description(shared, report)
    where = phrases.location(finding)
    text = _text(f"{finding.severity}: {statement}", *rest, where and f"at {where}")
    if shared.blocking:
        SubElement(case, "failure", message=_text(statement), type=finding.severity).text = text
        return case
    if justification := records.justification(finding):
        SubElement(case, "skipped", message=_text(justification))
    SubElement(case, "system-out").text = text
    return case


def _text(*lines: str) -> str:
    return "\n".join(log_line(line) for line in lines if line).translate(_NONCHARACTERS)
