"""The action from start to end. Whatever goes wrong, the outputs, the summary and the comment say so."""

import os
import sys
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from wheelgate.errors import cause_of
from wheelgate.github import runner
from wheelgate.github.comment import MAX_COMMENT_BYTES, StickyComment
from wheelgate.github.inputs import Inputs
from wheelgate.github.judging import Outcome, judge
from wheelgate.github.report_files import clear_reports, write_reports
from wheelgate.github.repository import Repository
from wheelgate.github.setbacks import Setbacks
from wheelgate.github.trigger import find_trigger
from wheelgate.github.workspace import enter_workspace, for_later_steps, hand_over_cache
from wheelgate.model import Report
from wheelgate.net.github import GitHubClient, GitHubError
from wheelgate.plaintext import log_line
from wheelgate.policy.verdict import could_not_check, judged
from wheelgate.report.locations import RepositoryFiles
from wheelgate.report.markdown import render_markdown
from wheelgate.report.text import render_text


def main() -> int:
    inputs = Inputs()
    try:
        enter_workspace()
        with closing(GitHubClient(inputs.text("github-token"))) as client:
            return Action(inputs, client).run()
    except Exception as error:
        cause = inputs.without_secrets(cause_of(error))
        print(log_line(f"wheelgate: {cause}"), file=sys.stderr)
        return 2


class Action:
    def __init__(self, inputs: Inputs, client: GitHubClient) -> None:
        self._inputs = inputs
        self._setbacks = Setbacks()
        self._repository = Repository(client, os.environ.get("GITHUB_REPOSITORY", ""))
        self._trigger = find_trigger(self._repository, inputs.number("pr-number"), self._setbacks)
        self._folder = Path(inputs.source("report-dir") or "")
        self._files = RepositoryFiles(Path.cwd())
        self._is_saved = False

    def run(self) -> int:
        outcome = self._judge()
        hand_over_cache()
        try:
            report = self._save(outcome)
            self._set_outputs(report)
            self._announce(report, outcome.takes_labels)
        except Exception as error:
            # Later steps act on the files and the outputs, so the run cannot pass without them.
            report = self._save(Outcome(could_not_check(self._explain(error))))
            with self._setbacks.tolerating("set the outputs"):
                self._set_outputs(report)
            self._announce(report, takes_labels=False)
        return report.exit_code

    def _judge(self) -> Outcome:
        try:
            # The reports to merge may lie in that very folder.
            if not self._inputs.text("reports"):
                clear_reports(self._folder)
            self._inputs.validate()
            return judge(self._inputs, self._trigger, self._repository, self._setbacks)
        except Exception as error:
            return Outcome(could_not_check(self._explain(error)))

    def _save(self, outcome: Outcome) -> Report:
        """The findings are still worth showing if the files cannot be written."""
        try:
            write_reports(self._folder, outcome.report, outcome.diffs, self._files)
        except Exception as error:
            self._is_saved = False
            return judged(replace(outcome.report, error=outcome.report.error or self._explain(error)))
        self._is_saved = True
        return outcome.report

    def _set_outputs(self, report: Report) -> None:
        folder = for_later_steps(self._folder) if self._is_saved else ""
        runner.set_outputs({**runner.outputs_of(report), "report-dir": folder})

    def _announce(self, report: Report, takes_labels: bool) -> None:
        if self._trigger.pull and self._inputs.comment != "never":
            markdown = self._markdown(report, MAX_COMMENT_BYTES, takes_labels, self._trigger.run_url)
            with self._setbacks.tolerating("comment"):
                self._comment(markdown, create=self._inputs.comment == "always" or report.verdict != "pass")
        runner.log(render_text(report, colour=False))
        runner.annotate_report(report, self._warnings(), self._files)
        runner.add_summary(self._markdown(report, runner.MAX_SUMMARY_BYTES, takes_labels))
        if report.error:
            print(log_line(f"wheelgate: {report.error}"), file=sys.stderr)

    def _comment(self, markdown: str, *, create: bool) -> None:
        if not self._repository.client.token:
            self._setbacks.add("comment", "the input github-token is empty")
            return
        comment = StickyComment(self._repository, self._trigger, self._inputs.text("comment-key"))
        try:
            if not comment.publish(markdown, create=create):
                runner.log("The comment is about a newer commit, and is left as it is.\n")
        except GitHubError as error:
            if error.status != 403:
                raise
            self._setbacks.add(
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
        return [self._inputs.without_secrets(warning) for warning in self._setbacks.warnings()]

    def _explain(self, error: Exception) -> str:
        if os.environ.get("WHEELGATE_DEBUG"):
            import traceback

            for line in "".join(traceback.format_exception(error)).splitlines():
                print(log_line(self._inputs.without_secrets(line)), file=sys.stderr)
        return self._inputs.without_secrets(cause_of(error))
