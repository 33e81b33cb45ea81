"""Runs the action. Every failure is reported in the outputs, the summary and the comment."""

import atexit
import gc
import os
import sys
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from wheelgate.errors import cause_of
from wheelgate.explaining import explain
from wheelgate.github import runner
from wheelgate.github.checking import RunResult, check_or_merge
from wheelgate.github.comment import StickyComment
from wheelgate.github.inputs import Inputs
from wheelgate.github.optional_steps import OptionalSteps
from wheelgate.github.record import record_of_report
from wheelgate.github.report_files import clear_reports, write_reports
from wheelgate.github.repository import Repository
from wheelgate.github.trigger import find_trigger
from wheelgate.github.workspace import chown_cache_to_runner, enter_workspace, host_path
from wheelgate.model import Report
from wheelgate.net.failures import AccessError
from wheelgate.net.github import GitHubClient, GitHubError
from wheelgate.plaintext import encodable, log_line
from wheelgate.policy.verdict import could_not_check, judged
from wheelgate.redaction import redact
from wheelgate.report.locations import RepositoryFiles
from wheelgate.report.markdown import render_markdown
from wheelgate.report.text import render_text


def main() -> int:
    # As on the command line: the collector's default pace is wasted on syntax trees.
    gc.set_threshold(700_000, 20, 20)
    atexit.register(gc.freeze)
    inputs = Inputs()
    try:
        enter_workspace()
        with closing(GitHubClient(inputs.text("github-token"))) as client:
            return Action(inputs, client).run()
    except Exception as error:
        cause = redact(cause_of(error))
        print(log_line(f"wheelgate: {cause}"), file=sys.stderr)
        return 2


class Action:
    def __init__(self, inputs: Inputs, client: GitHubClient) -> None:
        self._inputs = inputs
        self._optional = OptionalSteps()
        self._repository = Repository(client, os.environ.get("GITHUB_REPOSITORY", ""))
        self._trigger = find_trigger(self._repository, inputs.number("pr-number"), self._optional)
        self._folder = Path(inputs.source("report-dir") or "")
        self._files = RepositoryFiles(Path.cwd())
        self._is_saved = False

    def run(self) -> int:
        result = self._check()
        chown_cache_to_runner()
        try:
            report = self._save(result)
            self._set_outputs(report)
            self._publish(report, result.takes_labels)
        except Exception as error:
            # Later steps act on the files and the outputs, so the run cannot pass without them.
            report = self._save(RunResult(could_not_check(self._explain(error))))
            with self._optional.attempt("set the outputs"):
                self._set_outputs(report)
            self._publish(report, takes_labels=False)
        return report.exit_code

    def _check(self) -> RunResult:
        try:
            # The reports to merge may be in the report folder.
            if not self._inputs.text("reports"):
                clear_reports(self._folder)
            self._inputs.validate()
            return check_or_merge(self._inputs, self._trigger, self._repository, self._optional)
        except Exception as error:
            return RunResult(could_not_check(self._explain(error)))

    def _save(self, result: RunResult) -> Report:
        """The findings are still worth showing if the files cannot be written."""
        try:
            write_reports(self._folder, result.report, result.diffs, self._files)
        except Exception as error:
            self._is_saved = False
            return judged(replace(result.report, error=result.report.error or self._explain(error)))
        self._is_saved = True
        return result.report

    def _set_outputs(self, report: Report) -> None:
        folder = host_path(self._folder) if self._is_saved else ""
        runner.set_outputs({**runner.outputs_of(report), "report-dir": folder})

    def _publish(self, report: Report, takes_labels: bool) -> None:
        if self._trigger.pull and self._inputs.comment != "never":
            with self._optional.attempt("comment"):
                self._comment(report, takes_labels)
        runner.log(render_text(report, colour=False))
        runner.annotate_report(report, self._warnings(), self._files)
        runner.add_summary(self._markdown(report, runner.MAX_SUMMARY_BYTES, takes_labels))
        if report.error:
            print(log_line(f"wheelgate: {report.error}"), file=sys.stderr)

    def _comment(self, report: Report, takes_labels: bool) -> None:
        if not self._repository.client.token:
            self._optional.add("comment", "the input github-token is empty")
            return
        comment = StickyComment(self._repository, self._trigger, self._inputs.text("comment-key"))
        head = self._trigger.checked_head
        try:
            if not comment.publish(
                lambda limit: self._markdown(report, limit, takes_labels, self._trigger.run_url),
                record_of_report(report, head) if head else None,
                create=self._inputs.comment == "always" or report.verdict != "pass",
            ):
                runner.log("The comment is about a newer commit, and is left as it is.\n")
        except GitHubError as error:
            if error.status != 403:
                raise
            self._optional.add(
                "comment", f"the token is read-only, as on a fork, or lacks `pull-requests: write` ({error})"
            )

    def _markdown(self, report: Report, limit: int, takes_labels: bool, run_url: str | None = None) -> str:
        return render_markdown(
            replace(report, notes=(*self._warnings(), *report.notes)),
            limit=limit,
            run_url=run_url,
            label_hint=takes_labels,
            title=self._inputs.text("comment-key"),
        )

    def _warnings(self) -> list[str]:
        return [encodable(redact(warning)) for warning in self._optional.warnings()]

    def _explain(self, error: Exception) -> str:
        cause = explain(error)
        if (why := self._trigger.why_no_secrets) and isinstance(error.__cause__ or error, AccessError):
            cause = f"{cause.rstrip('.')}. {why}."
        return cause
