"""Which short jobs share one place in a cluster's queue."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple


class Task(NamedTuple):
    after: frozenset[str]
    minutes: int
    kind: Hashable  # tasks of different kinds need different nodes
    alone: bool


def batches(tasks: Mapping[str, Task], most_minutes: int) -> list[list[str]]:
    """Lists of tasks to submit as one. None needs itself, or waits for another task's long job.

    Tasks may share a batch if they follow the same lone tasks and as many changes of kind.
    Neither count falls along a chain, so no chain leaves such a class and comes back.
    """
    changes: dict[str, int] = {}
    lone: dict[str, frozenset[str]] = {}
    classes: dict[Hashable, list[list[str]]] = defaultdict(lambda: [[]])
    graph = {name: sorted(task.after) for name, task in tasks.items()}
    for name in TopologicalSorter(graph).static_order():
        task = tasks[name]
        changes[name] = max(
            (changes[n] + (tasks[n].kind != task.kind) for n in task.after), default=0
        )
        lone[name] = frozenset([name] if task.alone else []).union(*(lone[n] for n in task.after))
        if not task.alone:
            lists = classes[task.kind, changes[name], lone[name]]
            if sum(tasks[other].minutes for other in [*lists[-1], name]) > most_minutes:
                lists.append([])
            lists[-1].append(name)
    return [batch for lists in classes.values() for batch in lists if len(batch) > 1]
