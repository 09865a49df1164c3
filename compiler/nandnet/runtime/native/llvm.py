"""The processor, and machine code for it from LLVM's portable assembly language."""

from dataclasses import dataclass
from functools import cache

from llvmlite import binding


@dataclass(frozen=True)
class Processor:
    features: str
    lanes: int
    """The words in a vector register."""
    registers: int
    """How many values may stay in registers: all but the few that one operation needs."""
    and_not: str | None = None
    """The instruction for `~$1 & $2`, as inline assembly and its constraints."""


AVX2 = Processor("+avx2", lanes=4, registers=14, and_not='"vpandn $2, $1, $0", "=x,x,x"')
AVX512 = Processor("+avx512f", lanes=8, registers=30)
SSE2 = Processor("", lanes=2, registers=13)
NEON = Processor("", lanes=2, registers=29)


@cache
def host() -> Processor:
    if not binding.get_process_triple().startswith("x86_64"):
        return NEON
    return AVX2 if binding.get_host_cpu_features().get("avx2") else SSE2


@cache
def widest() -> Processor:
    """For full adders, which take two instructions in AVX-512, and five in the others."""
    return AVX512 if binding.get_host_cpu_features().get("avx512f") else host()


class MachineCode:
    """Functions in executable memory, which lasts as long as this object does."""

    def __init__(self, processor: Processor, *, optimize: bool) -> None:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        binding.initialize_native_asmparser()
        target = binding.Target.from_triple(binding.get_process_triple())
        self._machine = target.create_target_machine(
            features=processor.features, opt=2 if optimize else 0, jit=True
        )
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), self._machine)

    def add(self, name: str, assembly: str) -> int:
        """Compile a function, and return its address."""
        with binding.parse_assembly(assembly) as module:
            module.triple = self._machine.triple
            module.data_layout = str(self._machine.target_data)
            code = self._machine.emit_object(module)
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        return int(self._engine.get_function_address(name))
