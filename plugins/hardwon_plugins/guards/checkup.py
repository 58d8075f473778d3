"""The checks of `doctor` that try each guard's examples, and count how often it fired."""

from collections.abc import Iterator

from hardwon.kernel import Index, Kernel, ignore_warning
from hardwon.plugin import Diagnosis, count
from hardwon_plugins.guards.in_force import GuardsInForce
from hardwon_plugins.guards.prove import prove_all


def diagnose_guards(kernel: Kernel) -> Iterator[Diagnosis]:
    """Yield a finding for each guard that is off or misjudges an example, or else one `ok`."""
    active = kernel.read(lambda index: kernel.active_records(index, kernel.warn))
    guarded = [record for record in active if record.guards]
    said = [*kernel.read(Index.problems), *kernel.registry.config.warnings]  # With the store's.
    problems = [each for each in GuardsInForce(kernel, ignore_warning).notices if each not in said]
    examples = 0
    for proof in prove_all(kernel, guarded, commits=None):
        examples += proof.examples
        # A guard that cannot run names its file, and is reported with the store's warnings.
        file = f"{proof.record.location}: "
        problems += [file + each for each in proof.problems if not each.startswith(file)]
    yield from (Diagnosis.of("guards", "warning", each) for each in problems)
    if guarded and not problems:
        tried = f"{count(examples, 'example')} judged as labelled"
        yield Diagnosis("guards", "ok", f"on {count(len(guarded), 'lesson')}, {tried}")
