"""An order for the operations that keeps few values alive at once, so that most stay in registers.

Going depth first from each sink computes a value just before it is needed. But a value with two
readers, such as the half sum of a full adder, would then wait long for the second. So an operation
that is the last reader of a value jumps the queue as soon as it can run: it frees as much as it
takes.
"""

from nandnet.runtime.native.fusing import Program


def order(program: Program) -> list[int]:
    """The results that the sinks need, each after its operands."""
    return _hasten_last_readers(program, _depth_first(program))


def _depth_first(program: Program) -> list[int]:
    done, ordered = _given(program), []
    pending = program.sinks[::-1]
    while pending:
        value = pending[-1]
        _, early, late = program.operations[value]
        if done[value]:
            pending.pop()
        elif not done[late]:
            pending.append(late)
        elif not done[early]:
            pending.append(early)
        else:
            done[value] = True
            ordered.append(value)
    return ordered


def _hasten_last_readers(program: Program, queue: list[int]) -> list[int]:
    operations = program.operations
    # When one reader of a value is left, the sum of the readers that are left is that reader.
    readers_left, reader_sum = [0] * len(operations), [0] * len(operations)
    for value in queue:
        for operand in operations[value][1:]:
            readers_left[operand] += 1
            reader_sum[operand] += value

    done, ordered = _given(program), []
    pending = queue[::-1]
    while pending:
        value = pending.pop()
        _, a, b = operations[value]
        if done[value] or not (done[a] and done[b]):
            continue
        done[value] = True
        ordered.append(value)
        for operand in a, b:
            readers_left[operand] -= 1
            reader_sum[operand] -= value
        for alive in a, b, value:
            if readers_left[alive] == 1:
                pending.append(reader_sum[alive])
    return ordered


def _given(program: Program) -> list[bool]:
    results = len(program.operations) - program.first_result
    return [True] * program.first_result + [False] * results
