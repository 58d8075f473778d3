"""The checks of `doctor` that try each guard's examples, and count how often it fired."""

from collections.abc import Iterator

from hardwon.kernel import Index, Kernel, ignore_warning
from hardwon.plugin import Diagnosis, count
from hardwon_plugins.guards.in_force import GuardsInForce
from hardwon_plugins.guards.prove import prove_guards


def diagnose_guards(kernel: Kernel) -> Iterator[Diagnosis]:
    """Yield a finding for each guard that is off or misjudges an example, or else one `ok`."""
    active = kernel.read(lambda index: kernel.active_records(index, kernel.warn))
    guarded = [record for record in active if record.guards]
    said = [*kernel.read(Index.problems), *kernel.registry.config.warnings]  # With the store's.
    problems = [each for each in GuardsInForce(kernel, ignore_warning).notices if each not in said]
    examples = 0
    for record in guarded:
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
