"""What a worker can be asked to do."""

from collections.abc import Callable

from simulator._workbench.messages import Request
from simulator._workbench.worker import answers, downloads, questions, table

JOBS: dict[str, Callable[[Request], answers.Replies]] = {
    "preview": answers.preview,
    "refine": answers.refine,
    "ask": questions.ask,
    "table": table.table,
    "download": downloads.download,
}
