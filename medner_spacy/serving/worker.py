"""The one thread that calls the pipeline, since spaCy's vocabulary is not safe to share."""

from concurrent.futures import Future
from itertools import islice
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, Self

from spacy.language import Language

from ..schema.findings import FindingSchema

# Requests that are waiting are tagged together, which is faster, until there is this much text.
SHARED_CHARACTERS = 50_000
# Leaving a memory zone forgets the words seen in it. A zone for each request would spend more
# time on learning them again than on tagging.
ZONE_CHARACTERS = 1_000_000
# The findings of one text.
Rows = list[dict[str, Any]]


class _Job(NamedTuple):
    texts: list[str]
    size: int
    answer: Future[list[Rows]]


class Worker:
    """Runs while it is entered. Nothing else may use the pipeline meanwhile."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self.schema = FindingSchema.of(nlp)
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = Thread(target=self._run, name="medner", daemon=True)
        self._stopping = False

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._jobs.put(None)
        self._thread.join()

    def submit(self, texts: list[str]) -> Future[list[Rows]]:
        job = _Job(texts, sum(map(len, texts)), Future())
        self._jobs.put(job)
        return job.answer

    def _run(self) -> None:
        while not self._stopping:
            with self._nlp.memory_zone():
                seen = 0
                while seen < ZONE_CHARACTERS and (jobs := self._take_waiting()):
                    self._answer(jobs)
                    seen += sum(job.size for job in jobs)

    def _take_waiting(self) -> list[_Job]:
        """At least one job, unless it is time to stop."""
        jobs: list[_Job] = []
        size = 0
        while not self._stopping and size < SHARED_CHARACTERS:
            if jobs and self._jobs.empty():
                break
            job = self._jobs.get()
            if job is None:
                self._stopping = True
            elif job.answer.set_running_or_notify_cancel():
                jobs.append(job)
                size += job.size
        return jobs

    def _answer(self, jobs: list[_Job]) -> None:
        texts = [text for job in jobs for text in job.texts]
        try:
            results = iter(list(map(self.schema.rows, self._nlp.pipe(texts), texts)))
        except Exception as error:  # Any component may fail, and only its own request should.
            if len(jobs) == 1:
                jobs[0].answer.set_exception(error)
            else:
                for job in jobs:
                    self._answer([job])
        else:
            for job in jobs:
                job.answer.set_result(list(islice(results, len(job.texts))))
