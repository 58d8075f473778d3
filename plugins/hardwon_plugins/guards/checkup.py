"""The checks of `doctor` that try each guard's examples, and count how often it fired."""

from collections.abc import Iterator

from hardwon.kernel import Kernel
from hardwon.plugin import Diagnosis, count
from hardwon_plugins.guards.prove import prove_guards


def diagnose_guards(kernel: Kernel) -> Iterator[Diagnosis]:
    """Yield a finding for each guard that is off or misjudges an example, or else one `ok`."""
    guarded = [
        record
        for record in kernel.read(lambda index: kernel.active_records(index, kernel.warn))
        if record.guards
    ]
    problems, examples = [], 0
    for record in guarded:
        if not record.guards_approved:
            remedy = f"read them, then run `hardwon approve {record.id}`"
            problems.append(f"{record.location}: its guards are off until approved; {remedy}")
        proof = prove_guards(kernel, record, fix=None, commits=0, examples_only=True)
        examples += proof.examples
        # A guard that cannot run names its file, and is reported with the store's warnings.
        problems += [
            f"{record.location}: {each}"
            for each in proof.problems
            if not each.startswith(f"{record.location}: ")
        ]
    yield from (Diagnosis.of("guards", "warning", each) for each in problems)
    if guarded and not problems:
        tried = f"{count(examples, 'example')} judged as labelled"
        yield Diagnosis("guards", "ok", f"on {count(len(guarded), 'lesson')}, {tried}")
