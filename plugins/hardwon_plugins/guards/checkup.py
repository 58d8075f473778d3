"""The checks of `doctor` that try each guard's examples, and count how often it fired."""

from collections.abc import Iterator

from hardwon.kernel import Index, Kernel, ignore_warning
from hardwon.plugin import Diagnosis, count
from hardwon_plugins.guards.in_force import GuardsInForce
from hardwon_plugins.guards.replay import Trial
from hardwon_plugins.guards.validation import try_examples


def diagnose_guards(kernel: Kernel) -> Iterator[Diagnosis]:
    """Yield a finding for each guard that is off or misjudges an example, or else one `ok`."""
    active = kernel.read(lambda index: kernel.active_records(index, kernel.warn))
    guarded = [record for record in active if record.guards]
    known = [*kernel.read(Index.problems), *kernel.registry.config.warnings]  # Said elsewhere.
    problems = [each for each in GuardsInForce(kernel, ignore_warning).notices if each not in known]
    examples, trial = 0, Trial(kernel)
    for record in guarded:
        tried, wrong = try_examples(trial, record)
        examples += tried
        # A guard that cannot run names its file, and is reported with the store's warnings.
        file = f"{record.location}: "
        problems += [file + each for each in wrong if not each.startswith(file)]
    yield from (Diagnosis.of("guards", "warning", each) for each in problems)
    if guarded and not problems:
        said = f"{count(examples, 'example')} judged as labelled"
        yield Diagnosis("guards", "ok", f"on {count(len(guarded), 'lesson')}, {said}")
